//! What all effects share while they step: tools, buffers to reuse, and allowances.

use super::Signal;
use crate::{
    cpu::Vm,
    gpu::{Jobs, Recorder},
};

#[derive(Default)]
pub struct Workshop {
    pub vm: Vm,
    pub recorder: Option<Recorder>,
    pub signals: Vec<Signal>,
    /// The bytes that particles may still take.
    pub room: u64,
    /// The most particles that the burst cap lets one emitter keep.
    pub burst_cap: u64,
    /// The births that count towards the cap since it was last enforced.
    pub capped_births: u64,
    pub numbers: Vec<f64>,
    pub words: Vec<u32>,
    pub planes: Vec<u32>,
    pub indices: Vec<usize>,
    pub jobs: Vec<Jobs>,
    pub surveyor: super::reach::Surveyor,
    pub probe: super::probe::Probe,
}

impl Workshop {
    /// A game that never takes its signals does not fill its memory with them.
    pub const MAX_SIGNALS: usize = 1 << 16;

    /// Whether the cap should be enforced before more is born, so that a flood of triggers takes
    /// bounded memory.
    pub fn is_crowded(&self) -> bool {
        self.capped_births > self.burst_cap.saturating_add(1 << 16)
    }

    /// The most particles of `bytes` each that one who `has` some can afford.
    pub fn affordable(&self, has: u64, bytes: u64) -> u64 {
        has.saturating_add(self.room.checked_div(bytes).unwrap_or(u64::MAX))
    }

    pub fn take_jobs(&mut self) -> Jobs {
        let mut jobs = self.jobs.pop().unwrap_or_default();
        jobs.clear();
        jobs
    }
}
