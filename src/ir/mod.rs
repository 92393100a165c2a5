//! The one representation that both back ends read: pure scalar operations in an arena.
//!
//! This module knows no syntax, no file system and no graphics.

mod code;
mod demand;
mod draw;
mod emitter;
mod graph;
mod input;
mod interval;
#[cfg(feature = "tools")]
mod listing;
mod op;
mod print;
mod programs;
mod simplify;
pub mod slot;
mod uniform;
mod validate;
mod walk;

pub use code::{Code, Program};
pub use demand::{Amounts, Demand, horizon};
pub use draw::{Blend, Draw, DrawKind, Field, PipelineKey};
pub use emitter::{
    Backend, Births, Column, Deposit, Effect, EmitSite, Emitter, Event, Grid, Kernel, List, Param,
    Phase, Trail,
};
pub use graph::{Graph, Node, Value};
pub use input::{Input, InstanceInput, Varies, ViewInput};
pub use interval::Interval;
pub use op::{GOLDEN, Op, Type, mix, word};
pub use programs::ProgramKind;
pub use uniform::{Evaluated, UniformProgram};

/// The life of an immortal particle, and the end of an interval that has none.
pub const FOREVER: f64 = 1e30;
/// Seconds or counts from here up stand for [`FOREVER`], whatever it was multiplied by.
pub const ENDLESS: f64 = 1e15;
/// The most particles of one emitter in one instance.
pub const MAX_PARTICLES: u32 = 1 << 30;
/// The most seconds that are simulated to catch an emitter up with its instance.
pub const MAX_PREWARM: f64 = 60.0;
