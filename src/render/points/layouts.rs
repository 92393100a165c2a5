//! The rasterizer's bind group layouts.

use wgpu::{BindGroupLayoutEntry, BindingType, ShaderStages, TextureSampleType};

use super::super::{
    Target,
    layers::{LAYER_FORMAT, SCENE_FORMAT, UNFILTERED_FLOAT},
    resources::{has_unreadable_depth, layout, storage_texture_entry, texture_entry},
};
use crate::gpu::ComputeContext;

const COMPUTE: ShaderStages = ShaderStages::COMPUTE;
/// `Band` of `shaders/points/framebuffer.wgsl`, padded as a uniform is.
pub const BAND_BYTES: u64 = 16;

/// Each layout matches the file of its name in `shaders/points/`.
pub struct Layouts {
    pub framebuffer: wgpu::BindGroupLayout,
    pub blur: wgpu::BindGroupLayout,
    pub composite: wgpu::BindGroupLayout,
    pub large_quads: wgpu::BindGroupLayout,
}

impl Layouts {
    /// Gives `None` if shaders cannot read the target's depth, or if the device's limits are too
    /// low. WebGPU's default limits are enough.
    pub fn new(device: &wgpu::Device, target: Target) -> Option<Self> {
        let limits = device.limits();
        let suffices = limits.max_storage_buffers_per_shader_stage >= 8
            && limits.max_storage_textures_per_shader_stage >= 3
            && limits.max_compute_workgroup_storage_size >= 16384
            && !has_unreadable_depth(device, target);
        let band = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: wgpu::BufferSize::new(BAND_BYTES),
        };
        let framebuffer = [
            BindGroupLayoutEntry { binding: 0, visibility: COMPUTE, ty: band, count: None },
            ComputeContext::storage_entry(1, COMPUTE, false),
            ComputeContext::storage_entry(2, COMPUTE, false),
            ComputeContext::storage_entry(3, COMPUTE, false),
            storage_texture_entry(4, LAYER_FORMAT),
            storage_texture_entry(5, SCENE_FORMAT),
            texture_entry(
                6,
                COMPUTE,
                UNFILTERED_FLOAT,
                target.depth.is_some() && target.samples > 1,
            ),
        ];
        let resolved = |stages, read_only| {
            [
                texture_entry(0, stages, UNFILTERED_FLOAT, false),
                texture_entry(1, stages, TextureSampleType::Uint, false),
                ComputeContext::storage_entry(2, stages - ShaderStages::FRAGMENT, read_only),
            ]
        };
        let blur =
            [&resolved(COMPUTE, false)[..], &[storage_texture_entry(3, LAYER_FORMAT)]].concat();
        suffices.then(|| Self {
            framebuffer: layout(device, "mizzle point framebuffer", &framebuffer),
            blur: layout(device, "mizzle point blur", &blur),
            composite: layout(
                device,
                "mizzle point composite",
                &resolved(ShaderStages::VERTEX_FRAGMENT, true),
            ),
            large_quads: layout(
                device,
                "mizzle large quads",
                &[ComputeContext::storage_entry(0, ShaderStages::VERTEX, true)],
            ),
        })
    }
}
