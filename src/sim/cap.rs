//! The burst cap: one limit on the CPU's particles of all effects together.

use std::cmp::Reverse;

use super::{column::Row, context::StepContext, effect::EffectState};

/// The particles that one emitter of one instance bore in one step, which could be dropped.
pub struct Candidate {
    priority: f64,
    /// The step of their birth, on the game's clock.
    born: i64,
    serial: u64,
    /// The size of the emitter's whole window.
    window: u64,
    effect: usize,
    emitter: usize,
    row: Row,
    /// One past the last particle's index.
    end: u64,
}

/// Each emitter that counts towards the cap, with each of the effect's instances.
fn capped(effect: &EffectState) -> impl Iterator<Item = (usize, Row)> {
    let emitters = effect.compiled.ir.emitters.iter().enumerate().filter(|(_, it)| it.is_capped());
    emitters.flat_map(|(index, _)| effect.instances.running.iter().map(move |&row| (index, row)))
}

/// Drops particles until the cap holds: the lowest priority first, then the oldest. Among the
/// emitters of one hit the largest goes first, so that its flash and its ring stay.
pub fn enforce(
    effects: &mut [EffectState],
    context: &mut StepContext,
    candidates: &mut Vec<Candidate>,
) {
    context.capped_births = 0;
    let windows = |effect: &EffectState| -> u64 {
        capped(effect).map(|(index, row)| effect.pools[index].instances[row].len()).sum()
    };
    if context.burst_cap == u64::MAX
        || effects.iter().map(windows).sum::<u64>() <= context.burst_cap
    {
        return;
    }
    candidates.clear();
    let mut alive = 0;
    for (position, effect) in effects.iter_mut().enumerate() {
        for (index, row) in capped(effect) {
            let (state, details) =
                (&effect.pools[index].instances[row], &effect.instances.details[row]);
            if state.window.is_empty() {
                continue;
            }
            let started = (details.started / effect.instances.dt).round() as i64;
            candidates.extend(state.cohorts.iter(state.window.start).map(|(step, end)| {
                Candidate {
                    priority: state.amounts().priority,
                    born: started + step,
                    serial: details.serial,
                    window: state.len(),
                    effect: position,
                    emitter: index,
                    row,
                    end,
                }
            }));
        }
        let mut effect = effect.with(context);
        for (index, emitter) in effect.effect.ir.emitters.iter().enumerate() {
            if emitter.is_capped() {
                alive += effect.count_all_alive(index);
            }
        }
    }
    let Some(mut excess) = alive.checked_sub(context.burst_cap) else { return };
    let age = |it: &Candidate| (it.born, it.serial, Reverse(it.window), it.emitter, it.end);
    candidates.sort_unstable_by(|a, b| a.priority.total_cmp(&b.priority).then(age(a).cmp(&age(b))));
    for &Candidate { effect, emitter, row, end, .. } in candidates.iter() {
        if excess == 0 {
            break;
        }
        let mut effect = effects[effect].with(context);
        let start = effect.pools[emitter].instances[row].window.start;
        let (dropped, start) = effect.count_alive(emitter, row, start..end.max(start), excess);
        let pool = &mut effect.pools[emitter];
        let window = &mut pool.instances[row].window;
        window.start = start;
        pool.particles.cover(row.0, window.clone(), window.end);
        pool.totals.add(0, dropped);
        excess -= dropped;
    }
}
