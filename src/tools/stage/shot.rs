//! What one frame shows, and from where.

use glam::Vec3;
use glam::camera::rh::{proj::directx, view::look_to_mat4};

use crate::{Camera, Light};

const NEAR: f32 = 0.1;
const FAR: f32 = 120.0;
/// The scenery ends this far from the origin.
const SCENERY_RADIUS: f32 = 90.0;

/// One frame of the stage.
///
/// The default is an empty ring at 1280x720, seen from lower than the game's camera so that the
/// skyline shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shot<'a> {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Where the camera is.
    pub eye: Vec3,
    /// The point in the middle of the picture.
    pub look: Vec3,
    /// The vertical field of view of a perspective camera, in degrees.
    pub fov_degrees: f32,
    /// Makes the camera orthographic, showing this many metres from top to bottom.
    pub orthographic_height: Option<f32>,
    /// The time in seconds, which animates the floor's ripples and the fighters' idle bob.
    pub time: f64,
    /// The stand-in fighters, of which the arena shows the first four.
    pub fighters: &'a [Fighter],
    /// The effects' point lights. The first 16 light the arena.
    pub lights: &'a [Light],
}

impl Default for Shot<'_> {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            eye: Vec3::new(0.0, 4.4, 12.6),
            look: Vec3::new(0.0, 2.0, 0.0),
            fov_degrees: 50.0,
            orthographic_height: None,
            time: 0.0,
            fighters: &[],
            lights: &[],
        }
    }
}

impl Shot<'_> {
    /// The camera of the main view. Looking straight down, the top of the picture is -Z.
    pub fn camera(&self) -> Camera {
        let forward = (self.look - self.eye).normalize_or(Vec3::NEG_Z);
        let is_vertical = forward.x.hypot(forward.z) < 1e-5;
        let up = if is_vertical { Vec3::Z * forward.y } else { Vec3::Y };
        let aspect = self.size[0].max(1) as f32 / self.size[1].max(1) as f32;
        let far = FAR.max(self.eye.length().max(self.eye.distance(self.look)) + SCENERY_RADIUS);
        let projection = match self.orthographic_height {
            Some(height) => {
                let top = height.max(1e-4) / 2.0;
                directx::orthographic(-top * aspect, top * aspect, -top, top, NEAR, far)
            }
            None => {
                let fov = self.fov_degrees.clamp(0.01, 179.0).to_radians();
                directx::perspective(fov, aspect, NEAR, far)
            }
        };
        Camera { view: look_to_mat4(self.eye, forward, up), projection }
    }
}

/// A stand-in boxer, about 1.8 metres tall. The default stands at the origin, facing +Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fighter {
    /// The point between the feet.
    pub position: Vec3,
    /// The way the fighter faces; only its horizontal part counts.
    pub facing: Vec3,
    /// The linear colour of gloves, trunks and rim light.
    pub color: Vec3,
    /// From 0 to 1: how far the punching arm is extended.
    pub punch: f32,
    /// From 0 to 1: how tightly the gloves cover the face.
    pub guard: f32,
    /// From 0 to 1: how far a blow has knocked the fighter back.
    pub recoil: f32,
    /// From 0, standing, to 1, lying face up behind `position`.
    pub fallen: f32,
}

impl Default for Fighter {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            facing: Vec3::Z,
            color: super::palette::PINK,
            punch: 0.0,
            guard: 0.0,
            recoil: 0.0,
            fallen: 0.0,
        }
    }
}
