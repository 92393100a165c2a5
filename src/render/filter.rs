//! A pipeline over the whole target.

use std::sync::Arc;

use wgpu::{BindingResource, FilterMode, SamplerBindingType, ShaderStages, TextureSampleType};

use super::{
    RenderResources,
    layers::SCENE_FORMAT,
    resources::{Setup, sampler_entry, texture_entry},
};
use crate::gpu::shaders;

/// Its own group has its textures, a sampler that takes the nearest texel, and one that blends.
pub struct Filter {
    pipeline: Arc<wgpu::RenderPipeline>,
    layout: wgpu::BindGroupLayout,
    samplers: [wgpu::Sampler; 2],
}

impl Filter {
    /// Each of the `inputs` says whether it is multisampled.
    pub fn new(
        kit: &RenderResources,
        text: String,
        inputs: &[(TextureSampleType, bool)],
        format: wgpu::TextureFormat,
        samples: u32,
    ) -> Result<Self, String> {
        let stage = ShaderStages::FRAGMENT;
        let textures =
            inputs.iter().zip(0..).map(|(&(ty, many), at)| texture_entry(at, stage, ty, many));
        let kinds = [SamplerBindingType::NonFiltering, SamplerBindingType::Filtering];
        let samplers = kinds.into_iter().zip(inputs.len() as u32..);
        let samplers = samplers.map(|(kind, binding)| sampler_entry(binding, stage, kind));
        let layout = kit.layout(textures.chain(samplers).collect());
        let setup = Setup {
            groups: vec![layout.clone(), kit.view.clone()],
            colors: vec![format],
            blend: (format != SCENE_FORMAT)
                .then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            depth: None,
            samples,
            has_vertices: false,
        };
        let samplers = [FilterMode::Nearest, FilterMode::Linear].map(|mode| {
            let sampler = wgpu::SamplerDescriptor {
                mag_filter: mode,
                min_filter: mode,
                ..Default::default()
            };
            kit.device.create_sampler(&sampler)
        });
        let pipeline = kit.pipeline(text + shaders!("draw/view", "layers/screen"), setup)?;
        Ok(Self { pipeline, layout, samplers })
    }

    pub fn run(
        &self,
        kit: &RenderResources,
        pass: &mut wgpu::RenderPass,
        inputs: &[&wgpu::TextureView],
        view: &wgpu::BindGroup,
    ) {
        let textures = inputs.iter().map(|input| BindingResource::TextureView(input));
        let resources = textures.chain(self.samplers.iter().map(BindingResource::Sampler));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &kit.bind(&self.layout, resources), &[]);
        pass.set_bind_group(1, view, &[0]);
        pass.draw(0..3, 0..1);
    }
}
