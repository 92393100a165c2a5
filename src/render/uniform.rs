//! `View` of `shaders/draw/view.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{DMat4, DVec4, Mat4, Vec3, Vec4};

use super::{Camera, Light, Lighting, Motion};

const MAX_LIGHTS: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ViewUniform {
    to_clip: Mat4,
    pub eye: Vec3,
    pixel_base: f32,
    pub forward: Vec3,
    pixel_slope: f32,
    right: Vec3,
    haze_start: f32,
    up: Vec3,
    haze_slope: f32,
    unproject: Vec4,
    size: [f32; 2],
    light_count: u32,
    has_scene: u32,
    sun_direction: Vec4,
    sun_color: Vec4,
    ambient: Vec4,
    haze_color: Vec4,
    lights: [[Vec4; 2]; MAX_LIGHTS],
    to_steady_clip: Mat4,
    to_previous_clip: Mat4,
}

impl ViewUniform {
    /// `lights` are the effects' own. They get the slots that the host's lights leave free, and up
    /// to half of all slots even if the host could fill them.
    pub fn new(
        camera: Camera,
        size: [u32; 2],
        lighting: &Lighting,
        lights: &[Light],
        has_scene: bool,
    ) -> Self {
        let (view, projection) = (camera.view.as_dmat4(), camera.projection.as_dmat4());
        let (to_world, from_clip) = (view.inverse(), projection.inverse());
        let axis = |column: DVec4| column.truncate().normalize_or_zero().as_vec3();
        // Clip space is 2 high, and its w is the depth in perspective and 1 otherwise.
        let pixel = 2.0 / (projection.y_axis.y.abs() * f64::from(size[1]));
        let haze = lighting.haze;
        let mut uniform = Self {
            to_clip: (projection * DMat4 { w_axis: DVec4::W, ..view }).as_mat4(),
            eye: to_world.w_axis.truncate().as_vec3(),
            pixel_base: (pixel * projection.w_axis.w) as f32,
            forward: -axis(to_world.z_axis),
            pixel_slope: (pixel * -projection.z_axis.w) as f32,
            right: axis(to_world.x_axis),
            haze_start: haze.map_or(0.0, |haze| haze.start),
            up: axis(to_world.y_axis),
            haze_slope: haze.map_or(0.0, |haze| 1.0 / (haze.end - haze.start).max(1e-3)),
            unproject: DVec4::new(
                -from_clip.z_axis.z,
                -from_clip.w_axis.z,
                from_clip.z_axis.w,
                from_clip.w_axis.w,
            )
            .as_vec4(),
            size: size.map(|side| side as f32),
            light_count: 0,
            has_scene: has_scene.into(),
            sun_direction: lighting.sun_direction.extend(0.0),
            sun_color: lighting.sun_color.extend(0.0),
            ambient: lighting.ambient.extend(0.0),
            haze_color: haze.map_or(Vec3::ZERO, |haze| haze.color).extend(0.0),
            lights: Zeroable::zeroed(),
            to_steady_clip: Mat4::ZERO,
            to_previous_clip: Mat4::ZERO,
        };
        let hosts = &lighting.lights
            [..lighting.lights.len().min(MAX_LIGHTS - lights.len().min(MAX_LIGHTS / 2))];
        // A host may well pass the effects' lights back among its own.
        let all = hosts.iter().chain(lights.iter().filter(|light| !hosts.contains(light)));
        for (slot, light) in uniform.lights.iter_mut().zip(all.filter(|light| light.radius > 0.0)) {
            *slot = [light.position.extend(1.0 / light.radius), light.color.extend(0.0)];
            uniform.light_count += 1;
        }
        uniform
    }

    pub fn with_motion(self, motion: Option<Motion>) -> Self {
        let Some(Motion { camera, previous, .. }) = motion else { return self };
        let [to_steady_clip, to_previous_clip] = [camera, previous].map(|it| {
            let to_view = it.view.as_dmat4() * DMat4::from_translation(self.eye.as_dvec3());
            (it.projection.as_dmat4() * to_view).as_mat4()
        });
        Self { to_steady_clip, to_previous_clip, ..self }
    }

    /// The same view for a layer whose resolution is halved this many times. The layer's size is
    /// rounded up, so the picture fills a little less than all of it.
    pub fn reduced(&self, reduction: u8) -> Self {
        let scale = f32::from(1u8 << reduction);
        let [x, y] = self.size.map(|side| side / ((side / scale).ceil() * scale));
        let shrink = Mat4::from_translation(Vec3::new(x - 1.0, 1.0 - y, 0.0))
            * Mat4::from_scale(Vec3::new(x, y, 1.0));
        Self { to_clip: shrink * self.to_clip, ..*self }
    }
}
