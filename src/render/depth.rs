//! The scene's depth in metres, at each resolution that a layer can have.

use std::sync::Arc;

use wgpu::{BindingResource, SamplerBindingType, ShaderStages};

use super::{
    RenderResources,
    filter::Filter,
    layers::{PLAIN_FLOAT, SCENE_FORMAT, begin},
    resources::{sampler_entry, texture_entry, written_entry},
};
use crate::gpu::shaders;

/// The whole resolution, a half and a quarter.
const LEVELS: u8 = 3;
/// The pixels along one side of a workgroup of `shaders/layers/pyramid.wgsl`.
const GROUP_SIDE: u32 = 32;

/// A texture of depths, and the view's group with that texture as its `scene`.
pub type Level = (wgpu::TextureView, wgpu::BindGroup);

/// A view of a depth buffer that a shader can read: one without the stencil.
pub fn depth_alone(depth: &wgpu::TextureView) -> wgpu::TextureView {
    let aspect = wgpu::TextureAspect::DepthOnly;
    match depth.texture().format().has_stencil_aspect() {
        true => depth
            .texture()
            .create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() }),
        false => depth.clone(),
    }
}

pub enum Measure {
    Kernel {
        pipeline: Arc<wgpu::ComputePipeline>,
        layout: wgpu::BindGroupLayout,
        nearest: wgpu::Sampler,
    },
    /// One for each level.
    Passes { whole: Filter, halve: Filter },
}

impl Measure {
    pub fn has_kernel(kit: &RenderResources) -> bool {
        kit.points.is_some()
    }

    pub fn new(kit: &RenderResources) -> Result<Self, String> {
        let many = kit.target.samples > 1;
        let reader =
            if many { shaders!("layers/depth_many") } else { shaders!("layers/depth_one") };
        let Some(compute) = kit.compute.as_ref().filter(|_| Self::has_kernel(kit)) else {
            let whole = [reader, shaders!("layers/measure")].concat();
            let halve = shaders!("layers/square", "layers/reduce").into();
            return Ok(Self::Passes {
                whole: Filter::new(kit, whole, &[(PLAIN_FLOAT, many)], SCENE_FORMAT, 1)?,
                halve: Filter::new(kit, halve, &[], SCENE_FORMAT, 1)?,
            });
        };
        let read = [
            texture_entry(0, ShaderStages::COMPUTE, PLAIN_FLOAT, many),
            sampler_entry(1, ShaderStages::COMPUTE, SamplerBindingType::NonFiltering),
        ];
        let written = (0..LEVELS).map(|level| written_entry(2 + u32::from(level), SCENE_FORMAT));
        let layout = kit.layout(read.into_iter().chain(written).collect());
        let text = [reader, shaders!("draw/view", "layers/square", "layers/pyramid")].concat();
        Ok(Self::Kernel {
            pipeline: compute.kernel(&text, "main", &[Some(&layout), Some(&kit.view)])?,
            layout,
            nearest: kit.device.create_sampler(&Default::default()),
        })
    }

    /// How many levels it fills when the resolution is halved up to this many times.
    pub fn levels(&self, reduction: u8) -> u8 {
        if matches!(self, Self::Kernel { .. }) { LEVELS } else { reduction + 1 }
    }

    /// `view` is the view's group without a scene.
    pub fn run(
        &self,
        kit: &RenderResources,
        encoder: &mut wgpu::CommandEncoder,
        depth: &wgpu::TextureView,
        view: &wgpu::BindGroup,
        levels: &[Level],
    ) {
        let alone = depth_alone(depth);
        match self {
            Self::Kernel { pipeline, layout, nearest } => {
                let read =
                    [BindingResource::TextureView(&alone), BindingResource::Sampler(nearest)];
                let written = levels.iter().map(|level| BindingResource::TextureView(&level.0));
                let size = depth.texture().size();
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &kit.bind(layout, read.into_iter().chain(written)), &[]);
                pass.set_bind_group(1, view, &[0]);
                pass.dispatch_workgroups(
                    size.width.div_ceil(GROUP_SIDE),
                    size.height.div_ceil(GROUP_SIDE),
                    1,
                );
            }
            Self::Passes { whole, halve } => {
                whole.run(kit, &mut begin(encoder, &[&levels[0].0], None, true), &[&alone], view);
                for [(_, larger), (smaller, _)] in levels.array_windows() {
                    halve.run(kit, &mut begin(encoder, &[smaller], None, true), &[], larger);
                }
            }
        }
    }
}
