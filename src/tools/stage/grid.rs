//! A neutral floor, ruled in metres.

use super::frame::{Frame, FrameBuffer};
use super::kit::{self, Kit, Recipe, shader};
use super::{Canvas, Shot};

/// `grid.wgsl` fades the floor into this.
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.008, g: 0.008, b: 0.01, a: 1.0 };

pub struct Grid {
    pipeline: wgpu::RenderPipeline,
    frame: FrameBuffer,
}

impl Grid {
    pub fn new(kit: &Kit) -> Self {
        let pipeline = kit.pipeline(shader!("frame", "pattern"; "grid"), Recipe::SOLID);
        Self { pipeline, frame: FrameBuffer::new(kit) }
    }

    pub fn draw(
        &self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        shot: &Shot,
        canvas: &Canvas,
    ) {
        self.frame.write(queue, &Frame::new(shot.camera(), shot.size, shot.time));
        let mut pass =
            kit::begin(encoder, &canvas.linear.view, Some(&canvas.depth), Some(BACKGROUND));
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.frame.binding, &[]);
        pass.draw(0..6, 0..1);
    }
}
