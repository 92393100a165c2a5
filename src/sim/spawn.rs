//! How a game starts an effect, and what it gets back.

use std::sync::Arc;

use glam::Vec3;
use smallvec::SmallVec;

use crate::{Pose, Value};

/// Names a running instance of an effect.
///
/// Calls with a handle do nothing once its instance has finished, or if they are made on a
/// simulation other than the one that gave it. The default handle names no instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle {
    /// The number of the simulation that gave it.
    pub(super) simulation: u32,
    pub(super) key: slotmap::DefaultKey,
}

/// A set of instances whose time can be slowed or stopped together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Group(pub u8);

impl Group {
    /// The group of an instance whose [`Spawn`] names none.
    pub const DEFAULT: Self = Self(0);
    /// The group of the pack's ambient effects.
    pub const AMBIENT: Self = Self(u8::MAX);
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
    /// A spawn at a position, or at a whole [`Pose`].
    pub fn at(pose: impl Into<Pose>) -> Self {
        Self { pose: pose.into(), ..Self::default() }
    }

    /// Sets one of the effect's parameters.
    pub fn with(mut self, name: &'a str, value: impl Into<Value>) -> Self {
        self.params.push((name, value.into()));
        self
    }

    /// Fixes the instance's random values. Without this, each instance gets a new seed.
    pub fn seed(self, seed: u32) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// Puts the instance in a group, whose time can be slowed or stopped.
    pub fn group(self, group: Group) -> Self {
        Self { group, ..self }
    }

    /// Starts the instance as if it had been spawned `seconds` ago. At most the last 60 seconds are
    /// simulated.
    pub fn age(self, seconds: f64) -> Self {
        Self { age: seconds, ..self }
    }

    /// Names the spawn, for rollback netcode. A second spawn with the same key starts nothing while
    /// the first one's instance runs, or within ten seconds of the first. The key can be given to
    /// [`retract`](crate::Effects::retract) to undo the spawn.
    pub fn key(self, key: u64) -> Self {
        Self { key: Some(key), ..self }
    }
}

/// A message to the game from a particle's `signal` call.
///
/// Signals of two simulations that ran alike compare as equal, although their handles differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signal {
    /// The name in the effect's text.
    pub name: Arc<str>,
    /// Where the particle was, in the world.
    pub position: Vec3,
    /// The instance that the particle belongs to.
    pub instance: Handle,
}

impl PartialEq for Signal {
    fn eq(&self, other: &Self) -> bool {
        let Self { name, position, instance } = self;
        (name, *position, instance.key) == (&other.name, other.position, other.instance.key)
    }
}
