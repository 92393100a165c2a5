//! The rasterizer's bind group layouts.

use wgpu::{BindGroupLayoutEntry, BindingType, ShaderStages, TextureSampleType};

use super::super::{
    Target,
    layers::{LAYER_FORMAT, PLAIN_FLOAT, SCENE_FORMAT},
    resources::{hides_depth, layout, texture_entry, written_entry},
};
use crate::gpu::ComputeContext;

const COMPUTE: ShaderStages = ShaderStages::COMPUTE;
/// `Band` of `shaders/points/canvas.wgsl`, padded as a uniform is.
pub const BAND_BYTES: u64 = 16;

/// Each is as the file of its name in `shaders/points/`.
pub struct Layouts {
    pub canvas: wgpu::BindGroupLayout,
    pub spread: wgpu::BindGroupLayout,
    pub present: wgpu::BindGroupLayout,
    pub large: wgpu::BindGroupLayout,
}

impl Layouts {
    /// Gives `None` on a device that has less than WebGPU's defaults of what the rasterizer uses,
    /// or that cannot read the scene's depth.
    pub fn new(device: &wgpu::Device, target: Target) -> Option<Self> {
        let limits = device.limits();
        let suffices = limits.max_storage_buffers_per_shader_stage >= 8
            && limits.max_storage_textures_per_shader_stage >= 3
            && limits.max_compute_workgroup_storage_size >= 16384
            && !hides_depth(device, target);
        let band = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: wgpu::BufferSize::new(BAND_BYTES),
        };
        let canvas = [
            BindGroupLayoutEntry { binding: 0, visibility: COMPUTE, ty: band, count: None },
            ComputeContext::storage_entry(1, COMPUTE, false),
            ComputeContext::storage_entry(2, COMPUTE, false),
            ComputeContext::storage_entry(3, COMPUTE, false),
            written_entry(4, LAYER_FORMAT),
            written_entry(5, SCENE_FORMAT),
            texture_entry(6, COMPUTE, PLAIN_FLOAT, target.depth.is_some() && target.samples > 1),
        ];
        let developed = |stages, read_only| {
            [
                texture_entry(0, stages, PLAIN_FLOAT, false),
                texture_entry(1, stages, TextureSampleType::Uint, false),
                ComputeContext::storage_entry(2, stages - ShaderStages::FRAGMENT, read_only),
            ]
        };
        let spread = [&developed(COMPUTE, false)[..], &[written_entry(3, LAYER_FORMAT)]].concat();
        suffices.then(|| Self {
            canvas: layout(device, &canvas),
            spread: layout(device, &spread),
            present: layout(device, &developed(ShaderStages::VERTEX_FRAGMENT, true)),
            large: layout(device, &[ComputeContext::storage_entry(0, ShaderStages::VERTEX, true)]),
        })
    }
}
