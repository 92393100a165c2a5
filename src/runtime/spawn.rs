//! How a game starts an effect, and what it gets back.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use smallvec::SmallVec;

use super::Error;
use crate::Value;

slotmap::new_key_type! {
    /// A running instance. Once that has finished, calls with its handle do nothing.
    pub struct Handle;
}

/// A set of instances whose time can be slowed or stopped together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Group(pub u8);

impl Group {
    /// Where an instance is unless its [`Spawn`] says otherwise.
    pub const DEFAULT: Self = Self(0);
    /// The pack's ambient effects.
    pub const AMBIENT: Self = Self(u8::MAX);
}

/// Where an instance is. A position alone converts to one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// In the world.
    pub position: DVec3,
    /// From the instance's frame to the world.
    pub rotation: Quat,
    /// Along its own axes; a negative one mirrors.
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
    pub(super) fn checked(self) -> Result<Self, Error> {
        let rotation = self.rotation.normalize();
        if self.position.as_vec3().is_finite() && rotation.is_finite() && self.scale.is_finite() {
            return Ok(Self { rotation, ..self });
        }
        Err(Error::Value(format!(
            "a pose must be finite, with a rotation that is not zero: {self:?}"
        )))
    }
}

/// Where and how an instance starts.
///
/// ```
/// let spawn = mizzle::Spawn::at([0.0, 1.4, 0.0]).with("power", 18.0).seed(7);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Spawn<'a> {
    pub(super) pose: Pose,
    pub(super) params: SmallVec<[(&'a str, Value); 6]>,
    pub(super) seed: Option<u32>,
    pub(super) group: Group,
    pub(super) age: f64,
    pub(super) key: Option<u64>,
}

impl<'a> Spawn<'a> {
    /// At a position, or a whole [`Pose`].
    pub fn at(pose: impl Into<Pose>) -> Self {
        Self { pose: pose.into(), ..Self::default() }
    }

    /// Sets a parameter.
    pub fn with(mut self, name: &'a str, value: impl Into<Value>) -> Self {
        self.params.push((name, value.into()));
        self
    }

    /// Fixes its random values. Without this, each instance gets a new seed.
    pub fn seed(self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Puts it in a group.
    pub fn group(self, group: Group) -> Self {
        Self { group, ..self }
    }

    /// Starts it as if that had been this many seconds ago. At most 60 of them are simulated.
    pub fn age(self, seconds: f64) -> Self {
        Self { age: seconds, ..self }
    }

    /// Names the spawn, for rollback netcode. Repeating a key starts nothing while its instance
    /// runs or for ten seconds from the first time, and [`retract`](crate::Effects::retract) undoes it.
    pub fn key(self, key: u64) -> Self {
        Self { key: Some(key), ..self }
    }
}

/// A cue from a particle's `signal`.
#[derive(Clone, Debug, PartialEq)]
pub struct Signal {
    /// The name in the effect's text.
    pub name: Arc<str>,
    /// Where the particle was, in the world.
    pub position: Vec3,
    /// The instance that it belongs to.
    pub instance: Handle,
}
