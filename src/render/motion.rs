//! Motion vectors, for temporal anti-aliasing, upscalers and motion blur.

use super::{RenderResources, resources::RenderState};
use crate::Camera;

/// The texture and cameras for a view's motion vectors. A vector is a pixel's position in the
/// previous frame minus its position now, in texture coordinates.
#[derive(Clone, Copy, Debug)]
pub struct Motion<'a> {
    /// The texture to write to. It has the format of [`Options::motion`](crate::Options::motion), and the size and samples
    /// of the view. Pixels that no particle covers keep what they hold.
    pub vectors: &'a wgpu::TextureView,
    /// The view's camera, without its jitter.
    pub camera: Camera,
    /// The view's camera in the previous frame, without its jitter.
    pub previous: Camera,
}

/// How a draw writes vectors of this `format`, given its `groups` and vertices.
pub fn setup(
    resources: &RenderResources,
    format: wgpu::TextureFormat,
    colored: RenderState,
) -> RenderState {
    let mut depth = resources.depth_test(false);
    // A solid is tested against its own depth, which another pipeline may have rounded otherwise.
    let nearer = if resources.target.reversed_depth { 4 } else { -4 };
    if let Some(depth) = &mut depth {
        depth.bias.constant = nearer;
    }
    RenderState {
        colors: vec![format],
        blend: None,
        depth,
        samples: resources.target.samples,
        ..colored
    }
}
