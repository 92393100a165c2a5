//! The pipelines that draw the scenery, and the order in which they run.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::shapes::{Block, Limb, Shapes, Tube};
use crate::stage::Targets;
use crate::stage::context::{self, Depth, Group, PipelineOptions, SampledTexture, StageContext};
use crate::stage::uniforms::ViewBuffer;

const QUAD_VERTICES: u32 = 6;
const BOX_VERTICES: u32 = 36;
const CLEAR: Option<wgpu::Color> = Some(wgpu::Color::BLACK);

/// All the instances of one shape, whose shader reads each as consecutive `vec4f`s.
struct Batch<T> {
    pipeline: wgpu::RenderPipeline,
    buffer: wgpu::Buffer,
    vertices: u32,
    count: u32,
    shape: PhantomData<T>,
}

impl<T: Pod> Batch<T> {
    fn new(context: &StageContext, shader: &str, options: PipelineOptions, vertices: u32) -> Self {
        let (format, array_stride) = (wgpu::VertexFormat::Float32x4, size_of::<T>() as u64);
        let attributes: &Vec<_> = &(0..)
            .zip((0..array_stride).step_by(format.size() as usize))
            .map(|(shader_location, offset)| wgpu::VertexAttribute {
                format,
                offset,
                shader_location,
            })
            .collect();
        let step_mode = wgpu::VertexStepMode::Instance;
        let instances = Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes });
        let pipeline = context.pipeline(shader, PipelineOptions { instances, ..options });
        Self { pipeline, buffer: Self::buffer(context, 1), vertices, count: 0, shape: PhantomData }
    }

    fn buffer(context: &StageContext, capacity: usize) -> wgpu::Buffer {
        context.buffer("arena shapes", capacity * size_of::<T>(), wgpu::BufferUsages::VERTEX)
    }

    fn upload(&mut self, context: &StageContext, queue: &wgpu::Queue, instances: &[T]) {
        if self.buffer.size() < size_of_val(instances) as u64 {
            self.buffer = Self::buffer(context, instances.len().next_power_of_two());
        }
        queue.write_buffer(&self.buffer, 0, bytemuck::cast_slice(instances));
        self.count = instances.len() as u32;
    }

    fn draw(&self, pass: &mut wgpu::RenderPass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.buffer.slice(..));
        pass.draw(0..self.vertices, 0..self.count);
    }
}

pub struct SceneryRenderer {
    blocks: Batch<Block>,
    limbs: Batch<Limb>,
    tubes: Batch<Tube>,
    floor: wgpu::RenderPipeline,
    sky: wgpu::RenderPipeline,
    antialias: wgpu::RenderPipeline,
}

impl SceneryRenderer {
    pub fn new(context: &StageContext) -> Self {
        let behind = PipelineOptions { depth: Depth::Test, ..PipelineOptions::OPAQUE };
        let blended =
            PipelineOptions { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..behind.clone() };
        let floor = PipelineOptions {
            groups: &[Group::View, Group::Texture, Group::Texture],
            ..PipelineOptions::OPAQUE
        };
        Self {
            blocks: Batch::new(context, "block", PipelineOptions::OPAQUE, BOX_VERTICES),
            limbs: Batch::new(context, "limb", PipelineOptions::OPAQUE, BOX_VERTICES),
            tubes: Batch::new(context, "tube", blended, QUAD_VERTICES),
            floor: context.pipeline("floor", floor),
            sky: context.pipeline("sky", behind),
            antialias: context.pipeline("antialias", PipelineOptions::FULLSCREEN),
        }
    }

    /// Uploads the shapes, which must be roughly sorted with the nearest first.
    pub fn upload(&mut self, context: &StageContext, queue: &wgpu::Queue, mut shapes: Shapes) {
        // Tubes are blended, so the nearest must come last.
        shapes.tubes.reverse();
        self.blocks.upload(context, queue, &shapes.blocks);
        self.limbs.upload(context, queue, &shapes.limbs);
        self.tubes.upload(context, queue, &shapes.tubes);
    }

    /// Draws everything but the floor.
    pub fn draw_reflection(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        uniforms: &ViewBuffer,
        color: &wgpu::TextureView,
        depth: &wgpu::TextureView,
    ) {
        let mut pass = context::begin_pass(encoder, color, Some(depth), CLEAR);
        pass.set_bind_group(0, &uniforms.binding, &[]);
        self.draw_solids(&mut pass);
        self.tubes.draw(&mut pass);
    }

    /// Draws the solids into `aliased` and anti-aliases them into the linear target. Tubes
    /// anti-alias their own edges, so they are drawn afterwards and stay sharp.
    pub fn draw_main(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        uniforms: &ViewBuffer,
        [sharp, streaked]: [&SampledTexture; 2],
        aliased: &SampledTexture,
        targets: &Targets,
    ) {
        let mut pass = context::begin_pass(encoder, &aliased.view, Some(&targets.depth), CLEAR);
        pass.set_pipeline(&self.floor);
        for (group, binding) in (0..).zip([&uniforms.binding, &sharp.binding, &streaked.binding]) {
            pass.set_bind_group(group, binding, &[]);
        }
        pass.draw(0..QUAD_VERTICES, 0..1);
        self.draw_solids(&mut pass);
        drop(pass);

        context::fullscreen_pass(encoder, &self.antialias, &[aliased], &targets.linear.view);
        let mut pass =
            context::begin_pass(encoder, &targets.linear.view, Some(&targets.depth), None);
        pass.set_bind_group(0, &uniforms.binding, &[]);
        self.tubes.draw(&mut pass);
    }

    fn draw_solids(&self, pass: &mut wgpu::RenderPass) {
        self.limbs.draw(pass);
        self.blocks.draw(pass);
        pass.set_pipeline(&self.sky);
        pass.draw(0..QUAD_VERTICES, 0..1);
    }
}
