//! A `draw` block as it is planned.

use std::sync::Arc;

use super::{Backend, Code};
use crate::asset::{Model, Texture};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DrawKind {
    Sprite,
    Streak,
    Ring,
    Trail,
    Ribbon,
    Mesh,
    Points,
    Light,
}

impl DrawKind {
    pub fn can_splat(self) -> bool {
        matches!(self, Self::Sprite | Self::Streak)
    }

    pub fn is_strip(self) -> bool {
        matches!(self, Self::Trail | Self::Ribbon)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Blend {
    Add,
    Over,
    Translucent,
    Opaque,
    Nearest,
}

/// What the vertex stage works out for the hand-written geometry, in the world's space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// Where the particle is before anything that depends on the view. It is sorted by this, and
    /// strips turn by it.
    Center,
    /// 0 where nothing is drawn.
    Shown,
    /// Strips join where this is equal.
    Strand,
    /// The centre, or the corner if the draw has a `place` block.
    Position,
    Size,
    Angle,
    /// A streak's travel, the direction that a quad or strip faces, or a mesh's X axis.
    Axis,
    AxisY,
    AxisZ,
    Thickness,
    Along,
    Blur,
    DensityGlow,
    /// How far `Position` has moved since the frame before, if the host wants motion vectors.
    Travel,
}

impl Field {
    pub fn width(self) -> usize {
        use Field::*;
        if matches!(self, Center | Position | Axis | AxisY | AxisZ | Travel) { 3 } else { 1 }
    }
}

/// What is fixed for a draw and decides its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub kind: DrawKind,
    pub blend: Blend,
    pub soft: bool,
    pub lit: bool,
    /// How many times the resolution is halved.
    pub reduction: u8,
    pub shaded: bool,
    pub placed: bool,
    pub faced: bool,
    /// Whether those of its quads that are small on the screen may go through the compute rasterizer.
    pub splatted: bool,
    /// Whether its points may have `blur`, and `density_glow`.
    pub blurred: bool,
    pub glowing: bool,
    /// Whether it counts the pixels that it shades, in place of colouring them.
    pub counted: bool,
    /// Whether the target holds sRGB codes, which the hardware does not make.
    pub encoded: bool,
}

#[derive(Clone, Debug)]
pub struct Draw {
    pub key: PipelineKey,
    pub order: f64,
    /// Metres.
    pub soft: f32,
    /// Points for each particle: more than one only for a trail.
    pub points: u32,
    /// On the CPU, the part that does not depend on the view. It starts with [`Field::Center`],
    /// [`Field::Shown`] and [`Field::Strand`], and its outputs are carried to `vertex`.
    pub feed: Option<Code>,
    /// Gives `fields`, then what is carried to `pixel`.
    pub vertex: Code,
    pub fields: Vec<Field>,
    /// Gives colour, alpha and glow.
    pub pixel: Code,
    /// Each texture, and whether it repeats.
    pub textures: Vec<(Arc<Texture>, bool)>,
    pub model: Option<Arc<Model>>,
}

impl Draw {
    /// Where [`Field::Shown`] is in a feed.
    pub const SHOWN: usize = 3;
    /// Where a light's size is in its feed. Its colour follows.
    pub const LIGHT: usize = 5;
    /// Below this many particles, the rasterizer's own passes cost more than it saves.
    pub const MIN_SPLATTED: u32 = 1 << 16;

    /// The words of `vertex` that are fields.
    pub fn field_words(&self) -> usize {
        self.fields.iter().map(|field| field.width()).sum()
    }

    /// The code that reads particles and uniforms.
    pub fn first_stage(&self) -> &Code {
        self.feed.as_ref().unwrap_or(&self.vertex)
    }

    pub fn hardware_because(&self, backend: Backend, room: f64) -> Option<&'static str> {
        self.key.hardware_because(!self.textures.is_empty(), backend, room)
    }
}

impl PipelineKey {
    /// Whether it writes depth.
    pub fn is_solid(self) -> bool {
        matches!(self.blend, Blend::Opaque | Blend::Nearest) && !self.blurred
    }

    /// What keeps a sprite or streak from the compute rasterizer, if anything does.
    pub fn hardware_because(
        self,
        textured: bool,
        backend: Backend,
        room: f64,
    ) -> Option<&'static str> {
        let causes = [
            (backend == Backend::Cpu, "it runs on the CPU"),
            (room < Draw::MIN_SPLATTED.into(), "an instance has under 65,536 particles"),
            (self.blend != Blend::Add, "its `blend` is not `add`"),
            (
                self.reduction > 0 || self.soft || self.lit,
                "it is `soft`, `lit` or at a reduced `resolution`",
            ),
            (self.placed || textured, "it has a `place` block or a texture"),
        ];
        causes.into_iter().find_map(|(holds, cause)| holds.then_some(cause))
    }

    /// Whether it is drawn into a layer of its own, which has no depth buffer.
    pub fn is_layered(self) -> bool {
        self.reduction > 0 || self.blend == Blend::Translucent
    }

    /// Whether its pixels compare their depth with the scene's.
    pub fn reads_scene(self) -> bool {
        self.is_layered() || self.soft && !self.is_solid()
    }
}
