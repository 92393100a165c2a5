//! What a simulation reports of its particles and its memory.

use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::Handle;
use crate::{Backend, Value};

/// How much a [`Report`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// Each emitter's counts, and no particles.
    Counts,
    /// The counts, and every live particle.
    Particles,
}

/// The state of every emitter at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The emitters of every effect that has been started: effects in order of name, and each one's
    /// emitters in the order of its file.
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

/// The state of one emitter, summed over all instances of its effect.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EmitterReport {
    /// The name of the emitter's effect.
    pub effect: String,
    /// The emitter's name.
    pub name: String,
    /// The back end that the emitter runs on.
    pub backend: Backend,
    /// The number of running instances of the effect.
    pub instances: usize,
    /// The number of live particles.
    pub alive: u64,
    /// The number of births so far.
    pub born: u64,
    /// The number of particles that were removed before their time, by a `capacity`, the burst cap or the memory limit.
    pub dropped: u64,
    /// The bytes that hold the emitter's particles.
    pub bytes: u64,
    /// With [`Detail::Particles`]: the live particles, by instance and then by `index`.
    pub particles: Vec<Particle>,
}

/// A particle as the last step left it.
///
/// Particles of two simulations that ran alike compare as equal, although their handles differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Particle {
    /// The instance that the particle belongs to.
    pub instance: Handle,
    /// The particle's number in the order of its emitter's births, within the instance.
    pub index: u32,
    /// The position, in the emitter's `space`.
    pub position: DVec3,
    /// The velocity, in the emitter's `space`.
    pub velocity: Vec3,
    /// The seconds since the particle's birth.
    pub age: f32,
    /// The age at which the particle dies, or `None` if it lives for ever.
    pub life: Option<f32>,
    /// The particle's full width, in metres.
    pub size: f32,
    /// The colour, in linear light.
    pub color: Vec3,
    /// The opacity.
    pub alpha: f32,
    /// The roll, in radians.
    pub angle: f32,
    /// The name and value of each `attr`, in the order of the file.
    pub custom: Vec<(Arc<str>, Value)>,
}

impl PartialEq for Particle {
    fn eq(&self, other: &Self) -> bool {
        let Self {
            instance,
            index,
            position,
            velocity,
            age,
            life,
            size,
            color,
            alpha,
            angle,
            custom,
        } = self;
        (instance.key, index, position, velocity)
            == (other.instance.key, &other.index, &other.position, &other.velocity)
            && (age, life, size, color) == (&other.age, &other.life, &other.size, &other.color)
            && (alpha, angle, custom) == (&other.alpha, &other.angle, &other.custom)
    }
}

/// The instances, memory and pipelines that are in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// The instances that are running.
    pub instances: usize,
    /// The spawns that were refused for a limit.
    pub refused: u64,
    /// The bytes of particles, lists and grids, and the scratch memory of `emit`.
    pub simulation_bytes: u64,
    /// The bytes of commands for the GPU that no submitted or open encoder holds yet.
    pub waiting_bytes: u64,
    /// The bytes of off-screen layers, of sorting, and of one frame's particles from the CPU.
    pub drawing_bytes: u64,
    /// The draws of single instances that the last view left out, as wholly outside it.
    pub culled: usize,
    /// The pipelines that the loader has in use.
    pub pipelines: usize,
    /// The pipelines that the loader has ever built.
    pub pipelines_built: usize,
}
