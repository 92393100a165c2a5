//! The pictures that a host asks for.

use crate::{Camera, Lighting};

/// One picture to draw the effects into, over what it already holds.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The camera that the picture is seen through.
    pub camera: Camera,
    /// The colour attachment: a view of the whole of a texture's first mip level.
    pub color: &'a wgpu::TextureView,
    /// The scene's depth. It needs `TEXTURE_BINDING`, for `points`, `soft`, `translucent` and
    /// reduced `resolution`, unless it is multisampled on OpenGL or WebGL2.
    pub depth: Option<&'a wgpu::TextureView>,
    /// The lights and fog for `lit` particles.
    pub lighting: &'a Lighting,
}
