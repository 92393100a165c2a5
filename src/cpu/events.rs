//! What a step's particles hand on, in the order of their birth.

use std::{ops::Range, sync::Arc};

use super::vm::{Output, Outputs};
use crate::ir::{Event, Grid, Kernel};

#[derive(Default)]
pub struct EventQueue {
    /// For each `emit`: a number of children and their payload, for each parent that has any.
    pub sites: Vec<Vec<u32>>,
    pub signals: Vec<(Arc<str>, [f32; 3])>,
    /// A cell's address, and three numbers in fixed point.
    pub deposits: Vec<(u32, [i32; 3])>,
    /// The slots of a standing population that are to be born again.
    pub reborn: Vec<u32>,
}

/// The lanes where an output is not zero.
pub fn lanes_where(output: Output, lanes: Range<usize>) -> impl Iterator<Item = usize> {
    let any = match output {
        Output::Each(words) => words[lanes.clone()].iter().fold(0, |any, word| any | word),
        Output::All(word) => word,
    };
    (if any == 0 { 0..0 } else { lanes }).filter(move |&lane| output.at(lane) != 0)
}

impl EventQueue {
    pub(super) fn collect(&mut self, kernel: &Kernel, results: &Outputs, lanes: Range<usize>) {
        let number = |output, lane| f32::from_bits(results.finite(output, lane));
        for cue in &kernel.events {
            let (Event::Emit { outputs, .. } | Event::Signal { outputs, .. }) = cue;
            for lane in lanes_where(results.get(outputs.start), lanes.clone()) {
                match cue {
                    &Event::Emit { site, .. } => {
                        self.site(site).extend(outputs.clone().map(|it| results.finite(it, lane)))
                    }
                    Event::Signal { name, .. } => {
                        self.signals.push((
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
