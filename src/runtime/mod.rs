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
mod governor;
mod instance;
mod link;
mod loader;
mod loading;
mod memo;
mod options;
mod overflow;
mod player;
mod probe;
mod reach;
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
pub use governor::Governor;
pub use link::Link;
pub use loader::{Loaded, Loader};
pub use loading::Loading;
pub use options::Options;
pub use player::{Player, Script};
#[cfg(feature = "stage")]
pub(crate) use probe::EmitterName;
pub use report::{Detail, EmitterReport, Particle, Report, Usage};
pub use spawn::{Group, Handle, Pose, Signal, Spawn};
