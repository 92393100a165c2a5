//! Bringing an effect's instances up to their clocks. This is the same for both back ends.

use super::{
    amounts::{Peaks, peaks_of},
    column::Row,
    effect::{EffectContext, EffectState},
    instances::Instances,
    pool::EmitterPool,
    schedule::{Interval, SLACK},
};
use crate::{
    compiled::CompiledEffect,
    ir::{Backend, MAX_PREWARM, horizon},
};

/// The seconds that are simulated to catch up a population whose past never stops mattering.
pub const WARM_UP: f64 = 5.0;
/// The most particles that the instances in one run of a recipe may add over the burst cap.
const MAX_OVERSHOOT: u64 = 1 << 20;

/// Whether a group of emitters has no particles in an instance, and will have none.
#[inline]
fn is_spent(
    effect: &CompiledEffect,
    instances: &Instances,
    pools: &[EmitterPool],
    group: usize,
    row: Row,
) -> bool {
    effect.groups[group].members.iter().all(|&index| {
        let state = &pools[index].instances[row];
        state.is_empty() && {
            let (dt, stop) = (instances.dt, instances.clocks[row].stop);
            let time = instances.steps[group][row] as f64 * dt;
            !state.has_births_after(&effect.ir.emitters[index], time, dt, stop)
        }
    })
}

impl EffectState {
    /// Whether an instance has ended, with all of its particles.
    #[inline]
    pub fn is_finished(&self, row: Row) -> bool {
        let Self { compiled, instances, pools, .. } = self;
        let awaits_stop = compiled.ir.endless && instances.clocks[row].stop == f64::INFINITY;
        !awaits_stop
            && (0..compiled.groups.len()).all(|it| is_spent(compiled, instances, pools, it, row))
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
        let mut has_several = false;
        for nth in 0..self.instances.running.len() {
            let row = self.instances.running[nth];
            let (step, target) =
                (self.instances.steps[group][row], self.instances.clocks[row].step);
            if step >= target || self.awaits_delay(group, row) {
                continue;
            }
            if is_spent(self.effect, self.instances, self.pools, group, row) {
                self.instances.steps[group][row] = target;
                continue;
            }
            has_several |= step + 1 < target;
            due.push(row);
        }
        has_several
    }

    /// Whether a group is prewarmed and has reached the step before its start. It waits there until
    /// its `delay` has passed, and then catches up all at once.
    #[inline]
    fn awaits_delay(&self, group: usize, row: Row) -> bool {
        let (dt, mut start) = (self.instances.dt, f64::INFINITY);
        let is_early = self.effect.groups[group].roots.iter().all(|&index| {
            let amounts = self.pools[index].instances[row].amounts();
            start = start.min(amounts.start());
            amounts.prewarm > 0.0 && self.instances.clocks[row].time + SLACK * dt < amounts.delay
        });
        is_early && self.instances.steps[group][row] >= (start / dt - 1.0).floor() as i64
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
        let (effect, mut any_moves) = (self.effect, false);
        for &row in rows {
            let step = &mut self.instances.steps[group][row];
            *step += 1;
            let (step, clock) = (*step, &mut self.instances.clocks[row]);
            let has_new_params = clock.has_new_params;
            if clock.is_moving {
                any_moves = true;
                self.instances.follow_path(row, step);
            }
            if has_new_params {
                self.instances.clocks[row].has_new_params = false;
                for index in 0..self.pools.len() {
                    self.evaluate_amounts(index, &[row], Peaks::Keep);
                }
            }
        }
        for &index in &effect.groups[group].members {
            if !effect.emitters[index].has_fixed_amounts {
                self.evaluate_amounts(index, rows, Peaks::Keep);
            }
            if any_moves {
                rows.iter().for_each(|&row| self.raise_peak_for_movement(index, row));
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
        let seconds = match horizon(&peaks_of(self.pools, row), members.iter().copied()) {
            f64::INFINITY => warm_up,
            horizon => (horizon + 4.0 * dt).min(MAX_PREWARM),
        };
        let to = clock.step - (seconds / dt).ceil() as i64 - 1;
        if to <= from {
            return;
        }
        for &index in members {
            let skipped = self.skip(index, row, from..to);
            if counts_births {
                self.pools[index].totals.add(skipped, 0);
            }
        }
        self.instances.steps[group][row] = to;
    }

    /// Jumps one emitter from the end of one step to the end of a later one. Gives the births that
    /// were passed over.
    pub fn skip(&mut self, index: usize, row: Row, steps: std::ops::Range<i64>) -> u64 {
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
        let Instances { steps, clocks, dt, .. } = &*self.instances;
        let steps = &steps[emitter.group];
        for &row in rows {
            let state = &mut pool.instances[row];
            state.expire(emitter, steps[row], *dt, clocks[row].stop);
            pool.snapshots.expire(emitter, row, &state.window);
        }
    }

    /// Empties an emitter that has failed, so that its instances can finish.
    pub fn switch_off(&mut self, index: usize, rows: &[Row]) {
        for &row in rows {
            self.pools[index].instances[row].switch_off(&self.effect.ir.emitters[index]);
        }
    }
}
