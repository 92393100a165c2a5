//! The instances that one dispatch covers, as `shaders/jobs.wgsl` reads them.

use std::ops::Range;

use super::{Ring, heap::TILE};

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Job {
    pub first: u32,
    pub lanes: u32,
    pub base: u32,
    pub len: u32,
    pub start: u32,
    pub index: u32,
    pub window: u32,
    pub record: u32,
    /// The lanes of the parents whose children these are.
    pub parents: [u32; 2],
    /// The instance's place in its effect's list. No shader reads it.
    pub owner: u32,
    pub unused: u32,
}

impl Job {
    pub fn end(&self) -> u32 {
        self.first + self.lanes
    }

    /// The same job, over another of its ring's windows. It must be over the live one.
    pub fn over(self, window: Window) -> Self {
        Self { window: self.window + window as u32, ..self }
    }
}

/// Where each window is in the header of a ring that `emit` fills.
#[derive(Clone, Copy)]
pub enum Window {
    Replaced = 3,
    Fresh = 6,
}

/// Jobs, by the page that their slots are in.
#[derive(Default)]
pub struct Jobs(Vec<Vec<Job>>);

impl Jobs {
    pub fn clear(&mut self) {
        self.0.iter_mut().for_each(Vec::clear);
    }

    pub fn pages(&self) -> impl Iterator<Item = (usize, &[Job])> {
        self.0.iter().map(Vec::as_slice).enumerate().filter(|(_, jobs)| !jobs.is_empty())
    }

    /// Adds these particles of a ring, or the live window of one that only the GPU can count.
    pub fn add(&mut self, ring: &Ring, particles: Range<u64>, record: u32, owner: usize) {
        for (page, job) in ring.jobs(particles) {
            self.push(page, Job { record, owner: owner as u32, ..job });
        }
    }

    pub fn push(&mut self, page: usize, job: Job) {
        if self.0.len() <= page {
            self.0.resize_with(page + 1, Vec::new);
        }
        let mut first = self.0[page].last().map_or(0, Job::end);
        if job.lanes >= TILE * 32 {
            // Each warp then works on one tile.
            first += (job.base + job.start).wrapping_sub(first) % TILE;
        }
        self.0[page].push(Job { first, ..job });
    }
}
