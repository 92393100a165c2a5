//! What a host tells the renderer about its targets, cameras and lights.

use glam::{Mat4, Vec2, Vec3};

/// The formats that every view will be drawn into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The colour attachment's format.
    pub color: wgpu::TextureFormat,
    /// The depth attachment's format, if there is one.
    pub depth: Option<wgpu::TextureFormat>,
    /// Samples a pixel.
    pub samples: u32,
    /// Whether nearer is greater in the depth buffer.
    pub reversed_depth: bool,
}

/// A perspective or orthographic camera, right-handed and looking down -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// World space to view space.
    pub view: Mat4,
    /// View space to clip space, with depth in 0..1.
    pub projection: Mat4,
}

impl Camera {
    /// With its picture of `size` moved right and down by `pixels`, for temporal anti-aliasing.
    pub fn jittered(self, pixels: Vec2, size: [u32; 2]) -> Self {
        let shift = Vec2::new(2.0, -2.0) * pixels / Vec2::from(size.map(|side| side as f32));
        Self { projection: Mat4::from_translation(shift.extend(0.0)) * self.projection, ..self }
    }
}

/// A point light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where it is.
    pub position: Vec3,
    /// It gives `color * (1 - (distance / radius)²)²`, so nothing from here outwards.
    pub radius: f32,
    /// Linear light.
    pub color: Vec3,
}

/// Distance fog, which rises linearly from none at `start` to full at `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Haze {
    /// Linear light.
    pub color: Vec3,
    /// Metres from the camera.
    pub start: f32,
    /// Metres from the camera.
    pub end: f32,
}

/// What lights `lit` particles, beside the effects' own `light` draws.
#[derive(Clone, Debug, PartialEq)]
pub struct Lighting {
    /// A unit vector towards the sun.
    pub sun_direction: Vec3,
    /// Linear light.
    pub sun_color: Vec3,
    /// Linear light from every side.
    pub ambient: Vec3,
    /// The host's point lights.
    pub lights: Vec<Light>,
    /// Distance fog.
    pub haze: Option<Haze>,
}

impl Default for Lighting {
    /// A white sun from above and to the right, and a little ambient light.
    fn default() -> Self {
        Self {
            sun_direction: Vec3::new(6.0, 14.0, 8.0).normalize(),
            sun_color: Vec3::splat(0.75),
            ambient: Vec3::splat(0.25),
            lights: Vec::new(),
            haze: None,
        }
    }
}

/// One picture to draw the effects into, over what it already holds.
#[derive(Clone, Copy)]
pub struct View<'a> {
    /// Where it is seen from.
    pub camera: Camera,
    /// The colour attachment: the whole of a texture's first level.
    pub color: &'a wgpu::TextureView,
    /// The scene's depth. It needs `TEXTURE_BINDING`, for `points`, `soft`, `translucent` and
    /// reduced `resolution`, unless it is multisampled on OpenGL or WebGL2.
    pub depth: Option<&'a wgpu::TextureView>,
    /// What lights `lit` particles.
    pub lighting: &'a Lighting,
}

/// A host's own lighting and shadows, for `lit` particles.
#[derive(Clone, Debug)]
pub struct HostLighting {
    /// WGSL that defines
    /// `fn host_light(position: vec3f, normal: vec3f, built_in: vec3f) -> vec3f`: the light that a
    /// pixel's colour is multiplied by. `built_in` is what [`Lighting`] gives there. Its other
    /// names should start with `host_`, and its bindings are in group 3.
    pub wgsl: String,
    /// The layout of group 3, if it has bindings.
    pub layout: Option<wgpu::BindGroupLayout>,
}
