//! Every test of the public API, in one binary so that it links once.

mod architecture;
mod arena;
mod asset;
mod assist;
#[cfg(feature = "cli")]
mod command;
mod drawing;
mod generator;
mod grids;
mod host;
mod language;
mod manual;
mod pack;
mod plumbing;
mod points;
mod portability;
mod profile;
mod reference;
mod rig;
mod runtime;
mod simulation;
mod smoke;
mod stage;
mod syntax;
mod watch;
