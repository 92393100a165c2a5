//! All that is fixed for one draw on one device.

use std::{ops::Range, sync::Arc};

use wgpu::{BindingResource, BlendState};

use super::{
    RenderResources, Shader,
    assets::{Image, Mesh},
    depth::Measure,
    layers::{Composite, LAYER_FORMAT},
    points::Rasterizer,
    resources::{BATCH, Setup, sampler_entry, texture_entry},
};
use crate::{
    gpu::{Sorter, guarded},
    ir::{Backend, Blend, Draw, Emitter, PipelineKey},
};

pub struct Material {
    pub key: PipelineKey,
    pub order: f64,
    pub soft: f32,
    pub points: u32,
    pub tunables: Vec<u32>,
    pub textures: wgpu::BindGroup,
    pub images: Vec<Arc<Image>>,
    /// Whether it binds the host's lighting.
    pub hosted: bool,
    pipeline: Arc<wgpu::RenderPipeline>,
    motion: Option<Arc<wgpu::RenderPipeline>>,
    mesh: Option<Arc<Mesh>>,
    pub sorting: Option<(Arc<wgpu::ComputePipeline>, Arc<Sorter>)>,
    /// Takes the place of the quads, except inside a pass of the host's.
    pub rasterizer: Option<Rasterizer>,
    pub measure: Option<Measure>,
    pub composite: Option<Composite>,
}

impl Material {
    /// `blend` replaces the blend state of a draw that goes straight to the target.
    pub fn new(
        kit: &RenderResources,
        emitter: &Emitter,
        draw: &Draw,
        blend: Option<BlendState>,
    ) -> Result<Self, String> {
        let key = draw.key;
        let images = draw.textures.iter().map(|(texture, _)| Image::of(kit, texture));
        let images = images.collect::<Result<Vec<_>, _>>()?;
        let (textures_layout, textures) =
            guarded(&kit.device, || bind_textures(kit, draw, &images))?;
        let host = kit.host.as_ref().filter(|_| key.lit);
        let host_layout = host.and_then(|host| host.layout.as_ref());
        let Shader { render, keys, motion, points, large } =
            Shader::new(emitter, draw, host.map(|host| &*host.wgsl));
        let source = kit
            .from_gpu
            .as_ref()
            .filter(|_| emitter.backend == Backend::Gpu)
            .unwrap_or(&kit.from_cpu);
        let groups =
            [source, &kit.view, &textures_layout].into_iter().chain(host_layout).cloned().collect();
        let setup = Setup { has_vertices: draw.model.is_some(), ..setup(kit, key, groups, blend) };
        // Its sums give the hardware's picture only on a plain linear target.
        let is_plain = blend.is_none() && kit.target.samples == 1 && !key.encoded;
        let points = points.filter(|_| is_plain || !key.splatted);
        let rasterizer = points.and_then(|code| Rasterizer::new(kit, key, (&code, large), &setup));
        let sorting =
            |(keys, compute): (String, &Arc<crate::gpu::ComputeContext>)| -> Result<_, String> {
                let (keys, sorter) = rayon::join(
                    || compute.pipeline(&keys, "main", &[&kit.view, &textures_layout]),
                    || kit.sorter.get((), || guarded(&kit.device, || Sorter::new(&kit.device))),
                );
                Ok((keys?, sorter?))
            };
        let moving = kit.motion.map(|format| super::motion::setup(kit, format, setup.clone()));
        let motion = || motion.zip(moving).map(|(text, setup)| kit.pipeline(text, setup));
        let (((pipeline, motion), sorting), (measure, composite)) = rayon::join(
            || {
                rayon::join(
                    || rayon::join(|| kit.pipeline(render, setup), motion),
                    || keys.zip(kit.compute.as_ref()).map(sorting),
                )
            },
            || {
                let measures =
                    key.reads_scene() && kit.target.depth.is_some() && rasterizer.is_none();
                rayon::join(
                    || measures.then(|| Measure::new(kit)),
                    || key.is_layered().then(|| Composite::new(kit, key)),
                )
            },
        );
        Ok(Self {
            key,
            order: draw.order,
            soft: draw.soft,
            points: draw.points,
            tunables: [&draw.vertex.tunables[..], &draw.pixel.tunables].concat(),
            textures,
            images,
            hosted: host_layout.is_some(),
            pipeline: pipeline?,
            motion: motion.transpose()?,
            mesh: draw.model.as_ref().map(|model| Mesh::of(kit, model)).transpose()?,
            sorting: sorting.transpose()?,
            rasterizer: rasterizer.transpose()?,
            measure: measure.transpose()?,
            composite: composite.transpose()?,
        })
    }

    /// The farthest that a model's vertex is from its origin along an axis.
    pub fn model_extent(&self) -> f64 {
        self.mesh.as_ref().map_or(0.0, |mesh| mesh.extent.into())
    }

    /// Draws runs of elements, or their `motion`, with the groups of particles and view that are
    /// set. Each run starts on a batch.
    pub fn draw(
        &self,
        kit: &RenderResources,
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
        pass.set_index_buffer(kit.quad_indices.slice(..), wgpu::IndexFormat::Uint16);
        for &Range { start, end } in runs {
            let batches = start / BATCH..end.div_ceil(BATCH);
            pass.draw_indexed(0..(end - start).min(BATCH) * 6, 0, batches);
        }
    }
}

fn setup(
    kit: &RenderResources,
    key: PipelineKey,
    groups: Vec<wgpu::BindGroupLayout>,
    blend: Option<BlendState>,
) -> Setup {
    let over = BlendState::PREMULTIPLIED_ALPHA_BLENDING;
    let layer = Setup {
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
        return Setup {
            colors: vec![LAYER_FORMAT; 2],
            blend: Some(BlendState { color: sum, alpha: sum }),
            ..layer
        };
    }
    if key.is_layered() {
        return layer;
    }
    let target = kit.target;
    let depth = kit.depth_test(key.is_solid());
    // Adding codes would overshoot: they are screened, which comes near to adding their light.
    let screen = wgpu::BlendComponent { dst_factor: wgpu::BlendFactor::OneMinusSrc, ..over.color };
    let screens = key.encoded && key.blend == Blend::Add;
    let over = if screens { BlendState { color: screen, ..over } } else { over };
    let blend = blend.or((key.blend != Blend::Opaque).then_some(over));
    Setup { colors: vec![target.color], blend, depth, samples: target.samples, ..layer }
}

fn bind_textures(
    kit: &RenderResources,
    draw: &Draw,
    images: &[Arc<Image>],
) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let visibility = RenderResources::stages(kit.compute.is_some());
    let entries = (0..images.len() as u32).flat_map(|slot| {
        let image = texture_entry(
            slot * 2,
            visibility,
            wgpu::TextureSampleType::Float { filterable: true },
            false,
        );
        [image, sampler_entry(slot * 2 + 1, visibility, wgpu::SamplerBindingType::Filtering)]
    });
    let layout = kit.layout(entries.collect());
    let samplers = draw.textures.iter().map(|&(_, tiles)| {
        let mode = if tiles { wgpu::AddressMode::Repeat } else { wgpu::AddressMode::ClampToEdge };
        kit.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: mode,
            address_mode_v: mode,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        })
    });
    let samplers: Vec<_> = samplers.collect();
    let resources = images.iter().zip(&samplers);
    let resources = resources.flat_map(|(image, it)| {
        [BindingResource::TextureView(&image.view), BindingResource::Sampler(it)]
    });
    let group = kit.bind(&layout, resources);
    (layout, group)
}
