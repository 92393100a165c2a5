//! The pipelines, textures and settings of one draw on one device.

use std::{ops::Range, sync::Arc};

use wgpu::{BindingResource, BlendState};

use super::{
    RenderResources, Shader,
    assets::{Image, Mesh},
    depth::DepthPyramid,
    layers::{Composite, LAYER_FORMAT},
    points::Rasterizer,
    resources::{BATCH, RenderState, sampler_entry, texture_entry},
};
use crate::{
    gpu::{ComputeContext, Sorter, catch_errors},
    ir::{Backend, Blend, Draw, Emitter, PipelineKey},
};

pub struct Material {
    /// Names the draw in GPU captures, as in "rain/drops draw 1".
    pub label: String,
    pub key: PipelineKey,
    pub order: f64,
    /// The `soft` distance, in metres.
    pub soft: f32,
    /// The elements of one particle: the points of its trail, or else 1.
    pub points: u32,
    pub tunables: Vec<u32>,
    pub textures: wgpu::BindGroup,
    pub images: Vec<Arc<Image>>,
    /// Whether it binds the host's lighting.
    pub binds_host_lighting: bool,
    pipeline: Arc<wgpu::RenderPipeline>,
    motion: Option<Arc<wgpu::RenderPipeline>>,
    mesh: Option<Arc<Mesh>>,
    /// For GPU particles under `blend = over`: the kernel that writes sort keys, and the sort.
    pub sorting: Option<(Arc<wgpu::ComputePipeline>, Arc<Sorter>)>,
    /// Replaces `pipeline`, except when the host draws inside its own pass.
    pub rasterizer: Option<Rasterizer>,
    pub depth_pyramid: Option<DepthPyramid>,
    pub composite: Option<Composite>,
}

impl Material {
    /// `blend` replaces the blend state of a draw that goes straight to the target.
    pub fn new(
        resources: &RenderResources,
        label: String,
        emitter: &Emitter,
        draw: &Draw,
        blend: Option<BlendState>,
    ) -> Result<Self, String> {
        let key = draw.key;
        let images = draw.textures.iter().map(|(texture, _)| Image::of(resources, &label, texture));
        let images = images.collect::<Result<Vec<_>, _>>()?;
        let (textures_layout, textures) =
            catch_errors(&resources.device, || bind_textures(resources, &label, draw, &images))?;
        let host = if key.lit { resources.host.as_ref() } else { None };
        let host_layout = host.and_then(|host| host.layout.as_ref());
        let Shader { render, keys, motion, points, large } =
            Shader::new(emitter, draw, host.map(|host| &*host.wgsl))?;
        let source = match (emitter.backend, &resources.from_gpu) {
            (Backend::Gpu, Some(layout)) => layout,
            _ => &resources.from_cpu,
        };
        let groups = [source, &resources.view, &textures_layout]
            .into_iter()
            .chain(host_layout)
            .cloned()
            .collect();
        let state = RenderState {
            has_vertices: draw.model.is_some(),
            ..render_state(resources, key, groups, blend)
        };
        // The rasterizer's quads match the hardware's only with the default blend state, on a linear
        // target without multisampling.
        let is_plain = blend.is_none() && resources.target.samples == 1 && !key.encoded;
        let points = if is_plain || !key.splatted { points } else { None };
        let rasterizer =
            points.and_then(|code| Rasterizer::new(resources, &label, key, (&code, large), &state));
        let sorting = || {
            let (keys, compute) = keys.zip(resources.compute.as_deref())?;
            Some(sort_pipelines(resources, compute, &label, &keys, &textures_layout))
        };
        let motion_state =
            resources.motion.map(|format| super::motion::setup(resources, format, state.clone()));
        let motion = || {
            motion
                .zip(motion_state)
                .map(|(text, state)| resources.pipeline(&format!("{label} motion"), text, state))
        };
        let (((pipeline, motion), sorting), (depth_pyramid, composite)) = rayon::join(
            || {
                rayon::join(
                    || rayon::join(|| resources.pipeline(&label, render, state), motion),
                    sorting,
                )
            },
            || {
                let reads_depth =
                    key.reads_scene() && resources.target.depth.is_some() && rasterizer.is_none();
                rayon::join(
                    || reads_depth.then(|| DepthPyramid::new(resources)),
                    || key.is_layered().then(|| Composite::new(resources, key)),
                )
            },
        );
        let mesh = draw.model.as_ref().map(|model| Mesh::of(resources, &label, model));
        Ok(Self {
            label,
            key,
            order: draw.order,
            soft: draw.soft,
            points: draw.points,
            tunables: [&draw.vertex.tunables[..], &draw.pixel.tunables].concat(),
            textures,
            images,
            binds_host_lighting: host_layout.is_some(),
            pipeline: pipeline?,
            motion: motion.transpose()?,
            mesh: mesh.transpose()?,
            sorting: sorting.transpose()?,
            rasterizer: rasterizer.transpose()?,
            depth_pyramid: depth_pyramid.transpose()?,
            composite: composite.transpose()?,
        })
    }

    /// Draws ranges of elements, or with `motion` their motion vectors. The caller has set bind
    /// groups 0 and 1. Each range must start at a multiple of [`BATCH`].
    pub fn draw(
        &self,
        resources: &RenderResources,
        pass: &mut wgpu::RenderPass,
        runs: &[Range<u32>],
        motion: bool,
    ) {
        let Some(pipeline) = (if motion { self.motion.as_ref() } else { Some(&self.pipeline) })
        else {
            return;
        };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(2, &self.textures, &[]);
        if let Some(mesh) = &self.mesh {
            return mesh.draw(pass, runs);
        }
        pass.set_index_buffer(resources.quad_indices.slice(..), wgpu::IndexFormat::Uint16);
        for &Range { start, end } in runs {
            let batches = start / BATCH..end.div_ceil(BATCH);
            pass.draw_indexed(0..(end - start).min(BATCH) * 6, 0, batches);
        }
    }
}

/// Builds [`Material::sorting`] from the WGSL of the kernel that writes the `keys`.
fn sort_pipelines(
    resources: &RenderResources,
    compute: &ComputeContext,
    label: &str,
    keys: &str,
    textures: &wgpu::BindGroupLayout,
) -> Result<(Arc<wgpu::ComputePipeline>, Arc<Sorter>), String> {
    let device = &resources.device;
    let label = format!("{label} sort keys");
    let (keys, sorter) = rayon::join(
        || compute.pipeline(&label, keys, "main", &[&resources.view, textures]),
        || resources.sorter.get((), || catch_errors(device, || Sorter::new(device))),
    );
    Ok((keys?, sorter?))
}

fn render_state(
    resources: &RenderResources,
    key: PipelineKey,
    groups: Vec<wgpu::BindGroupLayout>,
    blend: Option<BlendState>,
) -> RenderState {
    let over = BlendState::PREMULTIPLIED_ALPHA_BLENDING;
    let layer = RenderState {
        groups,
        colors: vec![LAYER_FORMAT],
        blend: Some(over),
        depth: None,
        samples: 1,
        has_vertices: false,
    };
    if key.blend == Blend::Translucent {
        let sum = wgpu::BlendComponent {
            dst_factor: wgpu::BlendFactor::One,
            ..wgpu::BlendComponent::REPLACE
        };
        return RenderState {
            colors: vec![LAYER_FORMAT; 2],
            blend: Some(BlendState { color: sum, alpha: sum }),
            ..layer
        };
    }
    if key.is_layered() {
        return layer;
    }
    let target = resources.target;
    let depth = resources.depth_test(key.is_solid());
    // Adding sRGB-encoded values overshoots. Screen blending comes close to adding in linear light.
    let screen = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::OneMinusSrc, ..over.color };
    let screens = key.encoded && key.blend == Blend::Add;
    let over = if screens { BlendState { color: screen, ..over } } else { over };
    let blend = blend.or((key.blend != Blend::Opaque).then_some(over));
    RenderState { colors: vec![target.color], blend, depth, samples: target.samples, ..layer }
}

fn bind_textures(
    resources: &RenderResources,
    label: &str,
    draw: &Draw,
    images: &[Arc<Image>],
) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let visibility = RenderResources::stages(resources.compute.is_some());
    let entries = (0..images.len() as u32).flat_map(|slot| {
        let image = texture_entry(
            slot * 2,
            visibility,
            wgpu::TextureSampleType::Float { filterable: true },
            false,
        );
        [image, sampler_entry(slot * 2 + 1, visibility, wgpu::SamplerBindingType::Filtering)]
    });
    let layout = resources.layout("mizzle draw textures", entries.collect());
    let samplers = draw.textures.iter().map(|&(_, tiles)| {
        let mode = if tiles { wgpu::AddressMode::Repeat } else { wgpu::AddressMode::ClampToEdge };
        resources.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some(label),
            address_mode_u: mode,
            address_mode_v: mode,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        })
    });
    let samplers: Vec<_> = samplers.collect();
    let bindings = images.iter().zip(&samplers);
    let bindings = bindings.flat_map(|(image, it)| {
        [BindingResource::TextureView(&image.view), BindingResource::Sampler(it)]
    });
    let group = resources.bind(&format!("{label} textures"), &layout, bindings);
    (layout, group)
}
