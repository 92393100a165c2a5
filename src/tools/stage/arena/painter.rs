//! The pipelines that draw the scenery, and the order in which they run.

use std::marker::PhantomData;

use bytemuck::Pod;

use super::pieces::{Block, Limb, Pieces, Tube};
use crate::stage::Canvas;
use crate::stage::frame::FrameBuffer;
use crate::stage::kit::{self, Depth, Group, Image, Kit, Recipe, shader};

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
    fn new(kit: &Kit, shader: wgpu::ShaderModuleDescriptor, recipe: Recipe, vertices: u32) -> Self {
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
        let pipeline = kit.pipeline(shader, Recipe { instances, ..recipe });
        Self { pipeline, buffer: Self::buffer(kit, 1), vertices, count: 0, shape: PhantomData }
    }

    fn buffer(kit: &Kit, capacity: usize) -> wgpu::Buffer {
        kit.buffer("arena pieces", capacity * size_of::<T>(), wgpu::BufferUsages::VERTEX)
    }

    fn upload(&mut self, kit: &Kit, queue: &wgpu::Queue, instances: &[T]) {
        if self.buffer.size() < size_of_val(instances) as u64 {
            self.buffer = Self::buffer(kit, instances.len().next_power_of_two());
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

pub struct Painter {
    blocks: Batch<Block>,
    limbs: Batch<Limb>,
    tubes: Batch<Tube>,
    floor: wgpu::RenderPipeline,
    sky: wgpu::RenderPipeline,
    smooth: wgpu::RenderPipeline,
}

impl Painter {
    pub fn new(kit: &Kit) -> Self {
        let block = shader!("frame", "pattern", "air", "facade"; "block");
        let behind = Recipe { depth: Depth::Test, ..Recipe::SOLID };
        let blended = Recipe { blend: Some(wgpu::BlendState::ALPHA_BLENDING), ..behind.clone() };
        let floor = Recipe { groups: &[Group::Frame, Group::Image, Group::Image], ..Recipe::SOLID };
        Self {
            blocks: Batch::new(kit, block, Recipe::SOLID, BOX_VERTICES),
            limbs: Batch::new(kit, shader!("frame"; "limb"), Recipe::SOLID, BOX_VERTICES),
            tubes: Batch::new(
                kit,
                shader!("frame", "pattern", "air"; "tube"),
                blended,
                QUAD_VERTICES,
            ),
            floor: kit.pipeline(shader!("frame", "pattern", "water"; "floor"), floor),
            sky: kit.pipeline(shader!("frame", "pattern", "air"; "sky"), behind),
            smooth: kit.pipeline(shader!("screen"; "smooth"), Recipe::FILTER),
        }
    }

    /// Takes pieces that are roughly in order, nearest first.
    pub fn upload(&mut self, kit: &Kit, queue: &wgpu::Queue, mut pieces: Pieces) {
        // Tubes are blended, so the nearest must come last.
        pieces.tubes.reverse();
        self.blocks.upload(kit, queue, &pieces.blocks);
        self.limbs.upload(kit, queue, &pieces.limbs);
        self.tubes.upload(kit, queue, &pieces.tubes);
    }

    /// Draws everything but the floor.
    pub fn draw_reflection(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &FrameBuffer,
        color: &wgpu::TextureView,
        depth: &wgpu::TextureView,
    ) {
        let mut pass = kit::begin(encoder, color, Some(depth), CLEAR);
        pass.set_bind_group(0, &frame.binding, &[]);
        self.draw_solids(&mut pass);
        self.tubes.draw(&mut pass);
    }

    /// Draws the solids into `jagged` and smooths them onto the canvas. Tubes smooth their own
    /// edges, and stay crisper for coming afterwards.
    pub fn draw_main(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &FrameBuffer,
        [sharp, streaked]: [&Image; 2],
        jagged: &Image,
        canvas: &Canvas,
    ) {
        let mut pass = kit::begin(encoder, &jagged.view, Some(&canvas.depth), CLEAR);
        pass.set_pipeline(&self.floor);
        for (group, binding) in (0..).zip([&frame.binding, &sharp.binding, &streaked.binding]) {
            pass.set_bind_group(group, binding, &[]);
        }
        pass.draw(0..QUAD_VERTICES, 0..1);
        self.draw_solids(&mut pass);
        drop(pass);

        kit::filter(encoder, &self.smooth, &[jagged], &canvas.linear.view);
        let mut pass = kit::begin(encoder, &canvas.linear.view, Some(&canvas.depth), None);
        pass.set_bind_group(0, &frame.binding, &[]);
        self.tubes.draw(&mut pass);
    }

    fn draw_solids(&self, pass: &mut wgpu::RenderPass) {
        self.limbs.draw(pass);
        self.blocks.draw(pass);
        pass.set_pipeline(&self.sky);
        pass.draw(0..QUAD_VERTICES, 0..1);
    }
}
