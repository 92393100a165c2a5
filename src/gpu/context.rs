//! A device that can run kernels, with the layout that they all share.

use std::{
    pin::pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use super::Cache;
use crate::frame::DispatchParams;

/// The threads of a workgroup, as in `shaders/thread.wgsl`.
pub const GROUP_SIZE: u32 = 256;
/// The storage bindings of `shaders/sim/bindings.wgsl`.
const STORAGE_BUFFERS: u32 = 6;

pub struct ComputeContext {
    pub device: wgpu::Device,
    /// Group 0 of every simulation kernel.
    pub layout: wgpu::BindGroupLayout,
    /// Bound where a kernel does not use a storage buffer. There are four because WebGPU forbids
    /// one buffer in two writable bindings.
    pub placeholders: [wgpu::Buffer; 4],
    /// The size of the largest storage binding.
    pub binding_bytes: u64,
    /// The most workgroups along one dimension of a dispatch.
    pub max_workgroups: u32,
    /// Keyed by WGSL and entry point. A shared pipeline has the label of its first user.
    pub pipelines: Cache<(String, &'static str), wgpu::ComputePipeline>,
}

/// Runs `make` in wgpu error scopes, so that a device error is returned and does not panic. A
/// browser resolves scopes asynchronously, so there this always succeeds.
pub fn catch_errors<T>(device: &wgpu::Device, make: impl FnOnce() -> T) -> Result<T, String> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, OutOfMemory, Internal].map(|filter| device.push_error_scope(filter));
    let mut result = Ok(make());
    for scope in scopes.into_iter().rev() {
        if let Poll::Ready(Some(error)) =
            pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop()))
        {
            result = Err(error.to_string().split_whitespace().collect::<Vec<_>>().join(" "));
        }
    }
    result
}

/// Creates a buffer with `contents`, whose length is a multiple of 4. wgpu's `create_buffer_init`
/// would panic on a lost device.
pub fn filled_buffer(
    device: &wgpu::Device,
    label: &str,
    contents: &[u8],
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let (label, size) = (Some(label), contents.len() as u64);
    let mapped_at_creation = size > 0;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation });
    if mapped_at_creation && let Ok(mut bytes) = buffer.get_mapped_range_mut(..) {
        bytes.copy_from_slice(contents);
        drop(bytes);
        buffer.unmap();
    }
    buffer
}

impl ComputeContext {
    /// Why a device cannot run kernels, if it cannot.
    pub fn missing_capability(device: &wgpu::Device) -> Option<&'static str> {
        let limits = device.limits();
        let threads =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        if limits.max_compute_workgroups_per_dimension == 0 {
            Some("the device has no compute shaders")
        } else if limits.max_storage_buffers_per_shader_stage < STORAGE_BUFFERS {
            Some("the device has fewer than 6 storage buffers a stage")
        } else if threads < GROUP_SIZE {
            Some("the device has fewer than 256 threads a workgroup")
        } else {
            Self::missing_draw_capability(device)
        }
    }

    /// Checks what wgpu reports only as downlevel flags. Those belong to the adapter, which the host
    /// does not pass in, so this tries each feature on the device.
    fn missing_draw_capability(device: &wgpu::Device) -> Option<&'static str> {
        let entries = &[Self::storage_entry(0, wgpu::ShaderStages::VERTEX_FRAGMENT, true)];
        let layout =
            wgpu::BindGroupLayoutDescriptor { label: Some("mizzle capability test"), entries };
        if catch_errors(device, || device.create_bind_group_layout(&layout)).is_err() {
            return Some("the device's vertex shaders cannot read storage buffers");
        }
        let indirect =
            || storage_buffer(device, wgpu::BufferUsages::INDIRECT, "mizzle capability test", 0);
        catch_errors(device, indirect).is_err().then_some("the device has no indirect draws")
    }

    /// Fails with the device's [missing capability](Self::missing_capability).
    pub fn new(device: &wgpu::Device) -> Result<Self, &'static str> {
        let limits = device.limits();
        if let Some(missing) = Self::missing_capability(device) {
            return Err(missing);
        }
        let stage = wgpu::ShaderStages::COMPUTE;
        let storage =
            (1..=STORAGE_BUFFERS).map(|binding| Self::storage_entry(binding, stage, binding == 1));
        let entries: Vec<_> = storage.chain([DispatchParams::layout_entry(stage)]).collect();
        Ok(Self {
            device: device.clone(),
            layout: device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some("mizzle kernel buffers"),
                entries: &entries,
            }),
            placeholders: [(); 4].map(|()| {
                storage_buffer(device, wgpu::BufferUsages::empty(), "mizzle placeholder", 0)
            }),
            // Some drivers address a binding with a signed 32-bit number of bytes.
            binding_bytes: limits
                .max_storage_buffer_binding_size
                .min(limits.max_buffer_size)
                .min(i32::MAX as u64),
            max_workgroups: limits.max_compute_workgroups_per_dimension,
            pipelines: Cache::default(),
        })
    }

    pub fn storage_entry(
        binding: u32,
        visibility: wgpu::ShaderStages,
        read_only: bool,
    ) -> wgpu::BindGroupLayoutEntry {
        let ty = wgpu::BufferBindingType::Storage { read_only };
        let ty =
            wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }
    }

    /// Starts at least `threads` threads, in two dimensions if one does not hold them.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass, threads: u32) {
        let groups = threads.div_ceil(GROUP_SIZE);
        let rows = groups.div_ceil(self.max_workgroups).max(1);
        pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
    }

    /// Group 0 of a kernel. `storage` is the state, the counters, the data and the sums.
    pub fn bind(
        &self,
        label: &str,
        table: &wgpu::Buffer,
        storage: [&wgpu::Buffer; 4],
        scratch: &wgpu::Buffer,
    ) -> wgpu::BindGroup {
        let [state, counters, data, sums] = storage;
        let storage = [table, state, counters, scratch, data, sums];
        let entries: [_; 7] = std::array::from_fn(|binding| wgpu::BindGroupEntry {
            binding: binding as u32,
            resource: match binding {
                0 => DispatchParams::binding(table),
                _ => storage[binding - 1].as_entire_binding(),
            },
        });
        let descriptor = wgpu::BindGroupDescriptor {
            label: Some(label),
            layout: &self.layout,
            entries: &entries,
        };
        self.device.create_bind_group(&descriptor)
    }

    /// A zeroed storage buffer.
    pub fn buffer(&self, label: &str, words: u64) -> Result<wgpu::Buffer, String> {
        self.buffer_for(wgpu::BufferUsages::empty(), label, words)
    }

    /// A zeroed storage buffer that has another `usage` too.
    pub fn buffer_for(
        &self,
        usage: wgpu::BufferUsages,
        label: &str,
        words: u64,
    ) -> Result<wgpu::Buffer, String> {
        if words * 4 > self.binding_bytes {
            return Err(format!(
                "it needs a buffer of {} MiB, and the device binds at most {}",
                words >> 18,
                self.binding_bytes >> 20
            ));
        }
        catch_errors(&self.device, || storage_buffer(&self.device, usage, label, words))
    }

    /// A kernel whose bind groups are [`layout`](Self::layout) and then `more`.
    pub fn pipeline(
        &self,
        label: &str,
        text: &str,
        entry: &'static str,
        more: &[&wgpu::BindGroupLayout],
    ) -> Result<Arc<wgpu::ComputePipeline>, String> {
        let groups: Vec<_> = [&self.layout].iter().chain(more).map(|&group| Some(group)).collect();
        self.kernel(label, text, entry, &groups)
    }

    /// A kernel with any bind groups. The cache ignores `groups`, so they must follow from `text`.
    /// Every kernel has to clear its own workgroup memory.
    pub fn kernel(
        &self,
        label: &str,
        text: &str,
        entry: &'static str,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Result<Arc<wgpu::ComputePipeline>, String> {
        let device = &self.device;
        let build = || {
            let label = Some(label);
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: groups,
                immediate_size: 0,
            });
            let source = wgpu::ShaderSource::Wgsl(text.into());
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module: &device
                    .create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: Some(entry),
                // Some back ends clear it with a single thread, which is slow to compile and to run.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        self.pipelines.get((text.into(), entry), || catch_errors(device, build))
    }
}

impl DispatchParams {
    /// Binding 0 of every kernel's and draw's first group.
    pub fn layout_entry(visibility: wgpu::ShaderStages) -> wgpu::BindGroupLayoutEntry {
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: wgpu::BufferSize::new(Self::BYTES),
        };
        wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None }
    }

    /// The table as that binding. A dynamic offset picks one dispatch's parameters.
    pub fn binding(table: &wgpu::Buffer) -> wgpu::BindingResource<'_> {
        let size = wgpu::BufferSize::new(Self::BYTES);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: table, offset: 0, size })
    }
}

fn storage_buffer(
    device: &wgpu::Device,
    usage: wgpu::BufferUsages,
    label: &str,
    words: u64,
) -> wgpu::Buffer {
    use wgpu::BufferUsages as Usages;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: words.max(8) * 4,
        usage: usage | Usages::STORAGE | Usages::COPY_SRC | Usages::COPY_DST,
        mapped_at_creation: false,
    })
}
