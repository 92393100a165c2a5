//! Changing tier by how long frames take.

use super::Effects;
use crate::Diagnostics;

/// Seconds of frames that are judged together, by their median, so that a hitch counts for nothing.
const WINDOW: f64 = 1.0;
const MIN_FRAMES: usize = 5;
/// A frame is slow from this share of the target up.
const SLOW: f64 = 1.1;
/// Slow windows in a row before a step down.
const STRIKES: u32 = 2;
/// Seconds of fast frames before a step up, and what each one that fails multiplies that by.
const PATIENCE: f64 = 15.0;
const BACK_OFF: f64 = 8.0;
/// Seconds that a tier must hold for the step up to it to have succeeded.
const PROOF: f64 = 60.0;

/// Steps down through a pack's tiers while frames are slow, and back up when they are not.
///
/// It goes no higher than the tier that the game last chose. If the last tier is no faster than the
/// one it came from, then effects are not the cause, and it goes back there.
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
    /// The place of the game's own tier, and of the one that it left the effects on.
    ceiling: usize,
    place: Option<usize>,
    strikes: u32,
    calm: f64,
    /// Whether the tier was reached by a step up, and has not yet held.
    on_trial: bool,
    failed_trials: i32,
    /// Where the run of steps down began, with the frame time there.
    descent: Option<(usize, f64)>,
}

impl Governor {
    /// For frames of `target_seconds`, such as the display's interval.
    pub fn new(target_seconds: f64) -> Self {
        Self { target: target_seconds, ..Self::default() }
    }

    /// Notes the real length of a frame, and says whether it changed the tier. An error is that of
    /// [`Effects::set_tier`].
    pub fn observe(&mut self, effects: &mut Effects, seconds: f64) -> Result<bool, Diagnostics> {
        if seconds.is_finite() && seconds > 0.0 {
            self.frames.push(seconds);
            self.elapsed += seconds;
        }
        if self.elapsed < WINDOW || self.frames.len() < MIN_FRAMES {
            return Ok(false);
        }
        let middle = self.frames.len() / 2;
        let median = *self.frames.select_nth_unstable_by(middle, f64::total_cmp).1;
        self.frames.clear();
        self.elapsed = 0.0;

        let pack = effects.pack().clone();
        let place = pack.tiers().iter().position(|it| it == effects.tier()).unwrap_or(0);
        if self.place != Some(place) {
            *self = Self { ceiling: place, ..Self::new(self.target) };
        }
        let next = self.judge(median, place, pack.tiers().len() - 1);
        self.place = Some(next);
        if next == place {
            return Ok(false);
        }
        (self.strikes, self.calm) = (0, 0.0);
        effects.set_tier(&pack.tiers()[next]).map(|()| true)
    }

    /// Gives the place of the tier to be on.
    fn judge(&mut self, median: f64, place: usize, last: usize) -> usize {
        if median < self.target * SLOW {
            self.tolerated = 0.0;
        }
        if median < self.target.max(self.tolerated) * SLOW {
            (self.strikes, self.descent) = (0, None);
            self.calm += WINDOW;
            if self.on_trial && self.calm >= PROOF {
                (self.on_trial, self.failed_trials) = (false, 0);
            }
            // Frames that wait for the display hide how much room there is, so it has to try.
            let tries =
                place > self.ceiling && self.calm >= PATIENCE * BACK_OFF.powi(self.failed_trials);
            self.on_trial |= tries;
            return place - usize::from(tries);
        }
        (self.strikes, self.calm) = (self.strikes + 1, 0.0);
        if self.strikes < STRIKES {
            return place;
        }
        self.failed_trials += i32::from(std::mem::take(&mut self.on_trial));
        let (top, first_median) = *self.descent.get_or_insert((place, median));
        if place < last {
            return place + 1;
        }
        self.descent = None;
        if top < place && median * SLOW > first_median {
            self.tolerated = median.max(first_median);
            return top;
        }
        place
    }
}
