//! Every test of the public API, in one binary so that it links once.

mod asset;
mod assist;
#[cfg(feature = "cli")]
mod command;
mod drawing;
mod host;
mod language;
mod pack;
mod profile;
mod rig;
mod runtime;
mod simulation;
mod sort;
mod stage;
mod syntax;
mod watch;
