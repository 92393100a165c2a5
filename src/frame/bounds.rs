//! Boxes around instances, and the test of whether a view can see one.

use glam::{DMat4, DVec3, DVec4, Mat4, Vec3, Vec4};

use crate::Camera;

/// Pixels by which a shape may outgrow its bounds: a blurred point, or a thin strip that is widened
/// at a quarter of the resolution.
const MARGIN: f64 = 32.0;
/// A box with a corner further out than this many metres counts as unbounded.
const MAX_COORDINATE: f64 = 1e12;

/// An axis-aligned box in the world.
#[derive(Clone, Copy)]
pub struct Bounds {
    low: DVec3,
    high: DVec3,
}

impl Bounds {
    /// `None` if the box is too large to be of use, or not finite.
    pub fn new(low: DVec3, high: DVec3) -> Option<Self> {
        (low.abs().max(high.abs()).cmplt(DVec3::splat(MAX_COORDINATE)).all())
            .then_some(Self { low, high })
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The greatest value of a plane's equation inside the box.
    fn max_along(&self, plane: DVec4) -> f64 {
        let corner = DVec3::select(plane.truncate().cmpge(DVec3::ZERO), self.high, self.low);
        plane.dot(corner.extend(1.0))
    }
}

/// The part of the world that a view shows.
#[derive(Clone, Copy)]
pub struct Frustum {
    /// Each equation is positive on the inside.
    planes: [DVec4; 6],
    /// The equation that gives [`MARGIN`] in metres, at a position.
    margin: DVec4,
    to_clip: Mat4,
}

impl Frustum {
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        let projection = camera.projection.as_dmat4();
        let rows: DMat4 = (projection * camera.view.as_dmat4()).transpose();
        let [x, y, z, w] = [rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis];
        let pixels =
            [projection.x_axis.x * f64::from(size[0]), projection.y_axis.y * f64::from(size[1])];
        Self {
            to_clip: rows.transpose().as_mat4(),
            planes: [w + x, w - x, w + y, w - y, z, w - z],
            margin: w * (2.0 * MARGIN / pixels[0].abs().min(pixels[1].abs())),
        }
    }

    /// Whether a point is outside the view.
    #[inline]
    pub fn excludes_point(&self, point: Vec3) -> bool {
        let clip = self.to_clip * point.extend(1.0);
        clip.abs().cmpgt(Vec4::splat(clip.w)).any() | (clip.z < 0.0)
    }

    /// Whether nothing inside `bounds` can reach a pixel of the view.
    pub fn excludes(&self, bounds: &Bounds) -> bool {
        // Far from the origin, the device's own rounding counts too.
        let rounding = bounds.low.abs().max(bounds.high.abs()).max_element() * 1e-6;
        let margin = bounds.max_along(self.margin).max(0.0) + rounding;
        let padded = Bounds { low: bounds.low - margin, high: bounds.high + margin };
        self.planes.iter().any(|&plane| padded.max_along(plane) < 0.0)
    }
}
