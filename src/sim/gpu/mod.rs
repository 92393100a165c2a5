//! The GPU back end's side of the simulation: slots as plain numbers, and commands for the renderer.

mod heap;
mod jobs;
mod recorder;
mod step;

pub use heap::{Heap, Ring};
pub use jobs::{Job, Jobs};
pub use recorder::Recorder;
