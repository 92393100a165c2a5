//! When an emitter's own amounts give birth.

use std::ops::Range;

use crate::ir::{Amounts, ENDLESS, MAX_PARTICLES};

/// A time that is at most this fraction of a step past a step's end still belongs to that step.
pub const SLACK: f64 = 1e-6;
/// More bursts than this in one step are merged into one batch.
const MAX_BURSTS: f64 = 64.0;

/// A clock's time after `seconds` more. A time very near the end of a step snaps to it, so that
/// rounding errors never add up to a missed step.
#[inline]
pub fn later(clock: f64, seconds: f64, dt: f64) -> f64 {
    let steps = (clock + seconds) / dt;
    let nearest = (steps + 0.5) as i64 as f64;
    if (steps - nearest).abs() < SLACK && seconds > 4.0 * SLACK * dt {
        nearest * dt
    } else {
        clock + seconds
    }
}

/// Particles that are born at even intervals, or all at once.
#[derive(Clone, Copy, Default)]
pub struct BirthBatch {
    /// The index of the first.
    pub start: u64,
    pub size: u64,
    /// Seconds from the first birth to the end of the step.
    pub rest: f64,
    /// Seconds from one birth to the next.
    pub spacing: f64,
}

/// A stretch of an instance's time.
#[derive(Clone, Copy)]
pub struct Interval {
    pub from: f64,
    pub to: f64,
    /// The length of a step.
    pub dt: f64,
    /// When the instance was stopped.
    pub stop: f64,
    /// The metres that the instance moved.
    pub distance: f64,
}

impl BirthBatch {
    /// The indices of its particles that are in `range`.
    pub fn among(&self, range: &Range<u64>) -> Range<u64> {
        let end = (self.start + self.size).min(range.end);
        self.start.max(range.start).min(end)..end
    }
}

/// What an emitter's amounts have given birth to so far, in one instance.
#[derive(Clone, Copy)]
pub struct Schedule {
    /// The time of the latest burst; minus infinity before the first.
    last_burst: f64,
    /// The fraction of a particle that the stream has accumulated.
    owed: f64,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { last_burst: f64::NEG_INFINITY, owed: 0.0 }
    }
}

/// A stream gives birth when it is within this many particles of the next, so that rounding never
/// delays a birth by a step.
fn birth_slack(per_step: f64) -> f64 {
    (per_step * SLACK).min(1e-3)
}

impl Schedule {
    pub fn has_burst(&self) -> bool {
        self.last_burst > f64::NEG_INFINITY
    }

    /// Cancels the first burst, if it is still to come.
    pub fn cancel_burst(&mut self) {
        if !self.has_burst() {
            self.last_burst = 0.0;
        }
    }

    /// A stream of `per_step` will give birth to `floor(phase + per_step * n)` in the next `n` steps.
    pub fn phase(&self, per_step: f64) -> f64 {
        (self.owed + birth_slack(per_step)).clamp(0.0, 0.999_999)
    }

    /// Appends the births of an interval to `batches`, numbered from `first`, and gives their count.
    #[inline]
    pub fn advance(
        &mut self,
        amounts: &Amounts,
        interval: Interval,
        first: u64,
        batches: &mut Vec<BirthBatch>,
    ) -> u64 {
        let mut next = first;
        let mut add = |size: f64, moment: f64, spacing| {
            let size = size.min(ENDLESS) as i64 as u64;
            if size > 0 {
                let rest = (interval.to - moment).max(0.0).min(interval.dt);
                batches.push(BirthBatch { start: next, size, rest, spacing });
                next += size;
            }
        };
        let (start, end) = (amounts.start(), amounts.end(interval.stop));
        if !self.has_burst() || amounts.every > 0.0 {
            self.add_bursts(amounts, interval, |size, moment| add(size, moment, 0.0));
        }
        let (from, to) = (interval.from.max(start), interval.to.min(end));
        let mut per_second = amounts.rate.min(ENDLESS);
        if interval.distance > 0.0 {
            let speed = interval.distance / (interval.to - interval.from);
            per_second += amounts.per_meter.min(ENDLESS) * speed;
        }
        if to > from && per_second > 0.0 {
            let owed = self.owed + per_second * (to - from);
            // The cast rounds down. `floor` is a call on x86 processors without SSE4.1.
            let size = (owed + birth_slack(per_second * interval.dt)) as i64 as f64;
            let spacing = per_second.recip();
            add(size, from + (1.0 - self.owed) / per_second, spacing);
            self.owed = (owed - size).min(1.0);
        }
        next - first
    }

    /// Calls `add` with the size and the time of each burst in the interval.
    fn add_bursts(&mut self, amounts: &Amounts, interval: Interval, mut add: impl FnMut(f64, f64)) {
        let (start, slack) = (amounts.start(), SLACK * interval.dt);
        let size = amounts.burst.min(MAX_PARTICLES.into());
        if !self.has_burst() && start <= interval.to.min(interval.stop) + slack {
            self.last_burst = start.max(f64::MIN);
            add(size, start);
        }
        if self.has_burst() && amounts.every > 0.0 {
            // If `every` has just been shortened, no bursts are made up for the past.
            let first = (self.last_burst + amounts.every).max(interval.from);
            let last = (interval.to + slack).min(amounts.end(interval.stop) - slack);
            let due = ((last - first) / amounts.every).floor() + 1.0;
            if due > MAX_BURSTS {
                add(size * due, first);
            } else {
                (0..due as u32).for_each(|nth| add(size, first + f64::from(nth) * amounts.every));
            }
            if due >= 1.0 {
                self.last_burst = first + (due - 1.0) * amounts.every;
            }
        }
    }
}
