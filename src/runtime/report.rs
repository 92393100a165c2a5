//! What the runtime tells of itself.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::Handle;
use crate::{Backend, Value};

/// How much a [`Report`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Counts alone.
    Counts,
    /// Every live particle too.
    Particles,
}

/// The emitters at one moment: effects by name, and their emitters as declared.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// Those of every effect that has been started.
    pub emitters: Vec<EmitterReport>,
}

impl Report {
    /// The live particles of all emitters.
    pub fn alive(&self) -> u64 {
        self.emitters.iter().map(|emitter| emitter.alive).sum()
    }

    /// The first emitter of this name.
    pub fn emitter(&self, name: &str) -> Option<&EmitterReport> {
        self.emitters.iter().find(|emitter| emitter.name == name)
    }

    /// One effect's emitter of this name.
    pub fn emitter_of(&self, effect: &str, name: &str) -> Option<&EmitterReport> {
        self.emitters.iter().find(|emitter| emitter.effect == effect && emitter.name == name)
    }
}

/// One emitter, over all instances.
#[derive(Clone, Debug, PartialEq)]
pub struct EmitterReport {
    /// Its effect's name.
    pub effect: String,
    /// Its own.
    pub name: String,
    /// Where it runs.
    pub backend: Backend,
    /// The running instances of its effect.
    pub instances: usize,
    /// Its live particles.
    pub alive: u64,
    /// All of its births so far.
    pub born: u64,
    /// Those that lost their place while alive, to a `capacity`, the burst cap or the memory limit.
    pub dropped: u64,
    /// The memory that its particles hold.
    pub bytes: u64,
    /// With [`Detail::Particles`]: the live ones, by instance and then by `index`.
    pub particles: Vec<Particle>,
}

/// A particle as the last step left it.
#[derive(Clone, Debug, PartialEq)]
pub struct Particle {
    /// The instance that it belongs to.
    pub instance: Handle,
    /// Its birth number in that instance.
    pub index: u32,
    /// In its emitter's `space`.
    pub position: DVec3,
    /// In its emitter's `space`.
    pub velocity: Vec3,
    /// Seconds.
    pub age: f32,
    /// None for an immortal.
    pub life: Option<f32>,
    /// Its full width.
    pub size: f32,
    /// Linear light.
    pub color: Vec3,
    /// Its opacity.
    pub alpha: f32,
    /// Radians.
    pub angle: f32,
    /// Each `attr`, as declared.
    pub custom: Vec<(Arc<str>, Value)>,
}

/// What the runtime holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The instances that are running.
    pub instances: usize,
    /// The spawns that were refused for a limit.
    pub refused: u64,
    /// Particles, lists and grids, and the scratch memory of `emit`.
    pub simulation_bytes: u64,
    /// Off-screen layers, sorting, and the CPU's uploads.
    pub drawing_bytes: u64,
    /// The draws of single instances that the last view left out, as wholly outside it.
    pub culled: usize,
    /// The pipelines that its loader has in use.
    pub pipelines: usize,
    /// Those that it has ever built.
    pub pipelines_built: usize,
}
