//! Where an instance is.

use glam::{DVec3, Quat, Vec3};

/// The position, rotation and scale of an instance. A position alone converts to a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// The instance's origin, in the world.
    pub position: DVec3,
    /// The rotation from the instance's frame to the world.
    pub rotation: Quat,
    /// The scale along the instance's own axes. A negative component mirrors the instance.
    pub scale: Vec3,
}

impl Default for Pose {
    fn default() -> Self {
        DVec3::ZERO.into()
    }
}

impl From<DVec3> for Pose {
    fn from(position: DVec3) -> Self {
        Self { position, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

impl From<Vec3> for Pose {
    fn from(position: Vec3) -> Self {
        position.as_dvec3().into()
    }
}

impl From<[f32; 3]> for Pose {
    fn from(position: [f32; 3]) -> Self {
        Vec3::from(position).into()
    }
}

impl From<(Vec3, Quat)> for Pose {
    fn from((position, rotation): (Vec3, Quat)) -> Self {
        Self { rotation, ..position.into() }
    }
}

impl Pose {
    /// The pose with a unit rotation, or `None` if it is not finite or its rotation is zero.
    pub(crate) fn normalized(self) -> Option<Self> {
        let rotation = self.rotation.normalize();
        (self.position.as_vec3().is_finite() && rotation.is_finite() && self.scale.is_finite())
            .then_some(Self { rotation, ..self })
    }
}
