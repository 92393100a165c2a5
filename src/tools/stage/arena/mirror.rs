//! What the wet floor reflects: the scene from below, once sharp and once drawn out into streaks.

use glam::{Mat4, Vec3};

use super::painter::Painter;
use crate::stage::Shot;
use crate::stage::frame::{Frame, FrameBuffer};
use crate::stage::kit::{self, Image, Kit, PerSize, Recipe, shader};
use crate::{Camera, Lighting, View};

/// Streaks are blurred at no more than this height, so they are alike in pictures of any size.
const STREAK_HEIGHT: u32 = 160;

struct Images {
    depth: wgpu::TextureView,
    sharp: Image,
    /// Ever smaller copies of `sharp`, of which the last is blurred.
    shrunk: Vec<Image>,
    half_streaked: Image,
    streaked: Image,
}

impl Images {
    fn new(kit: &Kit, size: [u32; 2]) -> Self {
        let sizes = kit::halvings(size, STREAK_HEIGHT);
        let smallest = sizes.last().copied().unwrap_or(size);
        Self {
            depth: kit.texture("reflection depth", size, kit::DEPTH_FORMAT),
            sharp: kit.image("reflection", size),
            shrunk: sizes.into_iter().map(|size| kit.image("small reflection", size)).collect(),
            half_streaked: kit.image("reflection streaks", smallest),
            streaked: kit.image("reflection streaks", smallest),
        }
    }
}

pub struct Mirror {
    frame: FrameBuffer,
    shrink: wgpu::RenderPipeline,
    short_streak: wgpu::RenderPipeline,
    long_streak: wgpu::RenderPipeline,
    images: PerSize<Images>,
}

impl Mirror {
    pub fn new(kit: &Kit) -> Self {
        let filter = |fragment| {
            kit.pipeline(shader!("screen"; "streak"), Recipe { fragment, ..Recipe::FILTER })
        };
        Self {
            frame: FrameBuffer::new(kit),
            shrink: filter("shrink"),
            short_streak: filter("short_streak"),
            long_streak: filter("long_streak"),
            images: PerSize::EMPTY,
        }
    }

    /// Takes the main view's frame, for its lights.
    pub fn prepare(&self, queue: &wgpu::Queue, shot: &Shot, mut frame: Frame) {
        frame.aim(camera(shot), kit::halved(shot.size));
        frame.lowest = 0.0;
        self.frame.write(queue, &frame);
    }

    /// Returns the sharp and the streaked reflection, which are flipped left to right.
    pub fn draw(
        &mut self,
        kit: &Kit,
        encoder: &mut wgpu::CommandEncoder,
        shot: &Shot,
        painter: &Painter,
        lighting: &Lighting,
        effects: &mut dyn FnMut(&mut wgpu::CommandEncoder, &View),
    ) -> [&Image; 2] {
        let size = kit::halved(shot.size);
        let Images { depth, sharp, shrunk, half_streaked, streaked } =
            self.images.fit(size, || Images::new(kit, size));
        let color = &sharp.view;
        painter.draw_reflection(encoder, &self.frame, color, depth);
        effects(encoder, &View { camera: camera(shot), color, depth: Some(depth), lighting });

        let mut source = sharp;
        for smaller in shrunk {
            kit::filter(encoder, &self.shrink, &[source], &smaller.view);
            source = smaller;
        }
        kit::filter(encoder, &self.short_streak, &[source], &half_streaked.view);
        kit::filter(encoder, &self.long_streak, &[half_streaked], &streaked.view);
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
