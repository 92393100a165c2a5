//! The table: the one buffer that tells shaders what to do.
//!
//! Its first part holds the *resident* records: uniforms that stay the same from frame to frame, and
//! are uploaded once. The rest is written anew for each batch, with parameters, jobs and the other
//! uniforms. Shaders address all of it in rows of four words.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// `DispatchParams` of `shaders/params.wgsl`, which describes each field, without its tunables.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct DispatchParams {
    pub jobs: u32,
    pub job_count: u32,
    pub lanes: u32,
    pub scratch: u32,
    pub parent_planes: u32,
    pub parent_lanes: u32,
    pub columns: u32,
    pub empties: u32,
    pub counter: u32,
    pub row_words: u32,
    pub first_lane: u32,
    pub elements: u32,
    pub first_sorted: u32,
    pub earlier_elements: u32,
    pub soft: f32,
    pub job_rows: u32,
}

impl DispatchParams {
    /// The size of its binding, with the most tunables.
    pub const BYTES: u64 = size_of::<Self>() as u64 + 512 * 16;
}

/// A stretch of the table that is being written.
#[derive(Default)]
pub struct Table {
    /// The words of the buffer that come before this stretch: a multiple of four.
    pub start: usize,
    pub words: Vec<u32>,
}

impl Table {
    pub fn bytes(&self) -> usize {
        self.words.len() * 4
    }

    /// The word of the buffer at which a stretch after this one can start.
    pub fn end(&self) -> usize {
        (self.start + self.words.len()).next_multiple_of(4)
    }

    /// Pads to a multiple of `words`, and gives the position in the buffer.
    fn align(&mut self, words: usize) -> usize {
        let position = (self.start + self.words.len()).next_multiple_of(words);
        self.words.resize(position - self.start, 0);
        position
    }

    /// Pads to the start of a row, and gives that row's number.
    pub fn next_row(&mut self) -> u32 {
        (self.align(4) / 4) as u32
    }

    /// Adds parameters at a multiple of `alignment` bytes, and gives their dynamic offset.
    pub fn push_params<'a>(
        &mut self,
        params: DispatchParams,
        tunables: impl IntoIterator<Item = &'a [u32]>,
        alignment: u32,
    ) -> u32 {
        let offset = self.align(alignment as usize / 4) * 4;
        self.words.extend_from_slice(bytemuck::cast_slice(&[params]));
        for tunables in tunables {
            self.words.extend_from_slice(tunables);
        }
        offset as u32
    }
}

/// The resident records, for the renderer to upload. Words are only ever appended, so a buffer
/// that holds some of them needs only the rest, and a batch is never affected by a later one.
#[derive(Default)]
pub struct SharedRecords(Mutex<Vec<u32>>);

impl SharedRecords {
    pub fn words(&self) -> MutexGuard<'_, Vec<u32>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
