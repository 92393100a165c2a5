//! Changing tier by how long frames take.

use crate::{Diagnostics, Effects, Pack, Tier};

/// Seconds of frames that are judged together, by their median, so that a hitch counts for nothing.
const WINDOW: f64 = 1.0;
const MIN_FRAMES: usize = 5;
/// A frame is slow from this share of the target up.
const SLOW: f64 = 1.1;
/// Slow windows in a row before a step down.
const SLOW_WINDOWS: u32 = 2;
/// Seconds of fast frames before a step up.
const STEP_UP_DELAY: f64 = 15.0;
/// What each failed step up multiplies that wait by.
const BACK_OFF: f64 = 8.0;
/// Seconds that a tier must hold for the step up to it to have succeeded.
const TRIAL_SECONDS: f64 = 60.0;

/// Steps down through a pack's tiers while frames are slow, and back up when they are not.
///
/// The governor goes no higher than the tier that the game last chose. If frames are no faster on the
/// lowest tier, then effects are not the cause, and it returns to the tier that it started from.
///
/// ```no_run
/// # fn frame(fx: &mut mizzle::Effects, seconds: f64) -> Result<(), mizzle::Diagnostics> {
/// let mut governor = mizzle::Governor::new(1.0 / 60.0);
/// // Once a frame:
/// governor.observe(fx, seconds)?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Governor {
    target: f64,
    /// The frame time that no tier has been able to improve on, if that is above the target.
    tolerated: f64,
    frames: Vec<f64>,
    elapsed: f64,
    /// The rank of the tier that the game chose. Rank 0 is the best tier.
    ceiling: usize,
    /// The rank of the tier that the governor last left the effects on.
    rank: Option<usize>,
    slow_windows: u32,
    fast_seconds: f64,
    /// Whether the tier was reached by a step up, and has not yet held.
    on_trial: bool,
    failed_trials: i32,
    /// Where the run of steps down began, with the frame time there.
    descent: Option<(usize, f64)>,
}

impl Governor {
    /// A governor that aims for frames of `target_seconds`, such as the display's interval.
    pub fn new(target_seconds: f64) -> Self {
        Self { target: target_seconds, ..Self::default() }
    }

    /// Notes the real length of a frame, changes the tier if that is due, and says whether it did.
    ///
    /// # Errors
    /// Those of [`Effects::set_tier`].
    pub fn observe(&mut self, effects: &mut Effects, seconds: f64) -> Result<bool, Diagnostics> {
        let Some(tier) = self.next_tier(effects.pack(), effects.tier(), seconds).cloned() else {
            return Ok(false);
        };
        effects.set_tier(tier).map(|()| true)
    }

    /// As [`observe`](Self::observe), for a game that changes tier itself, as one with a separate
    /// [`Simulation`](crate::Simulation) does. Gives the tier to change to from `current`, if any.
    pub fn next_tier<'a>(
        &mut self,
        pack: &'a Pack,
        current: &Tier,
        seconds: f64,
    ) -> Option<&'a Tier> {
        if seconds.is_finite() && seconds > 0.0 {
            self.frames.push(seconds);
            self.elapsed += seconds;
        }
        if self.elapsed < WINDOW || self.frames.len() < MIN_FRAMES {
            return None;
        }
        let middle = self.frames.len() / 2;
        let median = *self.frames.select_nth_unstable_by(middle, f64::total_cmp).1;
        self.frames.clear();
        self.elapsed = 0.0;

        let rank = pack.tiers().iter().position(|it| it == current).unwrap_or(0);
        if self.rank != Some(rank) {
            *self = Self { ceiling: rank, ..Self::new(self.target) };
        }
        let next = self.judge(median, rank, pack.tiers().len() - 1);
        self.rank = Some(next);
        if next == rank {
            return None;
        }
        self.slow_windows = 0;
        self.fast_seconds = 0.0;
        Some(&pack.tiers()[next])
    }

    /// Gives the rank of the tier to be on.
    fn judge(&mut self, median: f64, rank: usize, last: usize) -> usize {
        if median < self.target * SLOW {
            self.tolerated = 0.0;
        }
        if median < self.target.max(self.tolerated) * SLOW {
            self.slow_windows = 0;
            self.descent = None;
            self.fast_seconds += WINDOW;
            if self.on_trial && self.fast_seconds >= TRIAL_SECONDS {
                self.on_trial = false;
                self.failed_trials = 0;
            }
            // With vertical sync, frame times do not show how much time is spare, so the only test is to
            // try the tier above.
            let tries = rank > self.ceiling
                && self.fast_seconds >= STEP_UP_DELAY * BACK_OFF.powi(self.failed_trials);
            self.on_trial |= tries;
            return rank - usize::from(tries);
        }
        self.slow_windows += 1;
        self.fast_seconds = 0.0;
        if self.slow_windows < SLOW_WINDOWS {
            return rank;
        }
        self.failed_trials += i32::from(std::mem::take(&mut self.on_trial));
        let (top, first_median) = *self.descent.get_or_insert((rank, median));
        if rank < last {
            return rank + 1;
        }
        self.descent = None;
        if top < rank && median * SLOW > first_median {
            self.tolerated = median.max(first_median);
            return top;
        }
        rank
    }
}
