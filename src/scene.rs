//! The host's cameras and lights.

use glam::{Mat4, Vec2, Vec3};

/// A perspective or orthographic camera, right-handed and looking down -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// World space to view space.
    pub view: Mat4,
    /// View space to clip space, with depth in 0..1.
    pub projection: Mat4,
}

impl Camera {
    /// This camera with its picture shifted right and down by `pixels`, for temporal anti-aliasing.
    /// `size` is the picture's width and height in pixels.
    pub fn jittered(self, pixels: Vec2, size: [u32; 2]) -> Self {
        let shift = Vec2::new(2.0, -2.0) * pixels / Vec2::from(size.map(|side| side as f32));
        Self { projection: Mat4::from_translation(shift.extend(0.0)) * self.projection, ..self }
    }
}

/// A point light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// The light's position in world space.
    pub position: Vec3,
    /// The distance in metres at which the light ends. Nearer than that, it gives
    /// `color * (1 - (distance / radius)²)²`.
    pub radius: f32,
    /// The colour and intensity at the light's centre, in linear RGB.
    pub color: Vec3,
}

/// Distance fog, which rises linearly from none at `start` to full at `end`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Haze {
    /// The fog's colour, in linear RGB.
    pub color: Vec3,
    /// The distance from the camera at which the fog begins, in metres.
    pub start: f32,
    /// The distance from the camera at which the fog is full, in metres.
    pub end: f32,
}

/// The scene's lights and fog, for `lit` particles. The effects' own `light` draws add to them.
#[derive(Clone, Debug, PartialEq)]
pub struct Lighting {
    /// A unit vector towards the sun.
    pub sun_direction: Vec3,
    /// The sun's colour and intensity, in linear RGB.
    pub sun_color: Vec3,
    /// The light that arrives equally from all directions, in linear RGB.
    pub ambient: Vec3,
    /// The host's point lights.
    pub lights: Vec<Light>,
    /// The fog that `lit` particles fade into, if any.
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
