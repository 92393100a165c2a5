//! A planned `draw` block.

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
    /// Whether the compute rasterizer can draw this kind's quads.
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
    /// The particle's position before anything that depends on the view. Sorting and the joins of
    /// strips use it.
    Center,
    /// 1 if the particle is drawn, else 0.
    Shown,
    /// Two neighbouring points of a strip are joined if they have the same value here.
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

/// The settings of a draw that decide its pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub kind: DrawKind,
    pub blend: Blend,
    pub soft: bool,
    pub lit: bool,
    /// How many times the resolution is halved.
    pub reduction: u8,
    /// Whether the draw has a `shade` block.
    pub shaded: bool,
    /// Whether the draw has a `place` block.
    pub placed: bool,
    /// Whether the draw sets `face`.
    pub faced: bool,
    /// Whether quads that are small on the screen may go through the compute rasterizer.
    pub splatted: bool,
    /// Whether the draw sets `blur`.
    pub blurred: bool,
    /// Whether the draw sets `density_glow`.
    pub glowing: bool,
    /// Whether the pipeline counts overdraw instead of writing colour.
    pub counted: bool,
    /// Whether the shader must encode sRGB itself, because the target's format does not.
    pub encoded: bool,
}

#[derive(Clone, Debug)]
pub struct Draw {
    pub key: PipelineKey,
    pub order: f64,
    /// The distance in metres over which the draw fades near the scene.
    pub soft: f32,
    /// Points for each particle: more than one only for a trail.
    pub points: u32,
    /// For a CPU emitter, the part of the draw that does not depend on the view. Its outputs start
    /// with [`Field::Center`], [`Field::Shown`] and [`Field::Strand`], and `vertex` reads them as
    /// carried values.
    pub feed: Option<Code>,
    /// The vertex stage. Its outputs are `fields`, then the values that are carried to `pixel`.
    pub vertex: Code,
    pub fields: Vec<Field>,
    /// The pixel stage. Its outputs are colour, alpha and glow.
    pub pixel: Code,
    /// Each texture, and whether it repeats.
    pub textures: Vec<(Arc<Texture>, bool)>,
    pub model: Option<Arc<Model>>,
}

impl Draw {
    /// The index of [`Field::Shown`] among a feed's outputs.
    pub const SHOWN: usize = 3;
    /// The index of a light's size among its feed's outputs. The colour follows.
    pub const LIGHT: usize = 5;
    /// Below this many particles, the rasterizer's own passes cost more than it saves.
    pub const MIN_SPLATTED: u32 = 1 << 16;

    /// How many of `vertex`'s outputs are fields.
    pub fn field_words(&self) -> usize {
        self.fields.iter().map(|field| field.width()).sum()
    }

    /// The stage that reads columns and uniforms: the feed on the CPU, else the vertex stage.
    pub fn first_stage(&self) -> &Code {
        self.feed.as_ref().unwrap_or(&self.vertex)
    }

    /// Why the draw cannot use the compute rasterizer at this `capacity`, or `None` if it can.
    pub fn hardware_because(&self, backend: Backend, capacity: f64) -> Option<&'static str> {
        self.key.hardware_because(!self.textures.is_empty(), backend, capacity)
    }
}

impl PipelineKey {
    /// Whether the draw writes depth.
    pub fn is_solid(self) -> bool {
        matches!(self.blend, Blend::Opaque | Blend::Nearest) && !self.blurred
    }

    /// Why a sprite or streak cannot use the compute rasterizer, or `None` if it can.
    pub fn hardware_because(
        self,
        textured: bool,
        backend: Backend,
        capacity: f64,
    ) -> Option<&'static str> {
        let causes = [
            (backend == Backend::Cpu, "it runs on the CPU"),
            (capacity < Draw::MIN_SPLATTED.into(), "an instance has under 65,536 particles"),
            (self.blend != Blend::Add, "its `blend` is not `add`"),
            (
                self.reduction > 0 || self.soft || self.lit,
                "it is `soft`, `lit` or at a reduced `resolution`",
            ),
            (self.placed || textured, "it has a `place` block or a texture"),
        ];
        causes.into_iter().find_map(|(holds, cause)| holds.then_some(cause))
    }

    /// Whether the draw goes to an off-screen layer, which has no depth buffer.
    pub fn is_layered(self) -> bool {
        self.reduction > 0 || self.blend == Blend::Translucent
    }

    /// Whether the pixel stage reads the scene's depth.
    pub fn reads_scene(self) -> bool {
        self.is_layered() || self.soft && !self.is_solid()
    }
}
