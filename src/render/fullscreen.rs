//! A render pipeline that covers its whole target with one triangle.

use std::sync::Arc;

use wgpu::{BindingResource, FilterMode, SamplerBindingType, ShaderStages, TextureSampleType};

use super::{
    RenderResources,
    layers::SCENE_FORMAT,
    resources::{RenderState, sampler_entry, texture_entry},
};

/// Group 0 holds the input textures, a nearest sampler and a linear sampler. Group 1 is the view.
pub struct FullscreenPass {
    label: &'static str,
    pipeline: Arc<wgpu::RenderPipeline>,
    layout: wgpu::BindGroupLayout,
    samplers: [wgpu::Sampler; 2],
}

impl FullscreenPass {
    /// `inputs` gives each texture's sample type, and whether it is multisampled.
    pub fn new(
        resources: &RenderResources,
        label: &'static str,
        text: String,
        inputs: &[(TextureSampleType, bool)],
        format: wgpu::TextureFormat,
        samples: u32,
    ) -> Result<Self, String> {
        let stage = ShaderStages::FRAGMENT;
        let textures = inputs
            .iter()
            .zip(0..)
            .map(|(&(ty, multisampled), at)| texture_entry(at, stage, ty, multisampled));
        let kinds = [SamplerBindingType::NonFiltering, SamplerBindingType::Filtering];
        let samplers = kinds.into_iter().zip(inputs.len() as u32..);
        let samplers = samplers.map(|(kind, binding)| sampler_entry(binding, stage, kind));
        let layout = resources.layout(label, textures.chain(samplers).collect());
        let state = RenderState {
            groups: vec![layout.clone(), resources.view.clone()],
            colors: vec![format],
            blend: (format != SCENE_FORMAT)
                .then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            depth: None,
            samples,
            has_vertices: false,
        };
        let samplers = [FilterMode::Nearest, FilterMode::Linear].map(|mode| {
            let sampler = wgpu::SamplerDescriptor {
                label: Some(label),
                mag_filter: mode,
                min_filter: mode,
                ..Default::default()
            };
            resources.device.create_sampler(&sampler)
        });
        let pipeline = resources.pipeline(label, text, state)?;
        Ok(Self { label, pipeline, layout, samplers })
    }

    pub fn run(
        &self,
        resources: &RenderResources,
        pass: &mut wgpu::RenderPass,
        inputs: &[&wgpu::TextureView],
        view: &wgpu::BindGroup,
    ) {
        let textures = inputs.iter().map(|input| BindingResource::TextureView(input));
        let bindings = textures.chain(self.samplers.iter().map(BindingResource::Sampler));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &resources.bind(self.label, &self.layout, bindings), &[]);
        pass.set_bind_group(1, view, &[0]);
        pass.draw(0..3, 0..1);
    }
}
