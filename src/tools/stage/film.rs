//! From linear light to the finished picture: bloom, tone curve and dither.

use super::kit::{self, Group, Image, Kit, PerSize, Recipe, shader};
use super::{Canvas, OUTPUT_FORMAT};

/// Halving stops at this height, so the glow covers the same share of a picture of any size.
const COARSEST_HEIGHT: u32 = 12;

pub struct Film {
    extract: wgpu::RenderPipeline,
    shrink: wgpu::RenderPipeline,
    spread: wgpu::RenderPipeline,
    develop: wgpu::RenderPipeline,
    /// Separate textures, since GL cannot sample one level of a texture while drawing another.
    levels: PerSize<Vec<Image>>,
}

impl Film {
    pub fn new(kit: &Kit) -> Self {
        let bloom = |fragment, blend| {
            kit.pipeline(shader!("screen"; "bloom"), Recipe { fragment, blend, ..Recipe::FILTER })
        };
        let develop =
            Recipe { groups: &[Group::Image; 2], format: OUTPUT_FORMAT, ..Recipe::FILTER };
        Self {
            extract: bloom("extract", None),
            shrink: bloom("shrink", None),
            spread: bloom("spread", Some(wgpu::BlendState::ALPHA_BLENDING)),
            develop: kit.pipeline(shader!("screen", "../srgb"; "develop"), develop),
            levels: PerSize::EMPTY,
        }
    }

    pub fn develop(&mut self, kit: &Kit, encoder: &mut wgpu::CommandEncoder, canvas: &Canvas) {
        let levels = self.levels.fit(canvas.size, || {
            let sizes = kit::halvings(canvas.size, COARSEST_HEIGHT);
            sizes.into_iter().map(|size| kit.image("bloom", size)).collect()
        });
        kit::filter(encoder, &self.extract, &[&canvas.linear], &levels[0].view);
        for pair in levels.windows(2) {
            kit::filter(encoder, &self.shrink, &[&pair[0]], &pair[1].view);
        }
        for pair in levels.windows(2).rev() {
            kit::filter(encoder, &self.spread, &[&pair[1]], &pair[0].view);
        }
        kit::filter(encoder, &self.develop, &[&canvas.linear, &levels[0]], &canvas.output);
    }
}
