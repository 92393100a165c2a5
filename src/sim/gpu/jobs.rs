//! The instances that one dispatch or draw covers, as `shaders/jobs.wgsl` reads them.

use std::ops::Range;

use super::{Recorder, Ring, heap::TILE};
use crate::{
    compiled::EntryPoint,
    frame::DispatchParams,
    ir::UniformProgram,
    sim::{
        context::StepContext,
        effect::EffectContext,
        inputs::{Moment, Subject},
        schedule::BirthBatch,
        uniforms::words_of,
    },
};

/// Consecutive particles of one ring, which get consecutive lanes.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Job {
    pub first_lane: u32,
    pub lanes: u32,
    /// The ring's first slot in its page, and its length.
    pub base: u32,
    pub len: u32,
    /// The first particle's position in the ring, and its index.
    pub start: u32,
    pub index: u32,
    /// If not 0, the word of the counters that holds the window in place of `start` and `index`.
    pub window: u32,
    /// The table row of the steady uniforms.
    pub steady: u32,
}

const JOB_WORDS: usize = size_of::<Job>() / 4;

impl Job {
    pub fn end(&self) -> u32 {
        self.first_lane + self.lanes
    }

    /// The same job over another of its ring's windows. It must be over the live window.
    pub fn over(self, window: Window) -> Self {
        Self { window: self.window + window as u32, ..self }
    }
}

/// The offset of a window in the header of a ring that `emit` fills. The live window is first.
#[derive(Clone, Copy)]
pub enum Window {
    Replaced = 3,
    Fresh = 6,
}

/// The jobs whose slots are in one page.
#[derive(Default)]
pub struct PageJobs {
    lanes: u32,
    pub jobs: Vec<Job>,
    pub subjects: Vec<Subject>,
    /// If the jobs are for children: the first and the end of their parents' lanes.
    pub parents: Vec<[u32; 2]>,
}

#[derive(Default)]
pub struct Jobs {
    pages: Vec<PageJobs>,
    /// The batches that the subjects refer to.
    pub batches: Vec<BirthBatch>,
}

impl Jobs {
    pub fn clear(&mut self) {
        for page in &mut self.pages {
            page.lanes = 0;
            page.jobs.clear();
            page.subjects.clear();
            page.parents.clear();
        }
        self.batches.clear();
    }

    /// Each page that has jobs, with its number.
    pub fn pages(&self) -> impl Iterator<Item = (usize, &PageJobs)> {
        self.pages.iter().enumerate().filter(|(_, page)| !page.jobs.is_empty())
    }

    /// Adds these particles of a ring, or the live window of a ring that only the GPU can count.
    #[inline(always)]
    pub fn add(&mut self, ring: &Ring, particles: Range<u64>, subject: Subject) {
        let mut left = ring.to_visit(particles);
        while let Some((page, job)) = ring.next_job(&mut left) {
            self.push(page, job, subject);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, page: usize, job: Job, subject: Subject) {
        if self.pages.len() <= page {
            self.add_pages(page + 1);
        }
        let page = &mut self.pages[page];
        let mut first_lane = page.lanes;
        if job.lanes >= TILE * 32 {
            // Each warp then works on one tile.
            first_lane += (job.base + job.start).wrapping_sub(first_lane) % TILE;
        }
        page.lanes = first_lane + job.lanes;
        page.jobs.push(Job { first_lane, ..job });
        page.subjects.push(subject);
    }

    #[cold]
    fn add_pages(&mut self, count: usize) {
        self.pages.resize_with(count, PageJobs::default);
    }

    /// Adds a job for the children of the parents in these lanes.
    pub fn push_children(&mut self, page: usize, job: Job, subject: Subject, parents: [u32; 2]) {
        self.push(page, job, subject);
        self.pages[page].parents.push(parents);
    }
}

impl Recorder {
    /// Writes jobs that have no uniforms to the table, and gives parameters for all of their lanes.
    pub fn write_plain_jobs(&mut self, jobs: &[Job], parents: &[[u32; 2]]) -> DispatchParams {
        self.write_job_heads(jobs, parents, JOB_WORDS + 4)
    }

    /// Writes each job, then its parents if there are any, at the start of `stride` words.
    fn write_job_heads(
        &mut self,
        jobs: &[Job],
        parents: &[[u32; 2]],
        stride: usize,
    ) -> DispatchParams {
        let table = self.table();
        let (row, start) = (table.next_row(), table.words.len());
        table.words.resize(start + jobs.len() * stride, 0);
        for (words, job) in table.words[start..].chunks_exact_mut(stride).zip(jobs) {
            words[..JOB_WORDS].copy_from_slice(bytemuck::cast_ref::<Job, [u32; JOB_WORDS]>(job));
        }
        for (words, parents) in table.words[start..].chunks_exact_mut(stride).zip(parents) {
            words[JOB_WORDS..][..2].copy_from_slice(parents);
        }
        DispatchParams {
            jobs: row,
            job_count: jobs.len() as u32,
            job_rows: stride as u32 / 4,
            lanes: jobs.last().map_or(0, Job::end),
            ..DispatchParams::default()
        }
    }
}

impl EffectContext<'_> {
    /// Writes a page's jobs to the table with the uniforms of an entry point, and gives parameters
    /// for all of their lanes.
    pub fn write_jobs(
        &mut self,
        (index, entry): (usize, EntryPoint),
        moment: Moment,
        page: &PageJobs,
        batches: &[BirthBatch],
    ) -> DispatchParams {
        let (inputs, StepContext { evaluator, recorder, .. }) = self.inputs(index, moment, batches);
        let codes = entry.codes(inputs.emitter);
        let head = JOB_WORDS + if inputs.emitter.payload().is_some() { 4 } else { 0 };
        let stride = head + words_of(&codes, UniformProgram::ticking).next_multiple_of(4);
        let params = recorder.write_job_heads(&page.jobs, &page.parents, stride);
        let (table, resident) = recorder.table_and_records();
        let start = params.jobs as usize * 4 - table.start;
        let ticking = &mut table.words[start + head..];
        evaluator.write(
            (&codes, UniformProgram::ticking),
            &inputs,
            &page.subjects,
            ticking,
            stride,
        );
        evaluator.find_steady(entry, &inputs, &page.subjects, resident, |nth, row, record| {
            let row = row.unwrap_or_else(|| {
                let row = table.next_row();
                table.words.extend_from_slice(record);
                row
            });
            table.words[start + nth * stride + std::mem::offset_of!(Job, steady) / 4] = row;
        });
        params
    }
}
