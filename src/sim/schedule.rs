//! When an emitter's own amounts give birth.

use std::ops::Range;

use crate::ir::{Amounts, ENDLESS, MAX_PARTICLES};

/// A time that is at most this fraction of a step past a step's end still belongs to that step.
pub const SLACK: f64 = 1e-6;
/// More bursts than this in one step are merged into one batch.
const MAX_BURSTS: f64 = 64.0;

/// A clock's time after `seconds` more, and the last step that it has then reached. A time very near
/// the end of a step snaps to it, so that rounding errors never add up to a missed step.
#[inline]
pub fn later(clock: f64, seconds: f64, dt: f64) -> (f64, i64) {
    let time = clock + seconds;
    let steps = time / dt;
    // A clock is never negative, so the cast rounds down. `floor` is a call on some processors.
    let step = (steps + SLACK) as i64;
    let snaps = steps - (step as f64) < SLACK && seconds > 4.0 * SLACK * dt;
    (if snaps { step as f64 * dt } else { time }, step)
}

/// Makes a game's time step or speed safe to add to a clock: 0 if it is negative or not finite.
pub fn finite_non_negative(value: f64) -> f64 {
    if value.is_finite() { value.max(0.0) } else { 0.0 }
}

/// The lesser of two numbers that are not NaN: one instruction, where `f64::min` takes five.
#[inline]
pub fn min(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// As [`min`].
#[inline]
pub fn max(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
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

impl Interval {
    /// The seconds from `moment` to the end of the interval, up to one step.
    #[inline]
    fn rest_after(&self, moment: f64) -> f64 {
        min(max(self.to - moment, 0.0), self.dt)
    }
}

impl BirthBatch {
    /// The indices of its particles that are in `range`.
    #[inline]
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
#[inline]
fn birth_slack(per_step: f64) -> f64 {
    min(per_step * SLACK, 1e-3)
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
    #[inline(always)]
    pub fn advance(
        &mut self,
        amounts: &Amounts,
        interval: Interval,
        first: u64,
        batches: &mut Vec<BirthBatch>,
    ) -> u64 {
        let mut count = 0;
        if !self.has_burst() || amounts.every > 0.0 {
            count = self.add_bursts(amounts, interval, first, batches);
        }
        let (from, to) =
            (max(interval.from, amounts.start()), min(interval.to, amounts.end(interval.stop)));
        let mut per_second = min(amounts.rate, ENDLESS);
        if interval.distance > 0.0 {
            let speed = interval.distance / (interval.to - interval.from);
            per_second += min(amounts.per_meter, ENDLESS) * speed;
        }
        if to > from && per_second > 0.0 {
            let before = self.owed;
            self.owed += per_second * (to - from);
            let due = self.owed + birth_slack(per_second * interval.dt);
            if due >= 1.0 {
                let (size, spacing) = (min(due, ENDLESS) as i64, per_second.recip());
                let rest = interval.rest_after(from + (1.0 - before) * spacing);
                batches.push(BirthBatch { start: first + count, size: size as u64, rest, spacing });
                self.owed = min(self.owed - size as f64, 1.0);
                count += size as u64;
            }
        }
        count
    }

    /// As [`advance`](Self::advance), for the bursts alone.
    fn add_bursts(
        &mut self,
        amounts: &Amounts,
        interval: Interval,
        first_index: u64,
        batches: &mut Vec<BirthBatch>,
    ) -> u64 {
        let mut count = 0;
        let mut add = |size: f64, moment: f64| {
            let (start, size) = (first_index + count, size.min(ENDLESS) as u64);
            if size > 0 {
                batches.push(BirthBatch {
                    start,
                    size,
                    rest: interval.rest_after(moment),
                    spacing: 0.0,
                });
                count += size;
            }
        };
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
        count
    }
}
