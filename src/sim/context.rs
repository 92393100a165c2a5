//! What all effects share while they step: the back ends, budgets, and memory to reuse.

use std::ops::Range;

use super::{
    Signal,
    bounds::BoundsEstimator,
    column::Row,
    gpu::{Jobs, Recorder},
    inputs::Subject,
    probe::Probe,
    records::ResidentRecords,
    schedule::BirthBatch,
    step::DueBirths,
    uniforms::Evaluator,
};
use crate::cpu::{Child, Segment, Vm};

#[derive(Default)]
pub struct StepContext {
    pub vm: Vm,
    pub cpu_records: ResidentRecords,
    pub recorder: Recorder,
    /// Whether emitters on the GPU stay behind their clocks, because too much work is waiting.
    pub is_gpu_paused: bool,
    pub signals: Vec<Signal>,
    /// The bytes that particles may still take, under the memory limit.
    pub free_bytes: u64,
    /// The tier's `burst_cap`, or `u64::MAX` if the cap is lifted.
    pub burst_cap: u64,
    /// The births that count towards the cap since it was last enforced.
    pub capped_births: u64,
    pub evaluator: Evaluator,
    pub estimator: BoundsEstimator,
    pub probe: Probe,
    /// Lists that are taken, filled and given back, so that a step does not allocate.
    pub spare_work: Vec<CpuWork>,
    pub spare_jobs: Vec<Jobs>,
    pub rows: Vec<Row>,
    pub due_births: Vec<DueBirths>,
    pub subjects: Vec<Subject>,
    pub planes: Vec<u32>,
}

impl StepContext {
    /// A game that never takes its signals does not fill its memory with them.
    pub const MAX_SIGNALS: usize = 1 << 16;

    /// Whether the cap should be enforced before more is born, so that a flood of triggers takes
    /// bounded memory.
    pub fn is_far_over_cap(&self) -> bool {
        self.capped_births > self.burst_cap.saturating_add(1 << 16)
    }

    /// How many more particles of `bytes` each fit under the memory limit.
    pub fn affordable(&self, bytes: u64) -> u64 {
        self.free_bytes.checked_div(bytes).unwrap_or(u64::MAX)
    }

    /// Notes that a pool has gone from `before` bytes to `after`.
    pub fn account(&mut self, before: u64, after: u64) {
        self.free_bytes = self.free_bytes.saturating_add(before).saturating_sub(after);
    }

    pub fn take_work(&mut self) -> CpuWork {
        let mut work = self.spare_work.pop().unwrap_or_default();
        work.clear();
        work
    }

    pub fn take_jobs(&mut self) -> Jobs {
        let mut jobs = self.spare_jobs.pop().unwrap_or_default();
        jobs.clear();
        jobs
    }
}

/// The particles that one recipe is to run on.
#[derive(Default)]
pub struct CpuWork {
    /// Each has one record of uniforms.
    pub subjects: Vec<Subject>,
    pub segments: Vec<Segment>,
    pub batches: Vec<BirthBatch>,
    pub children: Vec<Child>,
    pub records: Vec<u32>,
}

impl CpuWork {
    pub fn clear(&mut self) {
        self.subjects.clear();
        self.segments.clear();
        self.batches.clear();
        self.children.clear();
    }

    /// Adds particles, unless there are none. `offset` is as [`Segment::offset`].
    #[inline(always)]
    pub fn push(&mut self, subject: Subject, particles: Range<u64>, offset: usize) {
        if !particles.is_empty() {
            self.subjects.push(subject);
            self.push_more(particles, offset);
        }
    }

    /// Adds further particles of the last subject.
    #[inline(always)]
    pub fn push_more(&mut self, particles: Range<u64>, offset: usize) {
        let record = self.subjects.len() - 1;
        let owner = self.subjects[record].row.0;
        self.segments.push(Segment { owner, record: record as u32, particles, offset });
    }
}
