//! Post-processing: bloom, tone mapping and dithering.

use super::context::{self, Group, PerSize, PipelineOptions, SampledTexture, StageContext};
use super::{OUTPUT_FORMAT, Targets};

/// Halving stops at this height, so the glow covers the same share of a picture of any size.
const COARSEST_HEIGHT: u32 = 12;

pub struct PostProcess {
    extract: wgpu::RenderPipeline,
    downsample: wgpu::RenderPipeline,
    upsample: wgpu::RenderPipeline,
    tone_map: wgpu::RenderPipeline,
    /// Separate textures, since GL cannot sample one level of a texture while drawing another.
    levels: PerSize<Vec<SampledTexture>>,
}

impl PostProcess {
    pub fn new(context: &StageContext) -> Self {
        let bloom = |fragment, blend| {
            context.pipeline(
                "bloom",
                PipelineOptions { fragment, blend, ..PipelineOptions::FULLSCREEN },
            )
        };
        let tone_map = PipelineOptions {
            groups: &[Group::Texture; 2],
            format: OUTPUT_FORMAT,
            ..PipelineOptions::FULLSCREEN
        };
        Self {
            extract: bloom("extract", None),
            downsample: bloom("downsample", None),
            upsample: bloom("upsample", Some(wgpu::BlendState::ALPHA_BLENDING)),
            tone_map: context.pipeline("tone_map", tone_map),
            levels: PerSize::EMPTY,
        }
    }

    pub fn apply(
        &mut self,
        context: &StageContext,
        encoder: &mut wgpu::CommandEncoder,
        targets: &Targets,
    ) {
        let levels = self.levels.get_or_create(targets.size, || {
            let sizes = context::halvings(targets.size, COARSEST_HEIGHT);
            sizes.into_iter().map(|size| context.sampled_texture("bloom", size)).collect()
        });
        context::fullscreen_pass(encoder, &self.extract, &[&targets.linear], &levels[0].view);
        for pair in levels.windows(2) {
            context::fullscreen_pass(encoder, &self.downsample, &[&pair[0]], &pair[1].view);
        }
        for pair in levels.windows(2).rev() {
            context::fullscreen_pass(encoder, &self.upsample, &[&pair[1]], &pair[0].view);
        }
        context::fullscreen_pass(
            encoder,
            &self.tone_map,
            &[&targets.linear, &levels[0]],
            &targets.output,
        );
    }
}
