//! One emitter in one instance: which of its particles may be alive.
//!
//! Particles are numbered in the order of birth. The *window* is the range of numbers that may be
//! alive: births move its end, and the longest life moves its start. Both back ends share this, so
//! the CPU knows what to step and draw without asking the GPU.

use std::{ops::Range, sync::Arc};

use super::{
    cohorts::Cohorts,
    schedule::{BirthBatch, Interval, SLACK, Schedule, min},
};
use crate::ir::{Amounts, Births, Demand, Emitter, MAX_PARTICLES, MAX_PREWARM};

/// Stands for no step in [`EmitterInstance::last_fed`].
const NEVER: i64 = i64::MIN;

pub struct EmitterInstance {
    /// The emitter's settings now. Instances whose settings are equal mostly share one.
    pub demand: Arc<Demand>,
    /// Empty for a ring on the GPU that `emit` fills, whose window only the GPU knows.
    pub window: Range<u64>,
    schedule: Schedule,
    pub cohorts: Cohorts,
    /// The longest life that any of its particles may have been born with, in seconds and in steps.
    longest_life: f64,
    life_steps: i64,
    /// The last step in which `emit` may have put particles in its ring on the GPU.
    last_fed: i64,
    /// Whether that ring holds particles that have been cleared, and must be emptied.
    pub is_ring_stale: bool,
}

/// What a step's births do to a window.
pub struct Admission {
    /// The older particles that lose their slots.
    pub replaced: Range<u64>,
    /// The births that take place.
    pub fresh: Range<u64>,
    /// The births that do not, because later ones of the same step take their slots.
    pub skipped: u64,
}

impl EmitterInstance {
    pub fn new(demand: Arc<Demand>) -> Self {
        Self {
            demand,
            window: 0..0,
            schedule: Schedule::default(),
            cohorts: Cohorts::default(),
            longest_life: 0.0,
            life_steps: 1,
            last_fed: NEVER,
            is_ring_stale: false,
        }
    }

    /// Makes it as new, keeping its allocations.
    pub fn reset(&mut self) {
        self.window = 0..0;
        self.schedule = Schedule::default();
        self.cohorts.clear();
        self.forget_longest_life();
        self.last_fed = NEVER;
        self.is_ring_stale = false;
    }

    #[inline]
    pub fn amounts(&self) -> &Amounts {
        &self.demand.amounts
    }

    pub fn longest_life(&self) -> f64 {
        self.longest_life
    }

    pub fn forget_longest_life(&mut self) {
        self.longest_life = 0.0;
        self.life_steps = 1;
    }

    /// Makes sure that particles are kept for as long as the current amounts let them live.
    pub fn raise_longest_life(&mut self, dt: f64) {
        if self.amounts().longest_life > self.longest_life {
            self.longest_life = self.amounts().longest_life;
            // A particle that is born dead still takes one step, for its `died`.
            self.life_steps = ((self.longest_life / dt).ceil() as i64).clamp(1, 1 << 61);
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.window.is_empty() && self.last_fed == NEVER
    }

    /// The size of the window.
    #[inline]
    pub fn len(&self) -> u64 {
        self.window.end - self.window.start
    }

    /// The most particles that the emitter's `capacity` setting allows.
    #[inline]
    pub fn capacity(&self) -> u64 {
        u64::from(min(self.amounts().capacity, MAX_PARTICLES.into()) as u32)
    }

    /// The most particles that it may keep, if it has space for `held` and can get `more`.
    #[inline]
    pub fn max_particles(&self, held: u64, more: u64) -> u64 {
        self.capacity().min(held.saturating_add(more))
    }

    pub fn mark_fed(&mut self, step: i64) {
        self.last_fed = step;
    }

    /// Whether its own amounts may give birth after `time`.
    pub fn has_births_after(&self, emitter: &Emitter, time: f64, dt: f64, stop: f64) -> bool {
        let amounts = self.amounts();
        let awaits_burst = !self.schedule.has_burst() && amounts.start() <= stop + SLACK * dt;
        match emitter.births {
            Births::Emitted { .. } => false,
            Births::Scheduled if emitter.single_birth => awaits_burst,
            Births::Scheduled => awaits_burst || time + SLACK * dt < amounts.end(stop),
            Births::Standing { .. } => time + SLACK * dt < amounts.end(stop),
        }
    }

    /// Removes from the window the particles that must be dead before `step`.
    #[inline(always)]
    pub fn expire(&mut self, emitter: &Emitter, step: i64, dt: f64, stop: f64) {
        let may_outlive_window =
            emitter.immortal || emitter.is_standing() || self.longest_life == f64::INFINITY;
        if may_outlive_window && self.has_ended(emitter, step, dt, stop) {
            return self.abandon(emitter);
        }
        let dead_step = step - self.life_steps - 1;
        if self.last_fed <= dead_step {
            self.last_fed = NEVER;
        }
        self.cohorts.expire(dead_step, &mut self.window.start);
    }

    /// Whether particles that no cohort's age removes are all to go by `step`.
    #[inline(never)]
    fn has_ended(&self, emitter: &Emitter, step: i64, dt: f64, stop: f64) -> bool {
        let amounts = self.amounts();
        let end = if emitter.is_standing() { amounts.end(stop) } else { stop };
        if end == f64::INFINITY {
            return false;
        }
        let grace = match (emitter.immortal, self.longest_life == f64::INFINITY) {
            (true, _) => amounts.linger,
            // Nothing says when a life without a bound ends, so it gets a generous allowance.
            (false, true) => amounts.linger.max(MAX_PREWARM),
            (false, false) => f64::INFINITY,
        };
        (step as f64 + SLACK) * dt >= end + grace
            || emitter.is_standing() && step as f64 > (end / dt).ceil() + self.life_steps as f64
    }

    /// Removes every particle.
    pub fn clear(&mut self, emitter: &Emitter) {
        self.window = if emitter.is_standing() { 0..0 } else { self.window.end..self.window.end };
        self.cohorts.clear();
        self.last_fed = NEVER;
    }

    /// Removes every particle before its time, so a ring that `emit` fills must be emptied too.
    pub fn abandon(&mut self, emitter: &Emitter) {
        self.is_ring_stale |= self.last_fed != NEVER;
        self.clear(emitter);
    }

    /// Removes every particle and cancels a waiting burst, so that the instance can finish.
    pub fn switch_off(&mut self, emitter: &Emitter) {
        self.clear(emitter);
        self.schedule.cancel_burst();
    }

    /// Appends the births that the emitter's own amounts call for, and gives their count. A
    /// standing population is held to what `max` gives, and may shrink instead.
    #[inline(always)]
    pub fn due(
        &mut self,
        emitter: &Emitter,
        interval: Interval,
        max: impl FnOnce(&Self) -> u64,
        batches: &mut Vec<BirthBatch>,
    ) -> u64 {
        let amounts = &self.demand.amounts;
        match emitter.births {
            Births::Emitted { .. } => 0,
            Births::Scheduled => self.schedule.advance(amounts, interval, self.window.end, batches),
            Births::Standing { .. } => {
                let count = (amounts.count as u64).min(max(self));
                self.window.end = self.window.end.min(count);
                let has_started = amounts.start() <= interval.to + SLACK * interval.dt;
                let is_open = has_started && interval.from < amounts.end(interval.stop);
                if !is_open || count == self.window.end {
                    return 0;
                }
                // `nth` counts through the whole population, so the batch is all of it.
                batches.push(BirthBatch { size: count, ..BirthBatch::default() });
                count - self.window.end
            }
        }
    }

    /// Works out what `count` births do, where at most `max` particles may be kept.
    #[inline(always)]
    pub fn admission(&self, count: u64, max: u64) -> Admission {
        let Range { start, end } = self.window;
        if end - start + count <= max {
            return Admission { replaced: start..start, fresh: end..end + count, skipped: 0 };
        }
        let first = start.max((end + count).saturating_sub(max));
        Admission {
            replaced: start..first.min(end),
            fresh: first.max(end)..end + count,
            skipped: first.saturating_sub(end),
        }
    }

    /// Moves the window as an [`admission`](Self::admission) says.
    #[inline(always)]
    pub fn admit(&mut self, emitter: &Emitter, admission: &Admission, step: i64, dt: f64) {
        let start =
            if admission.skipped > 0 { admission.fresh.start } else { admission.replaced.end };
        self.window = start..admission.fresh.end;
        if !emitter.is_standing() {
            self.cohorts.push(step, &self.window, || {
                let per_step = self.demand.amounts.rate.min(MAX_PARTICLES.into()) * dt;
                (self.schedule.phase(per_step), per_step)
            });
        }
    }

    /// Jumps over `interval`, which ends at `step`, without simulating it. Its births are passed
    /// over, since they would be dead before they are seen; their count is returned.
    pub fn skip(&mut self, emitter: &Emitter, interval: Interval, step: i64) -> u64 {
        let is_unbounded = self.longest_life == f64::INFINITY;
        let was_fed = self.last_fed != NEVER;
        self.expire(emitter, step + 1, interval.dt, interval.stop);
        self.is_ring_stale |= was_fed && self.last_fed == NEVER;
        // After a jump, every slot would be born again in the same step. A first generation is
        // spread over its life instead.
        if emitter.generation_column().is_some() && !is_unbounded {
            self.clear(emitter);
        }
        // A window has no gaps, so numbers are skipped only when it is empty. A single birth that
        // lives for ever is never passed over.
        if emitter.births != Births::Scheduled
            || !self.window.is_empty()
            || emitter.single_birth && is_unbounded
        {
            return 0;
        }
        let count = self.due(emitter, interval, |_| u64::MAX, &mut Vec::new());
        self.window = self.window.end + count..self.window.end + count;
        count
    }
}
