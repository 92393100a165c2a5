//! An effect as it is planned for one tier.

use std::{ops::Range, sync::Arc};

use serde::Serialize;

use super::{Code, Demand, Draw, UniformProgram};
use crate::{
    Diagnostic, Diagnostics,
    asset::{Inputs, Point},
};

/// Where an emitter's particles are simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// As a recipe, on vector instructions.
    Cpu,
    /// As WGSL compute kernels.
    Gpu,
}

impl std::fmt::Display for Backend {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(if *self == Self::Cpu { "cpu" } else { "gpu" })
    }
}

#[derive(Debug)]
pub struct Effect {
    pub params: Vec<Param>,
    pub lists: Vec<List>,
    pub grids: Vec<Grid>,
    /// Parents come before their children.
    pub emitters: Vec<Emitter>,
    /// How many emitters the file has, on any tier.
    pub declared: usize,
    /// Whether an instance runs until it is stopped, even on a tier that leaves it no emitter.
    pub endless: bool,
    /// The path of the effect's own file in its pack.
    pub path: String,
    /// Every file that the compiler read: sources, textures, models and their buffers.
    pub inputs: Inputs,
    /// What the compiler warns about. The warnings are the same on every tier.
    pub warnings: Diagnostics,
}

impl Effect {
    pub fn param_words(&self) -> usize {
        self.params.last().map_or(0, |param| param.words.end)
    }

    /// What each emitter asks for in an instance with nothing set, at one metre a second.
    pub fn demands_at_rest(&self) -> Vec<Demand> {
        self.emitters.iter().map(|it| Demand::at_rest(it.births, &it.sites, &it.amounts)).collect()
    }
}

/// A parameter that the game may set for each instance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Param {
    /// The name that the game sets it by.
    pub name: String,
    /// The parameter's value until the game sets it, which also gives its type.
    pub default: crate::Value,
    /// The lowest and highest values, if the parameter is declared with a range.
    pub range: Option<[crate::Value; 2]>,
    /// Whether the default is written as a colour.
    pub is_color: bool,
    /// Where the components are among the words of all the effect's parameters.
    pub(crate) words: Range<usize>,
}

/// A list of points, from `points(...)`.
#[derive(Debug)]
pub struct List {
    pub name: String,
    pub points: Arc<[Point]>,
}

impl List {
    pub const POINT_WORDS: u32 = (size_of::<Point>() / 4) as u32;
    pub const MAX_POINTS: usize = 1 << 20;
}

/// A grid that particles deposit into, or the queue of an `inlet`.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    pub name: String,
    pub cells: u32,
    /// The [group](Emitter::group) of the emitters that use the grid, if any does.
    pub group: Option<usize>,
}

impl Grid {
    /// A cell holds the sum of its deposits, then their number.
    pub const CELL_WORDS: u32 = 4;
    /// Deposits are fixed-point numbers with this many steps to 1.
    pub const PRECISION: f32 = 4096.0;
    /// Each component of a deposit is clamped to this magnitude, so that it fits an `i32`.
    pub const LARGEST: f64 = 500_000.0;
    /// The words of each entry in an `inlet`'s queue, as the link shader lays them out.
    pub const INLET_WORDS: u32 = 15;

    /// The name of the grid that holds an emitter's `inlet` queue. No declared grid can have it.
    pub fn inlet_name(emitter: &str) -> String {
        format!(">{emitter}")
    }

    pub fn is_inlet_of(&self, emitter: &str) -> bool {
        self.name.strip_prefix('>') == Some(emitter)
    }
}

/// How an emitter gets its particles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Births {
    /// `burst`, `rate` and `per_meter`.
    Scheduled,
    /// `count`. A population that can die keeps each slot's generation in a column.
    Standing { generation: Option<u16> },
    /// `emit`, which passes `payload` words from the parent to each child.
    Emitted { payload: usize },
}

/// One word that is stored for each particle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Column {
    pub name: String,
    /// A hash of the code for the column's first value, by which a reload tells whether the stored
    /// values still apply.
    pub origin: u64,
}

impl Column {
    /// The name of the column that holds the step of a particle's birth.
    pub const BIRTH_STEP: &str = "(birth step)";

    /// Whether the column holds the step of a particle's birth.
    pub fn is_birth_step(&self) -> bool {
        self.name == Self::BIRTH_STEP
    }
}

/// The recent positions that an emitter keeps, in the columns from `first_column` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Trail {
    pub first_column: u16,
    pub rows: u16,
}

impl Trail {
    /// All of its columns: three for each row.
    pub fn columns(&self) -> Range<u16> {
        self.first_column..self.first_column + self.rows * 3
    }
}

/// The block that an `emit` stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Born,
    Update,
    Died,
}

/// One `emit`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EmitSite {
    pub child: usize,
    /// When the `emit` runs. One that runs only together with `die()` counts as being in `died`.
    pub phase: Phase,
    /// Whether the `emit` runs only under a condition.
    pub conditional: bool,
}

/// An `emit` or a `signal` of a kernel. The ranges index the outputs of the kernel's code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// The outputs are the number of children, as a whole, then their payload.
    Emit { site: usize, outputs: Range<usize> },
    /// The outputs are a condition, then a position in the world.
    Signal { name: Arc<str>, outputs: Range<usize> },
}

/// A `deposit`, whose outputs are a condition, a cell and three numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Deposit {
    pub grid: usize,
    pub outputs: Range<usize>,
}

/// Code that changes particles, and what each of its outputs is for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub code: Code,
    /// Whether the first output says that the particle is alive. The other outputs are harmless for
    /// a dead particle, so a back end may use it to skip work, or ignore it.
    pub guarded: bool,
    /// Each column that is written, with the index of the output that it gets.
    pub stores: Vec<(u16, usize)>,
    /// The outputs for the trail: a position, then the row to keep it in. `born` gives no row, and
    /// fills every row.
    pub trail: Option<Range<usize>>,
    pub events: Vec<Event>,
    pub deposits: Vec<Deposit>,
    /// The output that says whether the particle is to be born again.
    pub reborn: Option<usize>,
}

#[derive(Debug)]
pub struct Emitter {
    pub name: String,
    /// The emitter's name in the source, as a template for errors that are found after compiling.
    pub location: Diagnostic,
    /// The emitter's index among the file's emitters, in the order of declaration.
    pub declared: usize,
    /// Whether the compiler added this emitter as a hidden parent, for an emitter that has an
    /// `inlet`, or that has both amounts and parents. A relay has its child's name.
    pub relay: bool,
    pub backend: Backend,
    /// Why the emitter runs on its back end.
    pub reason: String,
    /// Emitters that are joined by `emit` or a grid have the same group, and so the same back end.
    pub group: usize,
    pub births: Births,
    /// Whether all of an instance's particles are born at one moment.
    pub single_birth: bool,
    /// Why the motion has no closed form. If it has one, the columns of position and velocity keep
    /// their values from birth.
    pub stepped_because: Option<&'static str>,
    /// For a large stream in closed form: `Ok` if each draw recomputes the births, or else why they
    /// are stored.
    pub replay: Option<Result<(), &'static str>>,
    /// Whether the particles are born with an endless `life`.
    pub immortal: bool,
    /// A hash of the emitter's name, which is mixed with an instance's seed.
    pub seed: u32,
    /// Whether positions are in the instance's frame, and not relative to its anchor.
    pub local: bool,
    /// The outputs are the fields of [`Amounts`](super::Amounts), then the most children that each
    /// of `sites` starts at once.
    pub amounts: UniformProgram,
    pub sites: Vec<EmitSite>,
    pub columns: Vec<Column>,
    pub trail: Option<Trail>,
    pub born: Kernel,
    /// `None` if a step changes nothing.
    pub update: Option<Kernel>,
    /// The one output says whether the particle is alive.
    pub is_alive: Code,
    /// For reports. The outputs are whether the particle is alive, its birth number, then each of
    /// `attributes`.
    pub inspect: Code,
    /// Each attribute's name, with a value of its type.
    pub attributes: Vec<(String, crate::Value)>,
    pub draws: Vec<Draw>,
}

impl Emitter {
    /// Whether the simulation keeps the instance as it was at the particles' births.
    pub fn has_snapshots(&self) -> bool {
        self.single_birth || self.is_replayed()
    }

    pub fn is_standing(&self) -> bool {
        matches!(self.births, Births::Standing { .. })
    }

    pub fn is_replayed(&self) -> bool {
        matches!(self.replay, Some(Ok(())))
    }

    /// Whether the emitter's particles count towards the burst cap.
    pub fn is_capped(&self) -> bool {
        self.backend == Backend::Cpu && !self.is_standing() && !self.relay
    }

    pub fn particle_bytes(&self) -> u64 {
        self.columns.len() as u64 * 4
    }

    pub fn generation_column(&self) -> Option<u16> {
        match self.births {
            Births::Standing { generation } => generation,
            _ => None,
        }
    }

    /// How many words each `emit` passes to this emitter, if `emit` feeds it.
    pub fn payload(&self) -> Option<usize> {
        match self.births {
            Births::Emitted { payload } => Some(payload),
            _ => None,
        }
    }
}
