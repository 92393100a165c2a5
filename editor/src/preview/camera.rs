//! The viewport's camera.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use mizzle::{Pack, stage::Shot, tools::Script};

/// An orbit camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The camera's position.
    pub eye: Vec3,
    /// The point that the camera looks at and orbits.
    pub look: Vec3,
    /// The vertical field of view.
    pub fov_degrees: f32,
}

impl Camera {
    /// A scene's own camera, or else one that suits the script.
    pub(super) fn of_game(pack: &Pack, script: &Script, time: f64) -> Self {
        let Shot { eye, look, fov_degrees, .. } = Shot::default();
        match script {
            Script::Effect(name) if !pack.ambient().contains(name) => {
                Self { eye: Vec3::new(0.0, 2.6, 6.4), look: Vec3::Y * 1.3, fov_degrees }
            }
            Script::Scene(name)
                if let Some(key) = pack.scenes().get(name).and_then(|it| it.camera(time)) =>
            {
                Self { eye: key.eye, look: key.look, fov_degrees: key.fov }
            }
            _ => Self { eye, look, fov_degrees },
        }
    }

    pub(super) fn shot(self, size: [u32; 2]) -> Shot<'static> {
        Shot {
            size,
            eye: self.eye,
            look: self.look,
            fov_degrees: self.fov_degrees,
            ..Shot::default()
        }
    }

    /// Right, up and forward.
    fn axes(self) -> [Vec3; 3] {
        let forward = (self.look - self.eye).normalize_or(Vec3::NEG_Z);
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        [right, right.cross(forward), forward]
    }

    /// The height of the view frustum at a distance of one metre.
    fn frustum_height(self) -> f32 {
        2.0 * (self.fov_degrees.to_radians() / 2.0).tan()
    }

    /// The camera orbited about its look point. `drag` is in viewport heights, with y down.
    pub fn orbited(self, drag: Vec2) -> Self {
        const RADIANS: f32 = 3.0;
        let offset = self.eye - self.look;
        let pitch = offset.y.atan2(offset.xz().length()) + drag.y * RADIANS;
        let yaw = offset.x.atan2(offset.z) - drag.x * RADIANS;
        let turn = Quat::from_rotation_y(yaw) * Quat::from_rotation_x(-pitch.clamp(-1.5, 1.5));
        Self { eye: self.look + turn * Vec3::Z * offset.length(), ..self }
    }

    /// The camera panned so that the look point follows `drag`, which is in viewport heights.
    pub fn panned(self, drag: Vec2) -> Self {
        let [right, up, _] = self.axes();
        let shift =
            (up * drag.y - right * drag.x) * self.frustum_height() * self.eye.distance(self.look);
        Self { eye: self.eye + shift, look: self.look + shift, ..self }
    }

    /// The camera with its distance to the look point divided by `factor`.
    pub fn zoomed(self, factor: f32) -> Self {
        let distance = (self.eye.distance(self.look) / factor).clamp(0.2, 200.0);
        Self { eye: self.look - self.axes()[2] * distance, ..self }
    }

    /// The world position under `point`, at the view depth of `depth_of`, or on the floor if that
    /// is nearer. `point` is in viewport heights from the centre, with y down.
    pub fn unproject(self, point: Vec2, depth_of: Vec3) -> Vec3 {
        let [right, up, forward] = self.axes();
        let ray = forward + (right * point.x - up * point.y) * self.frustum_height();
        let depth = (depth_of - self.eye).dot(forward).max(0.5);
        let to_floor = Some(-self.eye.y / ray.y).filter(|&distance| distance > 0.0);
        self.eye + ray * to_floor.map_or(depth, |floor| floor.min(depth))
    }

    /// Where a world position appears, in viewport heights from the centre. `None` if it is behind
    /// the camera.
    pub fn project(self, position: Vec3) -> Option<Vec2> {
        let [right, up, depth] = self.axes().map(|axis| axis.dot(position - self.eye));
        (depth > 0.0).then(|| Vec2::new(right, -up) / (depth * self.frustum_height()))
    }
}
