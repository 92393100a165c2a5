//! The simulation: clocks, instances, births and budgets. It knows no wgpu, and gives the GPU's work
//! and the draws of each frame as a [`Frame`](crate::Frame).

mod amounts;
mod bounds;
mod cap;
mod cohorts;
mod column;
mod context;
mod control;
mod data;
mod draws;
mod effect;
mod emitter;
mod frames;
mod gpu;
mod inputs;
mod instances;
mod link;
mod pool;
mod pose_history;
mod probe;
mod readback;
mod records;
mod reload;
mod report;
mod schedule;
mod simulation;
mod snapshots;
mod spawn;
mod start;
mod step;
mod step_cpu;
mod uniforms;

#[cfg(feature = "stage")]
pub(crate) use probe::EmitterName;
pub use report::{Detail, EmitterReport, Particle, Report, Usage};
#[cfg(feature = "tools")]
pub(crate) use schedule::{SLACK, finite_non_negative, later};
pub use simulation::Simulation;
pub use spawn::{Group, Handle, Signal, Spawn};
