//! The three shapes that the scenery is made of. Each is one instance of the shader of its name.

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

/// What a block's sides look like; `block.wgsl` has the same numbers.
#[derive(Clone, Copy)]
pub enum Surface {
    Concrete = 0,
    Louvres = 1,
    /// Emits its colour.
    Emissive = 2,
    Flats = 3,
    Offices = 4,
}

/// An upright box.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Block {
    /// The middle of the block's underside.
    base: Vec3,
    yaw: f32,
    size: Vec3,
    surface: f32,
    color: Vec3,
    /// The height of a row of windows.
    pub storey: f32,
    /// Each block has one light of its own, so that signs can light walls without a loop.
    lamp: Vec3,
    lamp_radius: f32,
    lamp_color: Vec3,
    pub seed: f32,
}

impl Block {
    pub fn lit_by(&mut self, lamp: Vec3, radius: f32, color: Vec3) -> &mut Self {
        self.lamp = lamp;
        self.lamp_radius = radius;
        self.lamp_color = color;
        self
    }
}

/// A limb's material.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Material {
    pub color: Vec3,
    /// The share of `color` that is emitted.
    pub glow: f32,
    pub rim: Vec3,
    pub gloss: f32,
}

impl Material {
    pub const METAL: Self =
        Self { color: Vec3::splat(0.035), glow: 0.0, rim: Vec3::new(0.04, 0.03, 0.09), gloss: 0.4 };

    pub fn glowing(color: Vec3, glow: f32) -> Self {
        Self { color, glow, rim: Vec3::ZERO, gloss: 0.0 }
    }
}

/// Two spheres and the cone that joins them.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Limb {
    from: Vec3,
    from_radius: f32,
    to: Vec3,
    to_radius: f32,
    squash_axis: Vec3,
    squash: f32,
    material: Material,
}

impl Limb {
    /// Flattens the limb to this share of its thickness along a unit vector.
    pub fn squash(&mut self, axis: Vec3, share: f32) {
        self.squash_axis = axis;
        self.squash = share;
    }
}

/// One straight stretch of a smooth, unlit line: neon, rope or cable.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Tube {
    /// The previous point, the two ends, and the next point. At a line's end, the end is repeated.
    points: [Vec3; 4],
    color: Vec3,
    radius: f32,
}

/// A position and a heading to build from, with +Z as the front.
#[derive(Clone, Copy)]
pub struct Transform {
    pub origin: Vec3,
    pub yaw: f32,
}

impl Transform {
    pub const CENTER: Self = Self { origin: Vec3::ZERO, yaw: 0.0 };

    /// On the floor's level, facing the ring. Bearings run from -Z towards +X.
    pub fn around(bearing_degrees: f32, distance: f32) -> Self {
        Self { yaw: -bearing_degrees.to_radians(), ..Self::CENTER }.moved(0.0, 0.0, -distance)
    }

    pub fn at(self, x: f32, y: f32, z: f32) -> Vec3 {
        self.origin + Quat::from_rotation_y(self.yaw) * Vec3::new(x, y, z)
    }

    pub fn moved(self, x: f32, y: f32, z: f32) -> Self {
        Self { origin: self.at(x, y, z), ..self }
    }

    pub fn turned(self, degrees: f32) -> Self {
        Self { yaw: self.yaw + degrees.to_radians(), ..self }
    }
}

#[derive(Clone, Default)]
pub struct Shapes {
    pub blocks: Vec<Block>,
    pub limbs: Vec<Limb>,
    pub tubes: Vec<Tube>,
}

impl Shapes {
    pub fn block(
        &mut self,
        transform: Transform,
        size: [f32; 3],
        surface: Surface,
        color: Vec3,
    ) -> &mut Block {
        self.blocks.push_mut(Block {
            base: transform.origin,
            yaw: transform.yaw,
            size: size.into(),
            surface: f32::from(surface as u8),
            color,
            storey: 1.0,
            lamp_radius: 1.0,
            ..Block::zeroed()
        })
    }

    /// Each end is a centre and a radius.
    pub fn limb(&mut self, from: (Vec3, f32), to: (Vec3, f32), material: Material) -> &mut Limb {
        let ((from, from_radius), (to, to_radius)) = (from, to);
        let (squash_axis, squash) = (Vec3::Y, 1.0);
        self.limbs.push_mut(Limb {
            from,
            from_radius,
            to,
            to_radius,
            squash_axis,
            squash,
            material,
        })
    }

    /// A line that bends gently through the points. Sharp corners need a line each side.
    pub fn line(&mut self, points: &[Vec3], radius: f32, color: Vec3) {
        self.tubes.extend((1..points.len()).map(|end| {
            let indices = [end.saturating_sub(2), end - 1, end, (end + 1).min(points.len() - 1)];
            Tube { points: indices.map(|index| points[index]), color, radius }
        }));
    }

    /// A closed outline with sharp corners.
    pub fn outline(&mut self, corners: [Vec3; 4], radius: f32, color: Vec3) {
        for side in 0..4 {
            self.line(&[corners[side], corners[(side + 1) % 4]], radius, color);
        }
    }

    pub fn extend(&mut self, other: &Self) {
        self.blocks.extend_from_slice(&other.blocks);
        self.limbs.extend_from_slice(&other.limbs);
        self.tubes.extend_from_slice(&other.tubes);
    }
}

/// The colour of unlit rails, struts and cables.
pub const IRON: Vec3 = Vec3::new(0.006, 0.005, 0.012);

/// Points along a slack cable.
pub fn slack(from: Vec3, to: Vec3, sag: f32) -> [Vec3; 17] {
    std::array::from_fn(|index| {
        let t = index as f32 / 16.0;
        from.lerp(to, t) - Vec3::Y * (4.0 * t * (1.0 - t) * sag)
    })
}
