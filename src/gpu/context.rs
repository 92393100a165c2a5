//! A device that can run kernels, with the layout that they all share.

use std::{
    pin::pin,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use super::{Cache, DispatchParams};

/// As in the shaders.
pub const GROUP_SIZE: u32 = 256;
const STORAGE_BUFFERS: u32 = 6;

pub struct ComputeContext {
    pub device: wgpu::Device,
    pub layout: wgpu::BindGroupLayout,
    /// Stands in for each storage buffer that a kernel does not use. Two writable bindings may
    /// not be one buffer.
    pub stand_ins: [wgpu::Buffer; 4],
    /// The most bytes of one binding.
    pub binding_bytes: u64,
    pub most_groups: u32,
    pub pipelines: Cache<(String, &'static str), wgpu::ComputePipeline>,
}

/// Runs `make`, and returns the device's complaint instead of letting it panic. A browser
/// complains later, on its console, and does not panic.
pub fn guarded<T>(device: &wgpu::Device, make: impl FnOnce() -> T) -> Result<T, String> {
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

/// A buffer that holds whole words. wgpu's own helper panics on a device that has been lost.
pub fn filled_buffer(
    device: &wgpu::Device,
    contents: &[u8],
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    let (label, size) = (Some("mizzle"), contents.len() as u64);
    let mapped_at_creation = size > 0;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation });
    if let Some(Ok(mut bytes)) = mapped_at_creation.then(|| buffer.get_mapped_range_mut(..)) {
        bytes.copy_from_slice(contents);
        drop(bytes);
        buffer.unmap();
    }
    buffer
}

impl ComputeContext {
    /// Why a device cannot run kernels, if it cannot.
    pub fn lack(device: &wgpu::Device) -> Option<&'static str> {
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
            Self::lack_for_drawing(device)
        }
    }

    /// What the limits do not tell. Only the adapter has these flags, so the device is tried.
    fn lack_for_drawing(device: &wgpu::Device) -> Option<&'static str> {
        let entries = &[Self::storage_entry(0, wgpu::ShaderStages::VERTEX_FRAGMENT, true)];
        let layout = wgpu::BindGroupLayoutDescriptor { label: None, entries };
        if guarded(device, || device.create_bind_group_layout(&layout)).is_err() {
            return Some("the device's vertex shaders cannot read storage buffers");
        }
        let indirect = || storage_buffer(device, wgpu::BufferUsages::INDIRECT, "mizzle trial", 0);
        guarded(device, indirect).is_err().then_some("the device has no indirect draws")
    }

    /// An error says what the device lacks.
    pub fn new(device: &wgpu::Device) -> Result<Self, &'static str> {
        let limits = device.limits();
        Self::lack(device).map_or(Ok(()), Err)?;
        let stage = wgpu::ShaderStages::COMPUTE;
        let storage =
            (1..=STORAGE_BUFFERS).map(|binding| Self::storage_entry(binding, stage, binding == 1));
        let entries: Vec<_> = storage.chain([DispatchParams::layout_entry(stage)]).collect();
        Ok(Self {
            device: device.clone(),
            layout: device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some("mizzle kernel"),
                entries: &entries,
            }),
            stand_ins: [(); 4]
                .map(|()| storage_buffer(device, wgpu::BufferUsages::empty(), "mizzle unused", 0)),
            // Some drivers address a binding with a signed 32-bit number of bytes.
            binding_bytes: limits
                .max_storage_buffer_binding_size
                .min(limits.max_buffer_size)
                .min(i32::MAX as u64),
            most_groups: limits.max_compute_workgroups_per_dimension,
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

    /// A zeroed storage buffer.
    pub fn buffer(&self, label: &str, words: u64) -> Result<wgpu::Buffer, String> {
        self.buffer_for(wgpu::BufferUsages::empty(), label, words)
    }

    /// One that has another `usage` too.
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
        guarded(&self.device, || storage_buffer(&self.device, usage, label, words))
    }

    /// A kernel that binds `more` groups after the shared one.
    pub fn pipeline(
        &self,
        text: &str,
        entry: &'static str,
        more: &[&wgpu::BindGroupLayout],
    ) -> Result<Arc<wgpu::ComputePipeline>, String> {
        let groups: Vec<_> = [&self.layout].iter().chain(more).map(|&group| Some(group)).collect();
        self.kernel(text, entry, &groups)
    }

    /// A kernel with groups of its own. The same text must always come with the same groups.
    /// Every kernel has to clear its own workgroup memory.
    pub fn kernel(
        &self,
        text: &str,
        entry: &'static str,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Result<Arc<wgpu::ComputePipeline>, String> {
        let device = &self.device;
        let build = || {
            let label = Some("mizzle kernel");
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
                // On some back ends one thread would do it all, which is slow to build and to run.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            })
        };
        self.pipelines.get((text.into(), entry), || guarded(device, build))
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
