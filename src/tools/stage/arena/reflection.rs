//! What the wet floor reflects: the scene from below, once sharp and once drawn out into streaks.

use glam::{Mat4, Vec3};

use super::scenery_renderer::SceneryRenderer;
use crate::stage::Shot;
use crate::stage::context::{self, PerSize, PipelineOptions, SampledTexture, StageContext};
use crate::stage::uniforms::{ViewBuffer, ViewUniforms};
use crate::{Camera, Lighting, View};

/// Streaks are blurred at no more than this height, so they are alike in pictures of any size.
const STREAK_HEIGHT: u32 = 160;

struct ReflectionTextures {
    depth: wgpu::TextureView,
    sharp: SampledTexture,
    /// Ever smaller copies of `sharp`, of which the last is blurred.
    downsampled: Vec<SampledTexture>,
    half_streaked: SampledTexture,
    streaked: SampledTexture,
}

impl ReflectionTextures {
    fn new(context: &StageContext, size: [u32; 2]) -> Self {
        let sizes = context::halvings(size, STREAK_HEIGHT);
        let smallest = sizes.last().copied().unwrap_or(size);
        Self {
            depth: context.texture("reflection depth", size, context::DEPTH_FORMAT),
            sharp: context.sampled_texture("reflection", size),
            downsampled: sizes
                .into_iter()
                .map(|size| context.sampled_texture("small reflection", size))
                .collect(),
            half_streaked: context.sampled_texture("reflection streaks", smallest),
            streaked: context.sampled_texture("reflection streaks", smallest),
        }
    }
}

pub struct Reflection {
    uniforms: ViewBuffer,
    downsample: wgpu::RenderPipeline,
    short_streak: wgpu::RenderPipeline,
    long_streak: wgpu::RenderPipeline,
    textures: PerSize<ReflectionTextures>,
}

impl Reflection {
    pub fn new(context: &StageContext) -> Self {
        let filter = |fragment| {
            context.pipeline("streak", PipelineOptions { fragment, ..PipelineOptions::FULLSCREEN })
        };
        Self {
            uniforms: ViewBuffer::new(context),
            downsample: filter("downsample"),
            short_streak: filter("short_streak"),
            long_streak: filter("long_streak"),
            textures: PerSize::EMPTY,
        }
    }

    /// Uploads the reflected view's uniforms, which keep the lights of the main view.
    pub fn prepare(&self, queue: &wgpu::Queue, shot: &Shot, mut uniforms: ViewUniforms) {
        uniforms.set_camera(camera(shot), context::halved(shot.size));
        uniforms.clip_below_y = 0.0;
        self.uniforms.write(queue, &uniforms);
    }

    /// Returns the sharp and the streaked reflection, which are flipped left to right.
    pub fn draw(
        &mut self,
        context: &StageContext,
        encoder: &mut wgpu::CommandEncoder,
        shot: &Shot,
        scenery: &SceneryRenderer,
        lighting: &Lighting,
        effects: &mut dyn FnMut(&mut wgpu::CommandEncoder, &View),
    ) -> [&SampledTexture; 2] {
        let size = context::halved(shot.size);
        let ReflectionTextures { depth, sharp, downsampled, half_streaked, streaked } =
            self.textures.get_or_create(size, || ReflectionTextures::new(context, size));
        let color = &sharp.view;
        scenery.draw_reflection(encoder, &self.uniforms, color, depth);
        effects(encoder, &View { camera: camera(shot), color, depth: Some(depth), lighting });

        let mut source = sharp;
        for smaller in downsampled {
            context::fullscreen_pass(encoder, &self.downsample, &[source], &smaller.view);
            source = smaller;
        }
        context::fullscreen_pass(encoder, &self.short_streak, &[source], &half_streaked.view);
        context::fullscreen_pass(encoder, &self.long_streak, &[half_streaked], &streaked.view);
        [sharp, streaked]
    }
}

/// The shot's camera, mirrored in the floor. Mirroring the picture as well keeps it right-handed,
/// so nothing that draws into it has to know about winding.
fn camera(shot: &Shot) -> Camera {
    let Camera { view, projection } = shot.camera();
    let flip = |axis: Vec3| Mat4::from_scale(Vec3::ONE - 2.0 * axis);
    Camera { view: flip(Vec3::X) * view * flip(Vec3::Y), projection }
}
