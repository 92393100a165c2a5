//! Sorting particles by depth on the GPU.
//!
//! It is a merge sort, whose number of dispatches grows with the count: one up to 1,280 pairs,
//! three for 4,000 and eleven for a million. A portable radix sort takes twelve at any size.

#[cfg(all(test, feature = "stage"))]
mod tests;

use wgpu::BufferUsages;

/// The pairs that one workgroup writes, as in the shader.
const TILE: u32 = 256 * 5;
const PAIR_BYTES: u64 = 8;
/// Keeps the shader's index arithmetic within 32 bits.
const MAX_PAIRS: u64 = 1 << 29;

/// The buffers for one list of pairs.
#[derive(Debug)]
pub struct SortBuffers {
    pairs: wgpu::Buffer,
    scratch: wgpu::Buffer,
    capacity: u32,
}

impl SortBuffers {
    /// Allocates `capacity` pairs, or as many as the device can sort if that is fewer:
    /// 16,777,216 under WebGPU's default limits.
    pub fn new(device: &wgpu::Device, capacity: u32) -> Self {
        let limits = device.limits();
        let bindable = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        let dispatchable = u64::from(limits.max_compute_workgroups_per_dimension) * u64::from(TILE);
        let capacity =
            capacity.min((bindable / PAIR_BYTES).min(dispatchable).min(MAX_PAIRS) as u32);
        let buffer = |label, usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some(label),
                // An empty buffer cannot be bound.
                size: u64::from(capacity.max(1)) * PAIR_BYTES,
                usage: BufferUsages::STORAGE | usage,
                mapped_at_creation: false,
            })
        };
        Self {
            pairs: buffer("mizzle sort pairs", BufferUsages::COPY_SRC | BufferUsages::COPY_DST),
            scratch: buffer("mizzle sort scratch", BufferUsages::empty()),
            capacity,
        }
    }

    /// How many pairs fit.
    pub fn capacity(&self) -> u32 {
        self.capacity
    }

    /// The GPU memory of both buffers.
    pub fn bytes(&self) -> u64 {
        self.pairs.size() + self.scratch.size()
    }

    /// A storage buffer of `vec2<u32>`, each a key and a value. It can be copied to and from.
    pub fn pairs(&self) -> &wgpu::Buffer {
        &self.pairs
    }
}

/// The sort's pipelines, which any number of [`SortBuffers`] can share.
#[derive(Debug)]
pub struct Sorter {
    layout: wgpu::BindGroupLayout,
    sort_tiles: wgpu::ComputePipeline,
    merge_runs: wgpu::ComputePipeline,
    /// 0, 1, 2 and so on, `stride` bytes apart. A dynamic offset picks a dispatch's number.
    /// `Queue::write_buffer` could not: its last write would apply to every dispatch in the submit.
    numbers: wgpu::Buffer,
    stride: u32,
}

impl Sorter {
    /// Builds the pipelines, on a device that has compute shaders.
    pub fn new(device: &wgpu::Device) -> Self {
        let entry = |binding, ty, has_dynamic_offset| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None },
            count: None,
        };
        let storage = wgpu::BufferBindingType::Storage { read_only: false };
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("mizzle sort"),
            entries: &[
                entry(0, storage, false),
                entry(1, storage, false),
                entry(2, wgpu::BufferBindingType::Uniform, true),
            ],
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: Some("mizzle sort"),
            bind_group_layouts: &[Some(&layout)],
            immediate_size: 0,
        });
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("mizzle sort"),
            source: wgpu::ShaderSource::Wgsl(super::link("", &["sort/merge_sort"]).into()),
        });
        let pipeline = |entry_point| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&format!("mizzle {entry_point}")),
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some(entry_point),
                // Some back ends clear it with a single thread, and no result depends on it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        let stride = device.limits().min_uniform_buffer_offset_alignment;
        let words = stride / 4;
        let numbers: Vec<u32> = (0..u32::BITS * words).map(|word| word / words).collect();
        Self {
            sort_tiles: pipeline("sort_tiles"),
            merge_runs: pipeline("merge_runs"),
            numbers: super::filled_buffer(
                device,
                "mizzle sort merge numbers",
                bytemuck::cast_slice(&numbers),
                BufferUsages::UNIFORM,
            ),
            layout,
            stride,
        }
    }

    /// Puts the first `count` pairs of `buffers` in ascending order of key. Equal keys keep their
    /// order, and later pairs are untouched. A count past the capacity means all of them.
    ///
    /// It replaces the pass's pipeline and its bind group 0.
    pub fn sort(
        &self,
        device: &wgpu::Device,
        pass: &mut wgpu::ComputePass<'_>,
        buffers: &SortBuffers,
        count: u32,
    ) {
        let count = count.min(buffers.capacity);
        if count < 2 {
            return;
        }
        let tiles = count.div_ceil(TILE);
        let merges = tiles.next_power_of_two().ilog2();
        let to_scratch = self.bind(device, &buffers.pairs, &buffers.scratch, count);
        pass.set_pipeline(&self.sort_tiles);
        pass.set_bind_group(0, &to_scratch, &[merges * self.stride]);
        pass.dispatch_workgroups(tiles, 1, 1);
        if merges == 0 {
            return;
        }
        let to_pairs = self.bind(device, &buffers.scratch, &buffers.pairs, count);
        pass.set_pipeline(&self.merge_runs);
        for done in 0..merges {
            let direction = if (merges - done) % 2 == 1 { &to_pairs } else { &to_scratch };
            pass.set_bind_group(0, direction, &[done * self.stride]);
            pass.dispatch_workgroups(tiles, 1, 1);
        }
    }

    /// The shader learns the count from the length of its bindings.
    fn bind(
        &self,
        device: &wgpu::Device,
        source: &wgpu::Buffer,
        destination: &wgpu::Buffer,
        count: u32,
    ) -> wgpu::BindGroup {
        let entry = |binding, buffer, bytes| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: 0,
                size: wgpu::BufferSize::new(bytes),
            }),
        };
        let bytes = u64::from(count) * PAIR_BYTES;
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("mizzle sort"),
            layout: &self.layout,
            entries: &[
                entry(0, source, bytes),
                entry(1, destination, bytes),
                entry(2, &self.numbers, 16),
            ],
        })
    }
}
