//! Bringing an effect's instances up to their clocks. This is the same for both back ends.

use std::ops::Range;

use super::{
    amounts::{Peaks, peaks_of},
    column::Row,
    effect::{EffectContext, EffectState},
    emitter::EmitterInstance,
    instances::Instances,
    pool::EmitterPool,
    schedule::{BirthBatch, Interval, SLACK},
};
use crate::{
    compiled::CompiledEffect,
    ir::{Backend, MAX_PREWARM, horizon},
};

/// The seconds that are simulated to catch up a population whose past never stops mattering.
pub const WARM_UP: f64 = 5.0;
/// The most particles that the instances in one run of a recipe may add over the burst cap.
const MAX_OVERSHOOT: u64 = 1 << 20;

/// The births that one emitter's own amounts call for in one instance.
pub struct DueBirths {
    pub row: Row,
    pub count: u64,
    /// Their positions in the list of batches.
    pub batches: Range<u32>,
}

/// Whether a group of emitters at `step` has no particles in an instance, and will have none.
fn is_spent(
    effect: &CompiledEffect,
    (instances, pools): (&Instances, &[EmitterPool]),
    group: usize,
    row: Row,
    step: i64,
) -> bool {
    let (dt, stop) = (instances.dt, instances.clocks[row].stop);
    effect.groups[group].members.iter().all(|&index| {
        let (state, emitter) = (&pools[index].instances[row], &effect.ir.emitters[index]);
        state.is_empty() && !state.has_births_after(emitter, step as f64 * dt, dt, stop)
    })
}

impl EffectState {
    /// Whether an instance has ended, with all of its particles.
    #[inline(always)]
    pub fn is_finished(&self, row: Row) -> bool {
        let Self { compiled, instances, pools, .. } = self;
        if compiled.ir.endless && instances.clocks[row].stop == f64::INFINITY {
            return false;
        }
        let mut steps = instances.steps.iter().enumerate();
        steps.all(|(group, steps)| is_spent(compiled, (instances, pools), group, row, steps[row]))
    }
}

impl EffectContext<'_> {
    /// Takes one step in each group of each instance that is behind its clock. Returns whether any
    /// is still behind.
    pub fn step_once(&mut self) -> bool {
        let (effect, mut is_behind) = (self.effect, false);
        let mut due = std::mem::take(&mut self.shared.rows);
        for (group, members) in effect.groups.iter().enumerate() {
            if members.backend == Backend::Gpu && self.shared.is_gpu_paused {
                continue;
            }
            let started = self.shared.probe.start();
            due.clear();
            is_behind |= self.find_due(group, &mut due);
            if members.backend == Backend::Cpu {
                is_behind |= !self.step_within_cap(group, &due);
            } else if !due.is_empty() {
                self.begin_step(group, &due);
                self.step_on_gpu(group, &due);
            }
            let ran_on_gpu = members.backend == Backend::Gpu && !due.is_empty();
            self.stop_timing(started, group, ran_on_gpu);
        }
        self.shared.rows = due;
        is_behind
    }

    /// Lists the instances in which a group has a step to take. Returns whether any has several.
    fn find_due(&mut self, group: usize, due: &mut Vec<Row>) -> bool {
        let first = self.effect.groups[group].members[0];
        let mut steps = std::mem::take(&mut self.instances.steps[group]);
        let (instances, pools) = (&*self.instances, &*self.pools);
        let (clocks, firsts) = (instances.clocks.as_slice(), pools[first].instances.as_slice());
        let (step_of, mut has_several) = (steps.as_mut_slice(), false);
        for &row in &instances.running {
            let (step, clock) = (step_of[row], &clocks[row]);
            if step >= clock.step {
                continue;
            }
            // The first emitter alone answers both questions for nearly every instance.
            if clock.time < firsts[row].amounts().delay && self.awaits_delay(group, row, step) {
                continue;
            }
            if firsts[row].is_empty() && is_spent(self.effect, (instances, pools), group, row, step)
            {
                step_of[row] = clock.step;
                continue;
            }
            has_several |= step + 1 < clock.step;
            due.push(row);
        }
        self.instances.steps[group] = steps;
        has_several
    }

    /// Whether a group at `step` is prewarmed and has reached the step before its start. It waits there
    /// until its `delay` has passed, and then catches up all at once.
    fn awaits_delay(&self, group: usize, row: Row, step: i64) -> bool {
        let (dt, mut start) = (self.instances.dt, f64::INFINITY);
        let is_early = self.effect.groups[group].roots.iter().all(|&index| {
            let amounts = self.pools[index].instances[row].amounts();
            start = start.min(amounts.start());
            amounts.prewarm > 0.0 && self.instances.clocks[row].time + SLACK * dt < amounts.delay
        });
        is_early && step >= (start / dt - 1.0).floor() as i64
    }

    /// Steps a group on the CPU in `rows`. It stops early, and returns false, if so much has been
    /// born that the burst cap must be enforced first.
    fn step_within_cap(&mut self, group: usize, rows: &[Row]) -> bool {
        let mut members = self.effect.groups[group].members.iter();
        let is_capped = self.shared.burst_cap != u64::MAX
            && members.any(|&index| self.effect.ir.emitters[index].is_capped());
        // Any one instance may give birth to as many particles as the cap.
        let together = match is_capped {
            true => (MAX_OVERSHOOT / (self.shared.burst_cap + 1)).clamp(1, 1024) as usize,
            false => 1024,
        };
        for rows in rows.chunks(together) {
            if self.shared.is_far_over_cap() {
                return false;
            }
            self.begin_step(group, rows);
            self.step_on_cpu(group, rows);
        }
        true
    }

    /// Moves a group on to its next step, with that step's transforms and amounts.
    fn begin_step(&mut self, group: usize, rows: &[Row]) {
        let (effect, mut any_has_changed) = (self.effect, false);
        let (steps, clocks) =
            (self.instances.steps[group].as_mut_slice(), self.instances.clocks.as_slice());
        for &row in rows {
            steps[row] += 1;
            any_has_changed |= clocks[row].is_moving | clocks[row].has_new_params;
        }
        if any_has_changed {
            rows.iter().for_each(|&row| self.apply_changes(group, row));
        }
        for &index in &effect.groups[group].members {
            if !effect.emitters[index].has_fixed_amounts {
                self.evaluate_amounts(index, rows, Peaks::Keep);
            }
            if any_has_changed {
                rows.iter().for_each(|&row| self.raise_peak_for_movement(index, row));
            }
        }
    }

    /// Brings an instance's transform and amounts up to date with what the game has done to it.
    fn apply_changes(&mut self, group: usize, row: Row) {
        if self.instances.clocks[row].is_moving {
            self.instances.follow_path(row, self.instances.steps[group][row]);
        }
        if std::mem::take(&mut self.instances.clocks[row].has_new_params) {
            for index in 0..self.pools.len() {
                self.evaluate_amounts(index, &[row], Peaks::Keep);
            }
        }
    }

    /// Sets every group of an instance to `step`, and evaluates its amounts there as if new.
    pub fn start_at(&mut self, row: Row, step: i64) {
        for steps in &mut self.instances.steps {
            steps[row] = step;
        }
        self.instances.clocks[row].has_new_params = false;
        for index in 0..self.pools.len() {
            self.evaluate_amounts(index, &[row], Peaks::Forget);
        }
    }

    /// Sets a group that has never run back to the step from which it must be simulated, to be right
    /// by its clock. `warm_up` is as in [`skip_ahead`](Self::skip_ahead).
    pub fn rewind(&mut self, group: usize, row: Row, warm_up: f64) {
        let members = self.effect.groups[group].members.iter();
        let starts = members.map(|&index| self.pools[index].instances[row].amounts().start());
        let start = starts.fold(0.0, f64::min).max(-1e9);
        self.instances.steps[group][row] = (start / self.instances.dt + SLACK).floor() as i64 - 1;
        self.skip_ahead(group, row, warm_up, false);
    }

    /// Skips the steps of a group that are too long ago to affect how it looks by its clock: those
    /// before the lives of its particles and their children. Where there is no such bound, the last
    /// `warm_up` seconds are left to simulate. `counts_births` adds the skipped ones to the totals.
    pub fn skip_ahead(&mut self, group: usize, row: Row, warm_up: f64, counts_births: bool) {
        let members = &self.effect.groups[group].members;
        let (from, clock) = (self.instances.steps[group][row], self.instances.clocks[row]);
        if from + 1 >= clock.step {
            return;
        }
        let dt = self.instances.dt;
        let horizon = horizon(&peaks_of(self.pools, row), members.iter().copied()) + 4.0 * dt;
        let seconds = if horizon.is_finite() { horizon.min(MAX_PREWARM) } else { warm_up };
        let to = clock.step - (seconds / dt).ceil() as i64 - 1;
        if to <= from {
            return;
        }
        for &index in members {
            // Whatever is alive now is dead by the clock. Without it, the skipped births use up their
            // numbers, so later particles get the random values that they would have had.
            if horizon <= MAX_PREWARM {
                self.pools[index].instances[row].abandon(&self.effect.ir.emitters[index]);
            }
            let skipped = self.skip(index, row, from..to);
            if counts_births {
                self.pools[index].totals.add(skipped, 0);
            }
        }
        self.instances.steps[group][row] = to;
    }

    /// Jumps one emitter from the end of one step to the end of a later one. Gives the births that
    /// were passed over.
    pub fn skip(&mut self, index: usize, row: Row, steps: Range<i64>) -> u64 {
        let (emitter, pool) = (&self.effect.ir.emitters[index], &mut self.pools[index]);
        let (dt, stop) = (self.instances.dt, self.instances.clocks[row].stop);
        let [from, to] = [steps.start, steps.end].map(|step| step as f64 * dt);
        let state = &mut pool.instances[row];
        let skipped =
            state.skip(emitter, Interval { from, to, dt, stop, distance: 0.0 }, steps.end);
        pool.snapshots.expire(emitter, row, &state.window);
        skipped
    }

    /// Removes from an emitter's windows the particles that must be dead before its current step.
    pub fn expire(&mut self, index: usize, rows: &[Row]) {
        let (emitter, pool) = (&self.effect.ir.emitters[index], &mut self.pools[index]);
        let (steps, dt) = (self.instances.steps[emitter.group].as_slice(), self.instances.dt);
        let (states, clocks) = (pool.instances.as_mut_slice(), self.instances.clocks.as_slice());
        for &row in rows {
            states[row].expire(emitter, steps[row], dt, clocks[row].stop);
        }
        if emitter.has_snapshots() {
            rows.iter().for_each(|&row| pool.snapshots.expire(emitter, row, &states[row].window));
        }
    }

    /// Lists the births that an emitter's own amounts call for in its current step, and appends their
    /// batches to `batches`. `max` gives the size that a standing population is held to, from its
    /// state and the slots of its ring on the GPU.
    #[inline]
    pub fn find_births(
        &mut self,
        index: usize,
        rows: &[Row],
        batches: &mut Vec<BirthBatch>,
        max: impl Fn(&EmitterInstance, u64) -> u64,
    ) -> Vec<DueBirths> {
        let mut births = std::mem::take(&mut self.shared.due_births);
        births.clear();
        let (emitter, pool, instances) =
            (&self.effect.ir.emitters[index], &mut self.pools[index], &*self.instances);
        let (steps, clocks, dt) =
            (instances.steps[emitter.group].as_slice(), instances.clocks.as_slice(), instances.dt);
        let states = pool.instances.as_mut_slice();
        for &row in rows {
            let (step, clock, first) = (steps[row] as f64, &clocks[row], batches.len() as u32);
            let mut interval = Interval {
                from: (step - 1.0) * dt,
                to: step * dt,
                dt,
                stop: clock.stop,
                distance: 0.0,
            };
            if clock.is_moving
                && let Some(movement) = instances.movement(row)
            {
                interval.distance = movement.transform.distance;
            }
            let ring_slots =
                || pool.rings.as_slice().get(row.0 as usize).map_or(0, |it| it.len().into());
            let count =
                states[row].due(emitter, interval, |state| max(state, ring_slots()), batches);
            if count > 0 {
                births.push(DueBirths { row, count, batches: first..batches.len() as u32 });
            }
        }
        births
    }

    /// Empties an emitter that has failed, so that its instances can finish.
    pub fn switch_off(&mut self, index: usize, rows: &[Row]) {
        for &row in rows {
            self.pools[index].instances[row].switch_off(&self.effect.ir.emitters[index]);
        }
    }
}
