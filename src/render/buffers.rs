//! The device's buffers behind the simulation's [`Buffer`] handles.

use rustc_hash::FxHashMap;

use crate::{
    frame::{Buffer, Buffers, WeakBuffer},
    gpu::ComputeContext,
};

#[derive(Default)]
pub struct BufferStore {
    /// By [`Buffer::id`]. A failed allocation is remembered, since a second try would be empty
    /// where the simulation expects particles.
    buffers: FxHashMap<u64, (WeakBuffer, Result<wgpu::Buffer, String>)>,
    scratch: Option<wgpu::Buffer>,
}

impl BufferStore {
    /// The buffer behind a handle. It is allocated on first use.
    pub fn get(
        &mut self,
        compute: &ComputeContext,
        buffer: &Buffer,
    ) -> Result<wgpu::Buffer, String> {
        let allocate = || (buffer.downgrade(), compute.buffer(buffer.label(), buffer.words()));
        self.buffers.entry(buffer.id()).or_insert_with(allocate).1.clone()
    }

    /// The state, counters, data and sums of a kernel or draw, with a placeholder for each that it
    /// does not use.
    pub fn get_all(
        &mut self,
        compute: &ComputeContext,
        buffers: &Buffers,
    ) -> Result<[wgpu::Buffer; 4], String> {
        let mut all = compute.placeholders.clone();
        for (found, buffer) in all.iter_mut().zip(buffers.each()) {
            if let Some(buffer) = buffer {
                *found = self.get(compute, buffer)?;
            }
        }
        Ok(all)
    }

    /// The scratch buffer, with at least `words`. What it held is lost if it has to grow.
    pub fn scratch(
        &mut self,
        compute: &ComputeContext,
        words: u64,
    ) -> Result<wgpu::Buffer, String> {
        let scratch = match self.scratch.take().filter(|scratch| scratch.size() >= words * 4) {
            Some(scratch) => scratch,
            None => {
                let ample = (words + words / 4).min(compute.binding_bytes / 4).max(words);
                compute.buffer("mizzle scratch", ample)?
            }
        };
        Ok(self.scratch.insert(scratch).clone())
    }

    pub fn scratch_bytes(&self) -> u64 {
        self.scratch.as_ref().map_or(0, wgpu::Buffer::size)
    }

    pub fn release_scratch(&mut self) {
        self.scratch = None;
    }

    /// Frees the buffers whose handles are all gone.
    pub fn collect_garbage(&mut self) {
        self.buffers.retain(|_, (handle, _)| handle.is_in_use());
    }
}
