//! The GPU back end: generated kernels, the memory that they work on, and their dispatches.

mod cache;
mod context;
mod files;
mod heap;
pub(crate) mod imports;
mod jobs;
mod kernels;
mod recorder;
mod sort;
mod sources;
mod table;
pub(crate) mod wgsl;

pub(crate) use cache::Cache;
pub(crate) use context::{ComputeContext, catch_errors, filled_buffer};
pub(crate) use heap::{Heap, Ring};
pub(crate) use imports::link;
pub(crate) use jobs::{Job, Jobs, Window};
pub(crate) use kernels::{Kernels, Pass};
pub(crate) use recorder::{Buffers, Mark, Reading, Recorder, dispatch};
pub(crate) use sort::{SortBuffers, Sorter};
pub(crate) use sources::Sources;
pub(crate) use table::{DispatchParams, Table};
