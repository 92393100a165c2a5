//! Frame times, and the cost of each emitter.

use std::{
    collections::VecDeque,
    fmt,
    time::{Duration, Instant},
};

use mizzle::stage::{EmitterCost, Profiler};

use super::TierView;

/// Profiling stalls on the device, so it may take at most this fraction of the time.
const MAX_SHARE: f64 = 0.1;
/// The least time between two profiles while playing.
const MIN_INTERVAL: Duration = Duration::from_millis(500);

/// The time that the effects take, without the stage's or the editor's.
#[derive(Default)]
pub struct FrameStats {
    /// The CPU milliseconds of recent frames, oldest first.
    pub cpu: VecDeque<f64>,
    /// The GPU milliseconds of recent frames, oldest first. Empty on a device without timestamps.
    pub gpu: VecDeque<f64>,
    /// The cost of each emitter that had particles when it was last profiled.
    pub costs: Vec<EmitterCost>,
    /// Whether `costs` should be kept up to date.
    pub is_wanted: bool,
    pub(super) is_current: bool,
    pub(super) profiler: Option<Profiler>,
    /// For each frame whose timestamps have yet to arrive, whether to keep its time.
    in_flight: VecDeque<bool>,
    next: Option<Instant>,
}

impl FrameStats {
    /// How many frames are kept.
    pub const FRAMES: usize = 240;

    /// One emitter's entry in [`costs`](Self::costs).
    pub fn cost(&self, effect: &str, emitter: &str) -> Option<&EmitterCost> {
        self.costs.iter().find(|it| it.effect == effect && it.name == emitter)
    }

    /// The median of the last 30 frames of `times`.
    pub fn typical(times: &VecDeque<f64>) -> Option<f64> {
        let mut recent: Vec<_> = times.iter().rev().take(30).copied().collect();
        recent.sort_by(f64::total_cmp);
        recent.get(recent.len() / 2).copied()
    }

    /// Collects a view's times. `is_typical` is `None` if the view drew nothing in this frame, and
    /// otherwise says whether to keep the frame's times.
    pub(super) fn record(&mut self, view: &mut TierView, is_typical: Option<bool>) {
        let cpu = std::mem::take(&mut view.cpu_time).as_secs_f64() * 1e3;
        if is_typical == Some(true) {
            self.cpu.push_back(cpu);
        }
        if let Some(timer) = &mut view.timer {
            self.in_flight.extend(is_typical);
            for times in timer.finished() {
                if self.in_flight.pop_front() == Some(true) {
                    self.gpu.push_back(times.total_ms());
                }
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

    pub(super) fn schedule_next_profile(&mut self, started: Instant) {
        self.next = Some(Instant::now() + started.elapsed().div_f64(MAX_SHARE).max(MIN_INTERVAL));
        self.is_current = true;
    }
}

impl fmt::Debug for FrameStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FrameStats")
            .field("cpu", &self.cpu)
            .field("gpu", &self.gpu)
            .finish_non_exhaustive()
    }
}
