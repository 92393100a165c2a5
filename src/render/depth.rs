//! The scene's depth in metres, at each resolution that a layer can have.

use std::sync::Arc;

use wgpu::{BindingResource, SamplerBindingType, ShaderStages};

use super::{
    RenderResources,
    fullscreen::FullscreenPass,
    layers::{SCENE_FORMAT, UNFILTERED_FLOAT, begin_render_pass},
    resources::{sampler_entry, storage_texture_entry, texture_entry},
};
use crate::gpu::link;

/// Full, half and quarter resolution.
const LEVELS: u8 = 3;
const LABEL: &str = "mizzle depth pyramid";
/// The width in pixels that one workgroup covers in `shaders/layers/depth_pyramid.wgsl`.
const GROUP_SIDE: u32 = 32;

/// A texture of depths, and the view's group with that texture as its `scene`.
pub type Level = (wgpu::TextureView, wgpu::BindGroup);

/// A view of a depth buffer without its stencil, as a shader binding requires.
pub fn depth_only_view(depth: &wgpu::TextureView) -> wgpu::TextureView {
    let aspect = wgpu::TextureAspect::DepthOnly;
    match depth.texture().format().has_stencil_aspect() {
        true => depth.texture().create_view(&wgpu::TextureViewDescriptor {
            label: Some("mizzle scene depth"),
            aspect,
            ..Default::default()
        }),
        false => depth.clone(),
    }
}

/// Converts the host's depth buffer to metres, and downsamples it.
pub enum DepthPyramid {
    /// One dispatch writes all levels.
    Kernel {
        pipeline: Arc<wgpu::ComputePipeline>,
        layout: wgpu::BindGroupLayout,
        nearest: wgpu::Sampler,
    },
    /// One render pass for each level.
    Passes { linearize: FullscreenPass, downsample: FullscreenPass },
}

impl DepthPyramid {
    /// The kernel needs the same storage textures as the compute rasterizer.
    pub fn has_kernel(resources: &RenderResources) -> bool {
        resources.points.is_some()
    }

    pub fn new(resources: &RenderResources) -> Result<Self, String> {
        let multisampled = resources.target.samples > 1;
        let depth_buffer = if multisampled {
            "layers/depth_buffer/multisampled"
        } else {
            "layers/depth_buffer/single"
        };
        let (Some(compute), true) = (&resources.compute, Self::has_kernel(resources)) else {
            let linearize = link("", &["layers/linearize_depth", depth_buffer]);
            let downsample = link("", &["layers/downsample_depth"]);
            return Ok(Self::Passes {
                linearize: FullscreenPass::new(
                    resources,
                    "mizzle linearize depth",
                    linearize,
                    &[(UNFILTERED_FLOAT, multisampled)],
                    SCENE_FORMAT,
                    1,
                )?,
                downsample: FullscreenPass::new(
                    resources,
                    "mizzle downsample depth",
                    downsample,
                    &[],
                    SCENE_FORMAT,
                    1,
                )?,
            });
        };
        let read = [
            texture_entry(0, ShaderStages::COMPUTE, UNFILTERED_FLOAT, multisampled),
            sampler_entry(1, ShaderStages::COMPUTE, SamplerBindingType::NonFiltering),
        ];
        let written =
            (0..LEVELS).map(|level| storage_texture_entry(2 + u32::from(level), SCENE_FORMAT));
        let layout = resources.layout(LABEL, read.into_iter().chain(written).collect());
        let text = link("", &["layers/depth_pyramid", depth_buffer]);
        Ok(Self::Kernel {
            pipeline: compute.kernel(
                LABEL,
                &text,
                "main",
                &[Some(&layout), Some(&resources.view)],
            )?,
            layout,
            nearest: resources.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some(LABEL),
                ..Default::default()
            }),
        })
    }

    /// How many levels `run` needs, if layers halve the resolution at most `reduction` times.
    pub fn levels(&self, reduction: u8) -> u8 {
        if matches!(self, Self::Kernel { .. }) { LEVELS } else { reduction + 1 }
    }

    /// Fills `levels` from `depth`. `view` is the view's bind group, with no level bound in it.
    pub fn run(
        &self,
        resources: &RenderResources,
        encoder: &mut wgpu::CommandEncoder,
        depth: &wgpu::TextureView,
        view: &wgpu::BindGroup,
        levels: &[Level],
    ) {
        let depth_only = depth_only_view(depth);
        match self {
            Self::Kernel { pipeline, layout, nearest } => {
                let read =
                    [BindingResource::TextureView(&depth_only), BindingResource::Sampler(nearest)];
                let written = levels.iter().map(|level| BindingResource::TextureView(&level.0));
                let size = depth.texture().size();
                let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
                    label: Some(LABEL),
                    timestamp_writes: None,
                });
                pass.set_pipeline(pipeline);
                pass.set_bind_group(
                    0,
                    &resources.bind(LABEL, layout, read.into_iter().chain(written)),
                    &[],
                );
                pass.set_bind_group(1, view, &[0]);
                pass.dispatch_workgroups(
                    size.width.div_ceil(GROUP_SIDE),
                    size.height.div_ceil(GROUP_SIDE),
                    1,
                );
            }
            Self::Passes { linearize, downsample } => {
                linearize.run(
                    resources,
                    &mut begin_render_pass(encoder, LABEL, &[&levels[0].0], None, true),
                    &[&depth_only],
                    view,
                );
                for [(_, larger), (smaller, _)] in levels.array_windows() {
                    downsample.run(
                        resources,
                        &mut begin_render_pass(encoder, LABEL, &[smaller], None, true),
                        &[],
                        larger,
                    );
                }
            }
        }
    }
}
