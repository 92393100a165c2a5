//! When an emitter's own amounts give birth.

use smallvec::SmallVec;

use crate::ir::{Amounts, MAX_PARTICLES};

/// A time within this share of a step after a step's end still belongs to it.
pub const SLACK: f64 = 1e-6;
/// Bursts that come faster than this many a step are one batch.
const MAX_BURSTS: f64 = 64.0;

/// A clock after `seconds`. It snaps to the end of a step that it nearly hits, so that rounding
/// never adds up to a missed step.
pub fn later(clock: f64, seconds: f64, dt: f64) -> f64 {
    let steps = (clock + seconds) / dt;
    let nearest = (steps + 0.5) as u64 as f64;
    if (steps - nearest).abs() < SLACK && seconds > 4.0 * SLACK * dt {
        nearest * dt
    } else {
        clock + seconds
    }
}

/// Particles that are born at even intervals, or all at once.
#[derive(Clone, Copy, Default)]
pub struct Batch {
    /// The index of the first.
    pub start: u64,
    pub size: u64,
    /// Seconds from the first birth to the end of the step.
    pub rest: f64,
    pub spacing: f64,
}

pub type Batches = SmallVec<[Batch; 2]>;

/// A stretch of an instance's time.
#[derive(Clone, Copy)]
pub struct Interval {
    pub from: f64,
    pub to: f64,
    /// The length of a step.
    pub dt: f64,
    /// When the instance was stopped.
    pub stop: f64,
    /// The metres that it moved.
    pub distance: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Schedule {
    last_burst: Option<f64>,
    /// The share of a particle that the stream owes.
    owed: f64,
}

impl Amounts {
    /// When it starts to emit; negative if it is prewarmed.
    pub(super) fn start(&self) -> f64 {
        self.delay - self.prewarm
    }

    pub(super) fn end(&self, stop: f64) -> f64 {
        (self.start() + self.duration).min(stop)
    }
}

impl Schedule {
    pub fn has_burst(&self) -> bool {
        self.last_burst.is_some()
    }

    pub fn forgo_burst(&mut self) {
        self.last_burst.get_or_insert(0.0);
    }

    /// The births of an interval, numbered from `next`.
    pub fn advance(&mut self, amounts: &Amounts, interval: Interval, mut next: u64) -> Batches {
        let mut batches = Batches::new();
        let mut add = |size: f64, moment: f64, spacing| {
            let (size, rest) =
                (size.min(1e15) as u64, (interval.to - moment).clamp(0.0, interval.dt));
            batches.extend((size > 0).then_some(Batch { start: next, size, rest, spacing }));
            next += size;
        };
        let (start, end, slack) =
            (amounts.start(), amounts.end(interval.stop), SLACK * interval.dt);
        let burst = amounts.burst.min(MAX_PARTICLES.into());
        if self.last_burst.is_none() && start <= (interval.to.min(interval.stop)) + slack {
            self.last_burst = Some(start);
            add(burst, start, 0.0);
        }
        if let Some(last) = self.last_burst.as_mut().filter(|_| amounts.every > 0.0) {
            // An interval that has just been shortened owes nothing for the past.
            let first = (*last + amounts.every).max(interval.from);
            let due =
                (((interval.to + slack).min(end - slack) - first) / amounts.every).floor() + 1.0;
            if due > MAX_BURSTS {
                add(burst * due, first, 0.0);
            } else {
                (0..due as u32)
                    .for_each(|nth| add(burst, first + f64::from(nth) * amounts.every, 0.0));
            }
            *last = if due >= 1.0 { first + (due - 1.0) * amounts.every } else { *last };
        }
        let (from, to) = (interval.from.max(start), interval.to.min(end));
        let per_second = amounts.rate.min(1e15)
            + amounts.per_meter.min(1e15) * interval.distance / (interval.to - interval.from);
        if to > from && per_second > 0.0 {
            let owed = self.owed + per_second * (to - from);
            let size = (owed + per_second * slack).min(owed + 1e-3).floor();
            add(size, from + (1.0 - self.owed) / per_second, per_second.recip());
            self.owed = owed - size;
        }
        batches
    }
}
