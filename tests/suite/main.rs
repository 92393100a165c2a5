//! Every test of the public API, in one binary so that it links once.

mod asset;
mod assist;
mod pack;
mod sort;
mod stage;
mod syntax;
mod watch;
