//! Finding the highest level whose noisy cost holds a target. Levels are logarithms of density.

use std::ops::RangeInclusive;

use super::Error;
use crate::stage::percentile;

/// The share of the target to aim at, which leaves a margin for the next measurement's noise.
const AIM: f64 = 0.91;
/// A confirmed cost within this range of the target ends the search.
const GOOD: RangeInclusive<f64> = 0.86..=0.96;
/// A cost this many times under the aim needs no second measurement.
const CLEAR_MARGIN: f64 = 1.3;
/// Bisection ends when the two levels are this close.
const PRECISION: f64 = 0.025;
/// The longest stride, since a setting far too dense takes long to measure.
const MAX_STRIDE: f64 = 1.4;
const MAX_ROUNDS: usize = 4;

/// How carefully [`tune_with`](super::tune_with) needs a cost to be measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// A measurement for the search, which may be noisy and somewhat biased.
    Quick,
    /// An accurate measurement, to confirm a result.
    Full,
}

pub struct Search<F> {
    pub cost: F,
    pub target: f64,
    /// The levels to search. The range contains 0, where the search begins.
    pub levels: RangeInclusive<f64>,
}

impl<F: FnMut(f64, Effort) -> Result<f64, Error>> Search<F> {
    /// A level and its confirmed cost, which is over the target only at the lowest level.
    pub fn run(&mut self) -> Result<(f64, f64), Error> {
        let (lowest, highest) = (*self.levels.start(), *self.levels.end());
        let (mut level, mut aim, mut stride) = (0.0, AIM * self.target, 0.7);
        let mut best: Option<(f64, f64)> = None;
        for _ in 0..MAX_ROUNDS {
            level = self.cross(aim, level, stride)?;
            let cost = self.confirm(level)?;
            let share = cost / self.target;
            let is_at_end = if share > *GOOD.end() { level <= lowest } else { level >= highest };
            if GOOD.contains(&share) || is_at_end {
                return Ok((level, cost));
            }
            if share < 1.0 && best.is_none_or(|(known, _)| level > known) {
                best = Some((level, cost));
            }
            // Move the aim to make up for the bias that the quick measurements have shown.
            aim *= (AIM / share).clamp(0.5, 2.0);
            stride = 0.1;
        }
        while best.is_none() {
            level = (level - stride).max(lowest);
            stride *= 2.0;
            let cost = self.confirm(level)?;
            best = (cost <= self.target || level <= lowest).then_some((level, cost));
        }
        Ok(best.unwrap_or_default())
    }

    /// The level at which quick costs cross `aim`: steps outwards from `level`, then bisects.
    fn cross(&mut self, aim: f64, mut level: f64, mut stride: f64) -> Result<f64, Error> {
        let (lowest, highest) = (*self.levels.start(), *self.levels.end());
        let (mut under, mut over) = (None, None);
        loop {
            if self.is_over(aim, level)? {
                over = Some(level);
            } else {
                under = Some(level);
            }
            level = match (under, over) {
                (Some(under), Some(over)) if over - under < PRECISION => return Ok(under),
                (Some(under), Some(over)) => f64::midpoint(under, over),
                (Some(_), None) if level < highest => (level + stride).min(highest),
                (None, Some(_)) if level > lowest => (level - stride).max(lowest),
                _ => return Ok(level),
            };
            stride = (stride * 2.0).min(MAX_STRIDE);
        }
    }

    /// Decides by the best of three. Noise can make a frame much slower but never much faster, so
    /// one low cost settles it.
    fn is_over(&mut self, aim: f64, level: f64) -> Result<bool, Error> {
        let mut votes = [0; 2];
        while !votes.contains(&2) {
            let cost = (self.cost)(level, Effort::Quick)?;
            if cost * CLEAR_MARGIN < aim {
                return Ok(false);
            }
            votes[usize::from(cost > aim)] += 1;
        }
        Ok(votes[1] == 2)
    }

    /// The higher of two full costs that agree, or else the median of three.
    fn confirm(&mut self, level: f64) -> Result<f64, Error> {
        let mut full = || (self.cost)(level, Effort::Full);
        let (first, second) = (full()?, full()?);
        if first.max(second) <= first.min(second) * 1.03 {
            return Ok(first.max(second));
        }
        Ok(percentile(&mut [first, second, full()?], 50))
    }
}
