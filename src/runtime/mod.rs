//! The clock, the instances and their births: the same code for both back ends.

mod cap;
mod control;
mod data;
mod display;
mod effects;
mod error;
mod explain;
mod facts;
mod flow;
mod instance;
mod loader;
mod options;
mod player;
mod probe;
mod reload;
mod report;
mod schedule;
mod show;
mod spawn;
mod step_cpu;
mod step_gpu;
mod survey;
mod track;
mod workshop;

pub use effects::Effects;
pub use error::Error;
pub use explain::{EmitterPlan, Listing, check, explain};
pub use loader::{Loaded, Loader};
pub use options::Options;
pub use player::{Player, Script};
pub use report::{Detail, EmitterReport, Particle, Report, Usage};
pub use spawn::{Group, Handle, Pose, Signal, Spawn};
