//! What the frames cost.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use mizzle::stage::{EmitterCost, Profiler};

use super::Session;

/// Measuring waits for the device, so it is kept to this share of the time, and this often.
const MAX_SHARE: f64 = 0.1;
const INTERVAL: Duration = Duration::from_millis(500);

/// The effects' own time, without the stage's or the editor's.
#[derive(Default)]
pub struct Meter {
    /// The milliseconds of recent frames, oldest first.
    pub cpu: VecDeque<f64>,
    /// The same on the GPU. Empty on a device without timestamps.
    pub gpu: VecDeque<f64>,
    /// Each emitter that held particles at the last measurement.
    pub costs: Vec<EmitterCost>,
    /// Whether `costs` should be kept up to date.
    pub is_wanted: bool,
    pub(super) is_current: bool,
    pub(super) profiler: Option<Profiler>,
    /// Whether to keep each frame that the device has yet to time.
    in_flight: VecDeque<bool>,
    next: Option<Instant>,
}

impl Meter {
    /// How many frames are kept.
    pub const FRAMES: usize = 240;

    /// One emitter's entry in [`costs`](Self::costs).
    pub fn cost(&self, effect: &str, emitter: &str) -> Option<&EmitterCost> {
        self.costs.iter().find(|it| it.effect == effect && it.name == emitter)
    }

    /// The middle value of the last half second or so.
    pub fn typical(times: &VecDeque<f64>) -> Option<f64> {
        let mut recent: Vec<_> = times.iter().rev().take(30).copied().collect();
        recent.sort_by(f64::total_cmp);
        recent.get(recent.len() / 2).copied()
    }

    /// Takes a session's times. If it has just drawn, `is_typical` says whether to keep that frame.
    pub(super) fn record(&mut self, session: &mut Session, is_typical: Option<bool>) {
        let cpu = std::mem::take(&mut session.busy).as_secs_f64() * 1e3;
        self.cpu.extend((is_typical == Some(true)).then_some(cpu));
        if let Some(timer) = &mut session.timer {
            self.in_flight.extend(is_typical);
            for spans in timer.finished() {
                // The spans are the simulation, then the stage's drawing and the effects' in turn.
                let is_kept = self.in_flight.pop_front() == Some(true);
                self.gpu.extend(is_kept.then(|| spans.iter().step_by(2).sum::<f64>()));
            }
        }
        for times in [&mut self.cpu, &mut self.gpu] {
            times.drain(..times.len().saturating_sub(Self::FRAMES));
        }
    }

    pub(super) fn is_due(&self, is_playing: bool) -> bool {
        self.is_wanted
            && !self.is_current
            && (!is_playing || self.next.is_none_or(|next| Instant::now() >= next))
    }

    pub(super) fn rest_after(&mut self, started: Instant) {
        self.next = Some(Instant::now() + started.elapsed().div_f64(MAX_SHARE).max(INTERVAL));
        self.is_current = true;
    }
}
