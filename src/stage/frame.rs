//! The uniform block that describes one view; `frame.wgsl` declares the same fields.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::kit::Kit;
use crate::Camera;

/// The arena's own two lights, and sixteen from the effects.
const MOST_LIGHTS: usize = 18;
const MOST_SHADOWS: usize = 8;
/// Shaders see time modulo this, which keeps it precise, so their motion must repeat with it.
const TIME_PERIOD: f64 = 256.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Frame {
    clip_from_world: Mat4,
    world_from_view: Mat4,
    /// Half the width and height of the view, at a distance of 1 if it has perspective.
    extent: Vec2,
    size: Vec2,
    pub key_direction: Vec3,
    time: f32,
    pub key_color: Vec3,
    /// Scenery is cut off below this height.
    pub lowest: f32,
    perspective: f32,
    light_count: u32,
    shadow_count: u32,
    padding: u32,
    lights: [[Vec4; 2]; MOST_LIGHTS],
    shadows: [Vec4; MOST_SHADOWS],
}

impl Frame {
    pub fn new(camera: Camera, size: [u32; 2], time: f64) -> Self {
        let Camera { view, projection } = camera;
        Self {
            clip_from_world: projection * view,
            world_from_view: view.inverse(),
            extent: Vec2::new(projection.x_axis.x, projection.y_axis.y).recip(),
            size: Vec2::new(size[0] as f32, size[1] as f32),
            time: time.rem_euclid(TIME_PERIOD) as f32,
            lowest: f32::MIN,
            perspective: 1.0 - projection.w_axis.w,
            ..Self::zeroed()
        }
    }
}

/// A [`Frame`] on the device.
pub struct FrameBuffer {
    buffer: wgpu::Buffer,
    pub binding: wgpu::BindGroup,
}

impl FrameBuffer {
    pub fn new(kit: &Kit) -> Self {
        let buffer = kit.buffer("stage frame", size_of::<Frame>(), wgpu::BufferUsages::UNIFORM);
        let binding = kit.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("stage frame"),
            layout: &kit.frame_layout,
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
        });
        Self { buffer, binding }
    }

    pub fn write(&self, queue: &wgpu::Queue, frame: &Frame) {
        queue.write_buffer(&self.buffer, 0, bytemuck::bytes_of(frame));
    }
}
