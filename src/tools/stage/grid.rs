//! A neutral floor, ruled in metres.

use super::context::{self, PipelineOptions, StageContext};
use super::uniforms::{ViewBuffer, ViewUniforms};
use super::{Shot, Targets};

/// `grid.wgsl` fades the floor into this.
const BACKGROUND: wgpu::Color = wgpu::Color { r: 0.008, g: 0.008, b: 0.01, a: 1.0 };

pub struct Grid {
    pipeline: wgpu::RenderPipeline,
    uniforms: ViewBuffer,
}

impl Grid {
    pub fn new(context: &StageContext) -> Self {
        let pipeline = context.pipeline("grid", PipelineOptions::OPAQUE);
        Self { pipeline, uniforms: ViewBuffer::new(context) }
    }

    pub fn draw(
        &self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        shot: &Shot,
        targets: &Targets,
    ) {
        self.uniforms.write(queue, &ViewUniforms::new(shot.camera(), shot.size, shot.time));
        let mut pass = context::begin_pass(
            encoder,
            &targets.linear.view,
            Some(&targets.depth),
            Some(BACKGROUND),
        );
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.uniforms.binding, &[]);
        pass.draw(0..6, 0..1);
    }
}
