//! The built-in solids: white, 1 across, centred, with their axis along Y.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec2};

use super::{Model, Point};

/// A multiple of four, so that a round solid reaches its full width along X and Z.
const SEGMENTS: u32 = 12;
const SPHERE_BANDS: u32 = 6;

impl Model {
    /// A cube of side 1: 12 triangles.
    pub fn cube() -> Self {
        let mut model = Self::default();
        for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let across = Vec3::new(normal.z, normal.x, normal.y);
            let up = normal.cross(across);
            let first = model.vertices.len() as u32;
            let corners = [-across - up, across - up, across + up, up - across];
            model.vertices.extend(corners.map(|corner| white((normal + corner) / 2.0, normal)));
            model.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        }
        model
    }

    /// A sphere of diameter 1: 120 triangles.
    pub fn sphere() -> Self {
        let outline = (0..=SPHERE_BANDS).map(|band| {
            let (sin, cos) = (PI * band as f32 / SPHERE_BANDS as f32).sin_cos();
            let normal = vec2(if band == SPHERE_BANDS { 0.0 } else { sin }, -cos);
            (normal / 2.0, normal)
        });
        Self::default().revolved(&outline.collect::<Vec<_>>())
    }

    /// A cylinder of diameter and height 1: 48 triangles.
    pub fn cylinder() -> Self {
        Self::default()
            .revolved_line(vec2(0.0, -0.5), vec2(0.5, -0.5))
            .revolved_line(vec2(0.5, -0.5), vec2(0.5, 0.5))
            .revolved_line(vec2(0.5, 0.5), vec2(0.0, 0.5))
    }

    /// A cone of diameter and height 1, with its tip up: 24 triangles.
    pub fn cone() -> Self {
        Self::default()
            .revolved_line(vec2(0.0, -0.5), vec2(0.5, -0.5))
            .revolved_line(vec2(0.5, -0.5), vec2(0.0, 0.5))
    }

    fn revolved_line(self, from: Vec2, to: Vec2) -> Self {
        let normal = (from - to).perp().normalize();
        self.revolved(&[(from, normal), (to, normal)])
    }

    /// Adds the surface that an outline sweeps about Y. Each point of the outline is a position and
    /// a normal, both as radius and height.
    fn revolved(mut self, outline: &[(Vec2, Vec2)]) -> Self {
        let first = self.vertices.len() as u32;
        for &(position, normal) in outline {
            self.vertices.extend((0..SEGMENTS).map(|segment| {
                let (sin, cos) = (TAU * segment as f32 / SEGMENTS as f32).sin_cos();
                let swept = |flat: Vec2| Vec3::new(flat.x * sin, flat.y, flat.x * cos);
                white(swept(position), swept(normal))
            }));
        }
        for (band, [(low, _), (high, _)]) in (0..).zip(outline.array_windows()) {
            for segment in 0..SEGMENTS {
                let [a, b] =
                    [segment, segment + 1].map(|at| first + band * SEGMENTS + at % SEGMENTS);
                // On the axis, one of a quad's two triangles has no area.
                if low.x > 0.0 {
                    self.indices.extend([a, b, b + SEGMENTS]);
                }
                if high.x > 0.0 {
                    self.indices.extend([a, b + SEGMENTS, a + SEGMENTS]);
                }
            }
        }
        self
    }
}

fn white(position: Vec3, normal: Vec3) -> Point {
    Point { position, normal, color: Vec3::ONE }
}
