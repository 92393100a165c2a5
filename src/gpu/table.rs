//! The one buffer that tells a frame's shaders what to do: calls, jobs and instances' uniforms.

use super::{Job, filled_buffer};

/// The head of `DispatchParams` in `shaders/params.wgsl`.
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
    pub padding: u32,
}

impl DispatchParams {
    const BYTES: u64 = size_of::<Self>() as u64 + 512 * 16;

    pub fn layout_entry(visibility: wgpu::ShaderStages) -> wgpu::BindGroupLayoutEntry {
        let min_binding_size = wgpu::BufferSize::new(Self::BYTES);
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size,
        };
        wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None }
    }

    pub fn entry(table: &wgpu::Buffer) -> wgpu::BindGroupEntry<'_> {
        let binding = wgpu::BufferBinding {
            buffer: table,
            offset: 0,
            size: wgpu::BufferSize::new(Self::BYTES),
        };
        wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(binding) }
    }
}

/// Shaders address it in rows of four words.
pub struct Table {
    words: Vec<u32>,
    call_alignment: usize,
}

impl Table {
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            words: Vec::new(),
            call_alignment: device.limits().min_uniform_buffer_offset_alignment as usize / 4,
        }
    }

    pub fn bytes(&self) -> usize {
        self.words.len() * 4
    }

    pub fn clear(&mut self) {
        self.words.clear();
    }

    fn align(&mut self, words: usize) -> usize {
        self.words.resize(self.words.len().next_multiple_of(words), 0);
        self.words.len()
    }

    /// Lets `write` append words, and gives the row that they start in.
    pub fn record(&mut self, write: impl FnOnce(&mut Vec<u32>)) -> u32 {
        let row = self.align(4) / 4;
        write(&mut self.words);
        row as u32
    }

    /// Adds the jobs, and gives a call for all of their lanes.
    pub fn jobs(&mut self, jobs: &[Job]) -> DispatchParams {
        DispatchParams {
            jobs: self.record(|words| words.extend(bytemuck::cast_slice(jobs))),
            job_count: jobs.len() as u32,
            lanes: jobs.last().map_or(0, Job::end),
            ..DispatchParams::default()
        }
    }

    /// Gives the call's dynamic offset.
    pub fn call(&mut self, call: DispatchParams, tunables: &[u32]) -> u32 {
        let offset = self.align(self.call_alignment) * 4;
        self.words.extend(bytemuck::cast_slice(&[call]).iter().chain(tunables));
        offset as u32
    }

    /// Empties it into a buffer of its own: a write to the queue would also reach the work that
    /// has been recorded and not yet submitted.
    pub fn upload(&mut self, device: &wgpu::Device, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let end = self.align(4);
        self.words.resize(end + DispatchParams::BYTES as usize / 4, 0);
        let buffer = filled_buffer(
            device,
            "mizzle table",
            bytemuck::cast_slice(&self.words),
            usage | wgpu::BufferUsages::UNIFORM,
        );
        self.words.clear();
        buffer
    }
}
