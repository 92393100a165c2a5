//! The burst cap: one limit on the CPU's particles of all effects together.

use std::{cmp::Reverse, ops::Range};

use super::{show::Show, workshop::Workshop};

/// A cohort that could give way.
pub struct Candidate {
    priority: f64,
    /// On the game's clock, in steps.
    born: i64,
    serial: u64,
    size: u64,
    show: usize,
    instance: usize,
    emitter: usize,
    end: u64,
}

/// Ends lives until the cap holds: the lowest priority first, then the oldest. Of one hit's
/// emitters the largest goes first, so its flash and ring stay.
pub fn enforce(shows: &mut [Show], shop: &mut Workshop, candidates: &mut Vec<Candidate>) {
    shop.capped_births = 0;
    let capped = |show: &Show| {
        let flows = show
            .instances
            .iter()
            .flat_map(|instance| instance.flows.iter().zip(&show.built.ir.emitters));
        flows.filter(|(_, emitter)| emitter.is_capped()).map(|(flow, _)| flow.len()).sum::<u64>()
    };
    if shop.burst_cap == u64::MAX || shows.iter().map(capped).sum::<u64>() <= shop.burst_cap {
        return;
    }
    candidates.clear();
    let mut alive = 0;
    for (show_place, show) in shows.iter_mut().enumerate() {
        for place in 0..show.instances.len() {
            for index in 0..show.layers.len() {
                let (emitter, instance) = (&show.built.ir.emitters[index], &show.instances[place]);
                let flow = &instance.flows[index];
                if !emitter.is_capped() || flow.window.is_empty() {
                    continue;
                }
                candidates.extend(flow.cohorts.iter().map(|cohort| Candidate {
                    priority: flow.amounts.priority,
                    born: (instance.started / instance.stance.dt).round() as i64 + cohort.step,
                    serial: instance.serial,
                    size: flow.len(),
                    show: show_place,
                    instance: place,
                    emitter: index,
                    end: cohort.end,
                }));
                alive += show.census(place, index, flow.window.clone(), u64::MAX, shop).0;
            }
        }
    }
    let Some(mut excess) = alive.checked_sub(shop.burst_cap) else { return };
    let age = |it: &Candidate| (it.born, it.serial, Reverse(it.size), it.emitter);
    candidates.sort_unstable_by(|a, b| a.priority.total_cmp(&b.priority).then(age(a).cmp(&age(b))));
    for &Candidate { show, instance, emitter, end, .. } in candidates.iter() {
        if excess == 0 {
            break;
        }
        let show = &mut shows[show];
        let start = show.instances[instance].flows[emitter].window.start;
        let (dropped, start) = show.census(instance, emitter, start..end.max(start), excess, shop);
        let (flow, layer) =
            (&mut show.instances[instance].flows[emitter], &mut show.layers[emitter]);
        flow.window.start = start;
        flow.pool.cover(flow.window.clone(), 0, &mut layer.spares);
        layer.tally.add(0, dropped);
        excess -= dropped;
    }
}

impl Show {
    /// Counts an instance's living on the CPU, as `Pool::census` does.
    pub fn census(
        &mut self,
        place: usize,
        index: usize,
        particles: Range<u64>,
        most: u64,
        shop: &mut Workshop,
    ) -> (u64, u64) {
        let Some(program @ (emitter, _)) = self.built.on_cpu(index) else {
            return (0, particles.end);
        };
        let instance = &mut self.instances[place];
        let facts =
            instance.stance.facts(emitter, &instance.flows[index], instance.steps[emitter.group]);
        let (run, vm) = shop.ready(program, &emitter.is_alive, facts, &self.data);
        instance.flows[index].pool.census(run, particles, most, vm)
    }
}
