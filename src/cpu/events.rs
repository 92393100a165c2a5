//! What particles ask for while a recipe runs: children, signals, deposits and rebirths.

use std::{ops::Range, sync::Arc};

use super::{
    span::Particles,
    vm::{Output, Outputs},
};
use crate::ir::{Event, Grid, Kernel};

/// Within each list, one owner's events are together and in the order of its particles' births.
#[derive(Default)]
pub struct EventQueue {
    /// For each `emit`, a record for each parent that has children: its owner, the number of
    /// children, then their payload.
    pub sites: Vec<Vec<u32>>,
    /// An owner, a name and a position.
    pub signals: Vec<(u32, Arc<str>, [f32; 3])>,
    /// A cell's address, and three numbers in fixed point.
    pub deposits: Vec<(u32, [i32; 3])>,
    /// The owner and slot of each particle of a standing population that is to be born again.
    pub reborn: Vec<(u32, u32)>,
}

/// The lanes where an output is not zero.
fn lanes_where(output: Output, lanes: Range<usize>) -> impl Iterator<Item = usize> {
    let any = match output {
        Output::Each(words) => words[lanes.clone()].iter().fold(0, |any, word| any | word),
        Output::All(word) => word,
    };
    (if any == 0 { 0..0 } else { lanes }).filter(move |&lane| output.at(lane) != 0)
}

impl EventQueue {
    pub(super) fn collect(&mut self, kernel: &Kernel, results: &Outputs, particles: &Particles) {
        let lanes = &particles.lanes;
        let number = |output, lane| f32::from_bits(results.finite(output, lane));
        for event in &kernel.events {
            let (Event::Emit { outputs, .. } | Event::Signal { outputs, .. }) = event;
            for lane in lanes_where(results.get(outputs.start), lanes.clone()) {
                match event {
                    &Event::Emit { site, .. } => {
                        let records = self.site(site);
                        records.push(particles.owner(lane));
                        records.extend(outputs.clone().map(|it| results.finite(it, lane)));
                    }
                    Event::Signal { name, .. } => {
                        self.signals.push((
                            particles.owner(lane),
                            name.clone(),
                            [1, 2, 3].map(|it| number(outputs.start + it, lane)),
                        ));
                    }
                }
            }
        }
        for first in kernel.deposits.iter().map(|deposit| deposit.outputs.start) {
            self.deposits.extend(lanes_where(results.get(first), lanes.clone()).map(|lane| {
                let fixed =
                    |it| (number(first + it, lane) * Grid::PRECISION).round_ties_even() as i32;
                (results.get(first + 1).at(lane), [2, 3, 4].map(fixed))
            }));
        }
        if let Some(reborn) = kernel.reborn {
            let reborn = lanes_where(results.get(reborn), lanes.clone());
            self.reborn.extend(reborn.map(|lane| (particles.owner(lane), particles.index(lane))));
        }
    }

    pub fn site(&mut self, site: usize) -> &mut Vec<u32> {
        if self.sites.len() <= site {
            self.sites.resize_with(site + 1, Vec::new);
        }
        &mut self.sites[site]
    }

    pub(super) fn append(&mut self, later: EventQueue) {
        for (site, words) in later.sites.into_iter().enumerate() {
            self.site(site).extend(words);
        }
        self.signals.extend(later.signals);
        self.deposits.extend(later.deposits);
        self.reborn.extend(later.reborn);
    }

    pub fn clear(&mut self) {
        self.sites.iter_mut().for_each(Vec::clear);
        self.signals.clear();
        self.deposits.clear();
        self.reborn.clear();
    }
}
