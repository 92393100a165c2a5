//! The uniform block that describes one view; `uniforms.wgsl` declares the same fields.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::context::StageContext;
use crate::{Camera, Light};

/// The arena's own two lights, and sixteen from the effects.
const MAX_LIGHTS: usize = 18;
const MAX_SHADOWS: usize = 8;
/// Shaders get the time modulo this period, to keep it precise. Their animations must repeat with
/// it.
const TIME_PERIOD: f64 = 256.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ViewUniforms {
    clip_from_world: Mat4,
    world_from_view: Mat4,
    /// Half the width and height of the view, at a distance of 1 for a perspective camera.
    extent: Vec2,
    size: Vec2,
    pub sun_direction: Vec3,
    time: f32,
    pub sun_color: Vec3,
    /// Scenery is cut off below this height.
    pub clip_below_y: f32,
    pub ambient: Vec3,
    perspective: f32,
    light_count: u32,
    shadow_count: u32,
    /// The distance at which the camera is focused.
    pub focus_distance: f32,
    padding: u32,
    lights: [[Vec4; 2]; MAX_LIGHTS],
    shadows: [Vec4; MAX_SHADOWS],
}

impl ViewUniforms {
    pub fn new(camera: Camera, size: [u32; 2], time: f64) -> Self {
        let time = time.rem_euclid(TIME_PERIOD) as f32;
        let mut uniforms = Self { time, clip_below_y: f32::MIN, ..Self::zeroed() };
        uniforms.set_camera(camera, size);
        uniforms
    }

    pub fn set_camera(&mut self, Camera { view, projection }: Camera, size: [u32; 2]) {
        self.clip_from_world = projection * view;
        self.world_from_view = view.inverse();
        self.extent = Vec2::new(projection.x_axis.x, projection.y_axis.y).recip();
        self.size = Vec2::new(size[0] as f32, size[1] as f32);
        self.perspective = 1.0 - projection.w_axis.w;
    }

    /// Adds a light, unless the array is full or the light is invalid.
    pub fn add_light(&mut self, light: &Light) {
        let shines = light.radius > 0.0 && light.position.is_finite() && light.color.is_finite();
        if shines && let Some(slot) = self.lights.get_mut(self.light_count as usize) {
            *slot = [light.position.extend(light.radius), light.color.extend(0.0)];
            self.light_count += 1;
        }
    }

    /// Darkens the floor under a line segment, unless the array of shadows is full.
    pub fn add_shadow(&mut self, [from, to]: [Vec3; 2]) {
        if let Some(slot) = self.shadows.get_mut(self.shadow_count as usize) {
            *slot = Vec4::new(from.x, from.z, to.x, to.z);
            self.shadow_count += 1;
        }
    }
}

/// The uniform buffer that holds a [`ViewUniforms`].
pub struct ViewBuffer {
    buffer: wgpu::Buffer,
    pub binding: wgpu::BindGroup,
}

impl ViewBuffer {
    pub fn new(context: &StageContext) -> Self {
        let buffer =
            context.buffer("stage view", size_of::<ViewUniforms>(), wgpu::BufferUsages::UNIFORM);
        let binding = context.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("stage view"),
            layout: &context.view_layout,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
        });
        Self { buffer, binding }
    }

    pub fn write(&self, queue: &wgpu::Queue, uniforms: &ViewUniforms) {
        queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(uniforms));
    }
}
