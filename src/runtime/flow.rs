//! One emitter in one instance: which of its particles may be alive, and where they are kept.

use std::{collections::VecDeque, ops::Range, sync::Mutex};

use super::{
    facts::{Facts, Snapshot},
    memo::Memo,
    schedule::{Batch, Batches, Interval, SLACK, Schedule},
};
use crate::{
    cpu::Pool,
    gpu::Ring,
    ir::{Amounts, Births, Emitter, MAX_PARTICLES, MAX_PREWARM},
};

/// The particles that were born in one step.
#[derive(Clone, Copy)]
pub struct Cohort {
    /// One past the last index.
    pub end: u64,
    pub step: i64,
}

#[derive(Default)]
pub struct Flow {
    pub amounts: Amounts,
    /// The longest life that any of its particles was born with.
    pub longest_life: f64,
    pub schedule: Schedule,
    /// The indices that may be alive. Only the GPU knows those of a ring that `emit` fills.
    pub window: Range<u64>,
    pub cohorts: VecDeque<Cohort>,
    /// The last step in which such a ring may have been given particles.
    pub last_fed: Option<i64>,
    /// Whether such a ring holds particles that have been cleared.
    pub stale: bool,
    /// Its single birth, or each of those in the window if they are replayed.
    pub births: VecDeque<Snapshot>,
    /// That of the last birth to leave the window, to spare the next one an allocation.
    pub spare_memo: Mutex<Memo>,
    pub memo: Mutex<Memo>,
    pub pool: Pool,
    pub ring: Ring,
}

/// What a step's births do to a window.
pub struct Admission {
    /// Those that lose their places.
    pub replaced: Range<u64>,
    pub fresh: Range<u64>,
    /// How many are never born, since later ones of the same step take their places.
    pub skipped: u64,
}

impl Flow {
    /// Makes it as new, keeping its allocations.
    pub fn reset(&mut self) {
        self.cohorts.clear();
        self.births.clear();
        (self.schedule, self.window, self.last_fed, self.stale) = Default::default();
        self.longest_life = 0.0;
    }

    pub fn is_empty(&self) -> bool {
        self.window.is_empty() && self.last_fed.is_none()
    }

    pub fn len(&self) -> u64 {
        self.window.end - self.window.start
    }

    /// Whether its own amounts may give birth after `time`.
    pub fn has_future(&self, emitter: &Emitter, time: f64, dt: f64, stop: f64) -> bool {
        let unburst = !self.schedule.has_burst() && self.amounts.start() <= stop + SLACK * dt;
        match emitter.births {
            Births::Emitted { .. } => false,
            Births::Scheduled if emitter.single_birth => unburst,
            Births::Scheduled => unburst || time + SLACK * dt < self.amounts.end(stop),
            Births::Standing { .. } => time + SLACK * dt < self.amounts.end(stop),
        }
    }

    /// Lets go of the particles that `step` has nothing to do for.
    pub fn expire(&mut self, emitter: &Emitter, step: i64, dt: f64, stop: f64) {
        // One that is born dead still has a step, for its `died`.
        let steps = (self.longest_life / dt).ceil().max(1.0);
        let is_over = |born: f64| step as f64 > born + steps;
        // Nothing says when a life without a bound ends, so it gets a generous allowance.
        let unbounded =
            (self.longest_life == f64::INFINITY).then_some(self.amounts.linger.max(MAX_PREWARM));
        let grace = if emitter.immortal { Some(self.amounts.linger) } else { unbounded };
        let end = if emitter.is_standing() { self.amounts.end(stop) } else { stop };
        if grace.is_some_and(|grace| (step as f64 + SLACK) * dt >= end + grace) {
            self.stale |= self.last_fed.is_some();
            return self.clear(emitter);
        }
        if emitter.is_standing() && is_over((self.amounts.end(stop) / dt).ceil()) {
            return self.clear(emitter);
        }
        self.last_fed.take_if(|&mut fed| is_over(fed as f64));
        while let Some(cohort) =
            self.cohorts.pop_front_if(|it| it.end <= self.window.start || is_over(it.step as f64))
        {
            self.window.start = self.window.start.max(cohort.end);
        }
        let has_left = |birth: &mut Snapshot| birth.batch.among(&self.window).is_empty();
        while emitter.is_replayed()
            && let Some(birth) = self.births.pop_front_if(has_left)
        {
            self.spare_memo = birth.memo;
        }
    }

    /// These particles, in stretches that each have one set of facts.
    pub fn stretches<'a>(
        &'a self,
        emitter: &Emitter,
        particles: Range<u64>,
        facts: Facts<'a>,
    ) -> impl Iterator<Item = (Range<u64>, Facts<'a>)> + use<'a> {
        let whole = (!emitter.is_replayed()).then(|| (particles.clone(), facts));
        let births = self.births.iter().take(if whole.is_some() { 0 } else { usize::MAX });
        let parts = births.map(move |birth| {
            let Range { start, end } = birth.batch.among(&particles);
            (start..end.min(particles.end), facts.born_at(birth))
        });
        whole.into_iter().chain(parts.filter(|(part, _)| !part.is_empty()))
    }

    pub fn clear(&mut self, emitter: &Emitter) {
        self.window = if emitter.is_standing() { 0..0 } else { self.window.end..self.window.end };
        self.cohorts.clear();
        self.births.clear();
        self.last_fed = None;
    }

    /// Empties it for good, so that its instance can finish.
    pub fn switch_off(&mut self, emitter: &Emitter) {
        self.clear(emitter);
        self.schedule.forgo_burst();
    }

    pub fn capacity(&self) -> u64 {
        self.amounts.capacity.min(MAX_PARTICLES.into()) as u64
    }

    /// The births that its own amounts call for. A standing population may shrink instead.
    pub fn due(&mut self, emitter: &Emitter, interval: Interval, most: u64) -> Batches {
        match emitter.births {
            Births::Emitted { .. } => Batches::new(),
            Births::Scheduled => self.schedule.advance(&self.amounts, interval, self.window.end),
            Births::Standing { .. } => {
                let count = (self.amounts.count as u64).min(most);
                self.window.end = self.window.end.min(count);
                let started = self.amounts.start() <= interval.to + SLACK * interval.dt;
                let open = started && interval.from < self.amounts.end(interval.stop);
                let batch = Batch {
                    start: self.window.end,
                    size: count - self.window.end,
                    ..Batch::default()
                };
                (open && batch.size > 0).then_some(batch).into_iter().collect()
            }
        }
    }

    /// Works out what `count` births do, where at most `most` particles may be kept.
    pub fn admission(&self, count: u64, most: u64) -> Admission {
        let Range { start, end } = self.window;
        let first = start.max((end + count).saturating_sub(most));
        Admission {
            replaced: start..first.min(end),
            fresh: first.max(end)..end + count,
            skipped: first.saturating_sub(end),
        }
    }

    pub fn admit(&mut self, emitter: &Emitter, admission: &Admission, step: i64) {
        let start =
            if admission.skipped > 0 { admission.fresh.start } else { admission.replaced.end };
        self.window = start..admission.fresh.end;
        if !emitter.is_standing() {
            self.cohorts.pop_back_if(|cohort| cohort.step == step);
            self.cohorts.push_back(Cohort { end: self.window.end, step });
        }
    }

    /// Passes over the births up to `time`, whose particles would be dead before they are seen.
    pub fn skip_to(&mut self, emitter: &Emitter, time: f64, dt: f64, stop: f64) {
        let (from, lasts) =
            (self.amounts.start() - dt, emitter.single_birth && self.longest_life == f64::INFINITY);
        if emitter.births == Births::Scheduled && from < time && !lasts {
            let batches =
                self.due(emitter, Interval { from, to: time, dt, stop, distance: 0.0 }, u64::MAX);
            let next = batches.last().map_or(0, |batch| batch.start + batch.size);
            self.window = next..next;
        }
    }
}

impl Batch {
    /// Those of its particles that are among `fresh`.
    pub fn among(&self, fresh: &Range<u64>) -> Range<u64> {
        let end = self.start + self.size;
        self.start.max(fresh.start).min(end)..end
    }
}
