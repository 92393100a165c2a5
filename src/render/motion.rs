//! Motion vectors, for temporal anti-aliasing, upscalers and motion blur.

use super::{Camera, Frame, RenderResources, View, resources::RenderState};
use crate::Error;

/// Where a view's motion vectors go. Each is the place that its pixel had in the frame before, less
/// the place that it has now, in texture coordinates.
#[derive(Clone, Copy)]
pub struct Motion<'a> {
    /// It has the format of [`Options::motion`](crate::Options::motion), and the size and samples
    /// of the view. Pixels that no particle covers keep what they hold.
    pub vectors: &'a wgpu::TextureView,
    /// The view's camera, without its jitter.
    pub camera: Camera,
    /// The same in the frame before.
    pub previous: Camera,
}

/// How a draw writes vectors of this `format`, given its `groups` and vertices.
pub fn setup(
    kit: &RenderResources,
    format: wgpu::TextureFormat,
    colored: RenderState,
) -> RenderState {
    let mut depth = kit.depth_test(false);
    // A solid is tested against its own depth, which another pipeline may have rounded otherwise.
    let nearer = if kit.target.reversed_depth { 4 } else { -4 };
    depth.iter_mut().for_each(|depth| depth.bias.constant = nearer);
    RenderState { colors: vec![format], blend: None, depth, samples: kit.target.samples, ..colored }
}

impl Frame {
    pub(super) fn check_motion(&self, view: &View, motion: &Motion) -> Result<(), Error> {
        let (vectors, color) = (motion.vectors.texture(), view.color.texture());
        if self.kit.motion != Some(vectors.format()) {
            return Err(Error::View(format!(
                "the motion vectors are {:?}, and `Options::motion` is {:?}",
                vectors.format(),
                self.kit.motion
            )));
        }
        if (vectors.size(), vectors.sample_count()) != (color.size(), color.sample_count()) {
            return Err(Error::View(
                "the colour and motion textures differ in size or samples".into(),
            ));
        }
        Ok(())
    }
}
