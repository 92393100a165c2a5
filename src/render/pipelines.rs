//! The device objects that the loader builds: what all effects share, and each effect's pipelines.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use rayon::prelude::*;

use super::{Material, RenderResources, Shader, points::Capabilities, words};
use crate::{
    Options, Target,
    compiled::{ComputeLimits, EmitterRef},
    gpu::{ComputeContext, Kernels, Sources},
    ir::{Backend, Blend, Draw, DrawKind, Effect, Emitter, PipelineKey},
};

/// What all of a loader's effects share on its device.
#[derive(Clone)]
pub struct DeviceContext {
    pub(super) device: Option<wgpu::Device>,
    /// An error says why kernels cannot run.
    pub(super) compute: Result<Arc<ComputeContext>, &'static str>,
    /// `None` if there is no device or no target.
    pub(super) resources: Option<Arc<RenderResources>>,
}

impl DeviceContext {
    /// A context that draws nothing.
    pub fn new(device: Option<&wgpu::Device>) -> Self {
        let compute = device.ok_or("there is no graphics device").and_then(ComputeContext::new);
        Self { device: device.cloned(), compute: compute.map(Arc::new), resources: None }
    }

    /// A context on the same device, with the same kernels, that draws into `target`.
    pub fn with_target(&self, target: Target, options: &Options) -> Self {
        let resources =
            |device| RenderResources::new(device, target, options, self.compute.clone().ok());
        Self { resources: self.device.as_ref().map(resources).map(Arc::new), ..self.clone() }
    }

    pub fn missing_capability(&self) -> Option<&'static str> {
        self.compute.as_ref().err().copied()
    }

    pub fn compute_limits(&self) -> Option<ComputeLimits> {
        let compute = self.compute.as_ref().ok()?;
        let uniform_alignment = compute.device.limits().min_uniform_buffer_offset_alignment;
        Some(ComputeLimits { binding_bytes: compute.binding_bytes, uniform_alignment })
    }

    /// The most words that the CPU can feed to draws in one frame. `None` if nothing is drawn.
    pub fn max_feed_words(&self) -> Option<usize> {
        self.resources.as_ref().map(|resources| words::capacity(&resources.device))
    }

    /// Replaces each draw's settings by the nearest that this device and target can do.
    pub fn adapt(&self, effect: &mut Effect) {
        let Some(resources) = &self.resources else { return };
        for draw in effect.emitters.iter_mut().flat_map(|emitter| &mut emitter.draws) {
            draw.key = resources.adapt(draw.key);
        }
    }

    /// Forgets the pipelines and assets that are no longer used. Gives how many pipelines are in
    /// use, and how many have ever been built.
    pub fn prune(&self) -> (usize, usize) {
        let (mut in_use, mut built) = (0, 0);
        if let Ok(compute) = &self.compute {
            in_use += compute.pipelines.prune();
            built += compute.pipelines.builds();
        }
        if let Some(resources) = &self.resources {
            resources.images.prune();
            resources.meshes.prune();
            in_use += resources.pipelines.prune();
            built += resources.pipelines.builds();
        }
        (in_use, built)
    }

    /// The WGSL of the pipelines in use.
    pub fn shaders(&self) -> BTreeSet<String> {
        self.prune();
        let kernels = self.compute.iter().flat_map(|it| it.pipelines.keys(|key| key.0.clone()));
        let draws = self.resources.iter().flat_map(|it| it.pipelines.keys(|key| key.0.clone()));
        kernels.chain(draws).collect()
    }
}

/// For each emitter of an effect, its pipelines or why they could not be built.
pub struct EffectPipelines(Vec<Result<EmitterPipelines, String>>);

pub(super) struct EmitterPipelines {
    /// `None` on the CPU.
    pub kernels: Option<Kernels>,
    /// One for each draw. A light has none, nor has any draw without a target.
    pub materials: Vec<Option<Arc<Material>>>,
    /// The same for counting overdraw. They are built when a tool first asks.
    overdraw_materials: OnceLock<Vec<Option<Arc<Material>>>>,
}

impl EffectPipelines {
    /// Builds them all, in parallel.
    pub fn new(context: &DeviceContext, options: &Options, name: &str, effect: &Effect) -> Self {
        let build = |emitter| EmitterPipelines::new(context, options, (name, effect), emitter);
        Self(effect.emitters.par_iter().map(build).collect())
    }

    /// For each emitter, why its pipelines could not be built, if they could not.
    pub fn failures(&self) -> impl Iterator<Item = Option<&String>> {
        self.0.iter().map(|pipelines| pipelines.as_ref().err())
    }
}

impl EmitterPipelines {
    fn new(
        context: &DeviceContext,
        options: &Options,
        (name, effect): (&str, &Effect),
        emitter: &Emitter,
    ) -> Result<Self, String> {
        let label = format!("{name}/{}", emitter.name);
        let kernels = || match (&context.compute, emitter.backend) {
            (Ok(compute), Backend::Gpu) => {
                let has_grids = effect.grids.iter().any(|grid| grid.group == Some(emitter.group));
                Kernels::new(compute, &label, emitter, has_grids).map(Some)
            }
            _ => Ok(None),
        };
        let mut blends = options.blends.iter();
        let blend = blends.find(|(whose, _)| whose.rsplit_once('.') == Some((name, &emitter.name)));
        let material = |(index, draw): (usize, &Draw)| match &context.resources {
            Some(resources) if draw.key.kind != DrawKind::Light => {
                let label = format!("{label} draw {}", index + 1);
                let material =
                    Material::new(resources, label, emitter, draw, blend.map(|it| it.1))?;
                Ok(Some(Arc::new(material)))
            }
            _ => Ok(None),
        };
        let (kernels, materials): (_, Result<_, String>) =
            rayon::join(kernels, || emitter.draws.par_iter().enumerate().map(material).collect());
        Ok(Self { kernels: kernels?, materials: materials?, overdraw_materials: OnceLock::new() })
    }

    pub fn of(emitter: &EmitterRef) -> Option<&Self> {
        emitter.effect.pipelines.get::<EffectPipelines>().0[emitter.index].as_ref().ok()
    }

    /// Materials that add 1 to each pixel that they shade, in place of [`materials`](Self::materials).
    pub fn overdraw_materials(
        &self,
        resources: &RenderResources,
        emitter: &Emitter,
    ) -> &[Option<Arc<Material>>] {
        let counting = |(draw, material): (&Draw, &Option<Arc<Material>>)| {
            let label = format!("{} overdraw", material.as_ref()?.label);
            let key = PipelineKey {
                blend: Blend::Add,
                soft: false,
                lit: false,
                counted: true,
                ..draw.key
            };
            Material::new(resources, label, emitter, &Draw { key, ..draw.clone() }, None)
                .ok()
                .map(Arc::new)
        };
        self.overdraw_materials
            .get_or_init(|| emitter.draws.iter().zip(&self.materials).map(counting).collect())
    }
}

/// The name and WGSL of each of an emitter's shaders, on a device with WebGPU's default features.
pub fn shader_listings(emitter: &Emitter) -> Result<Vec<(String, String)>, String> {
    let mut all = match emitter.backend {
        Backend::Gpu => Sources::new(emitter)?.listings(),
        Backend::Cpu => Vec::new(),
    };
    for (draw, nth) in emitter.draws.iter().zip(1..) {
        if draw.key.kind == DrawKind::Light {
            continue;
        }
        let Shader { render, keys, points, .. } = Shader::new(emitter, draw, None)?;
        all.push((format!("draw {nth}"), render));
        all.extend(keys.map(|keys| (format!("sort keys {nth}"), keys)));
        let kernels = points.map(|code| Capabilities::default().kernels(draw.key, &code));
        all.extend(kernels.map(|kernels| (format!("rasterizer {nth}"), kernels)));
    }
    Ok(all)
}
