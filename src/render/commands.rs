//! Encoding a batch of the simulation's commands.

use std::{fmt::Write, sync::Arc};

use super::{buffers::BufferStore, pipelines::EmitterPipelines};
use crate::{
    compiled::EmitterRef,
    frame::{Batch, Buffer, Buffers, Command, Feedback, Readback},
    gpu::{ComputeContext, filled_buffer},
};

/// Writes a profiler's timestamp between two passes.
pub type TimestampWriter = Arc<dyn Fn(&mut wgpu::CommandEncoder) + Send + Sync>;

#[derive(Default)]
pub struct BatchEncoder {
    pub buffers: BufferStore,
    pub timestamp: Option<TimestampWriter>,
    /// The current batch's bind groups, by the ids of their buffers.
    groups: Vec<([Option<u64>; 4], wgpu::BindGroup)>,
    /// The name of the current debug group.
    label: String,
}

impl BatchEncoder {
    /// `table` holds the batch's table, and `scratch_words` is at least what it needs. An emitter whose buffers cannot be allocated is left out, and
    /// reported through `feedback`.
    pub fn encode(
        &mut self,
        compute: &ComputeContext,
        encoder: &mut wgpu::CommandEncoder,
        (batch, table): (&Batch, &wgpu::Buffer),
        scratch_words: u64,
        feedback: &Feedback,
    ) {
        let scratch = self.buffers.scratch(compute, scratch_words);
        let mut pass = None;
        for command in &batch.commands {
            let Command::Dispatch { emitter, kernel, buffers, params, threads } = command else {
                pass = None;
                self.transfer(compute, encoder, (command, &batch.uploads), scratch.as_ref().ok());
                continue;
            };
            let kernels = EmitterPipelines::of(emitter).and_then(|it| it.kernels.as_ref());
            let Some(pipeline) = kernels.and_then(|kernels| kernels.get(*kernel)) else { continue };
            let group = match scratch
                .clone()
                .and_then(|it| self.bind(compute, emitter, buffers, [table, &it]))
            {
                Ok(group) => group,
                Err(cause) => {
                    feedback.lock().faults.push((emitter.clone(), cause));
                    continue;
                }
            };
            let pass = pass.get_or_insert_with(|| {
                let descriptor = wgpu::ComputePassDescriptor {
                    label: Some("mizzle step"),
                    timestamp_writes: None,
                };
                encoder.begin_compute_pass(&descriptor).forget_lifetime()
            });
            self.label.clear();
            write!(self.label, "{} {kernel:?}", emitter.label()).ok();
            pass.push_debug_group(&self.label);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &self.groups[group].1, &[*params]);
            compute.dispatch(pass, *threads);
            pass.pop_debug_group();
        }
        self.groups.clear();
    }

    /// Gives the position in `groups` of the bind group for these buffers.
    fn bind(
        &mut self,
        compute: &ComputeContext,
        emitter: &EmitterRef,
        buffers: &Buffers,
        [table, scratch]: [&wgpu::Buffer; 2],
    ) -> Result<usize, String> {
        let ids = buffers.each().map(|buffer| buffer.map(Buffer::id));
        if let Some(known) = self.groups.iter().rposition(|known| known.0 == ids) {
            return Ok(known);
        }
        let storage = self.buffers.get_all(compute, buffers)?;
        self.groups.push((ids, compute.bind(emitter.label(), table, storage.each_ref(), scratch)));
        Ok(self.groups.len() - 1)
    }

    /// Encodes a command that is no dispatch. One whose buffer could not be allocated is left out:
    /// the next dispatch that needs the buffer reports that.
    fn transfer(
        &mut self,
        compute: &ComputeContext,
        encoder: &mut wgpu::CommandEncoder,
        (command, uploads): (&Command, &[u32]),
        scratch: Option<&wgpu::Buffer>,
    ) -> Option<()> {
        let mut get = |buffer: Option<&Buffer>| match buffer {
            Some(buffer) => self.buffers.get(compute, buffer).ok(),
            None => scratch.cloned(),
        };
        match command {
            Command::Dispatch { .. } => {}
            Command::Timestamp => self.timestamp.as_ref()?(encoder),
            Command::Clear(buffer) => encoder.clear_buffer(&get(Some(buffer))?, 0, None),
            Command::Copy { from, to, offset, bytes } => encoder.copy_buffer_to_buffer(
                &get(from.as_ref())?,
                0,
                &get(Some(to))?,
                *offset,
                *bytes,
            ),
            // A write to the queue would also reach the shaders that come before this command.
            Command::Write { words, to, offset } => {
                let bytes = bytemuck::cast_slice(&uploads[words.clone()]);
                let staging = filled_buffer(
                    &compute.device,
                    "mizzle upload",
                    bytes,
                    wgpu::BufferUsages::COPY_SRC,
                );
                encoder.copy_buffer_to_buffer(
                    &staging,
                    0,
                    &get(Some(to))?,
                    *offset,
                    staging.size(),
                );
            }
            Command::Read { from, bytes, into } => {
                let Some(source) = get(from.as_ref()) else { return into.set(Vec::new()).ok() };
                read_back(&compute.device, encoder, (&source, *bytes), into.clone());
                if from.is_some() {
                    encoder.clear_buffer(&source, 0, Some(*bytes));
                }
            }
        }
        Some(())
    }
}

/// Has the first `bytes` of a buffer delivered to `into` once the encoder has run.
fn read_back(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    (source, bytes): (&wgpu::Buffer, u64),
    into: Readback,
) {
    let staging = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("mizzle readback"),
        size: bytes,
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    encoder.copy_buffer_to_buffer(source, 0, &staging, 0, bytes);
    encoder.map_buffer_on_submit(&staging.clone(), wgpu::MapMode::Read, .., move |mapped| {
        let bytes = mapped.ok().and_then(|()| staging.get_mapped_range(..).ok());
        into.get_or_init(|| bytes.map(|it| bytemuck::pod_collect_to_vec(&it)).unwrap_or_default());
    });
}
