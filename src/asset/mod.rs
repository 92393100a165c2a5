//! Decoded textures and models, as effects use them.

mod accessor;
mod error;
mod files;
mod model;
mod sample;
mod solids;
mod texture;

use glam::Vec3;

pub use error::{DecodeError, FileError};
pub(crate) use files::{Content, Inputs, ReadFiles};
pub(crate) use model::buffer_files;

/// An image with its mipmaps.
#[derive(Debug, PartialEq)]
pub struct Texture {
    /// The width of level 0, in pixels.
    pub width: u32,
    /// The height of level 0, in pixels.
    pub height: u32,
    /// Every level from the largest down to 1x1, one after another: sRGB with straight alpha, top
    /// row first.
    pub pixels: Vec<[u8; 4]>,
}

/// A point on a surface: a mesh's vertex, or an entry of a `points(...)` list.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Point {
    /// The point's position.
    pub position: Vec3,
    /// The surface's unit normal at the point.
    pub normal: Vec3,
    /// The colour, in linear light.
    pub color: Vec3,
}

/// Triangles, or a point cloud when there are no indices.
#[derive(Debug, Default, PartialEq)]
pub struct Model {
    /// The triangles' vertices, or the points of a point cloud.
    pub vertices: Vec<Point>,
    /// Three indices into `vertices` for each triangle, anticlockwise seen from outside.
    pub indices: Vec<u32>,
}
