//! The GPU back end: generated kernels, the memory that they work on, and their dispatches.

mod cache;
mod context;
mod heap;
mod jobs;
mod kernels;
mod recorder;
mod sort;
mod table;
pub(crate) mod wgsl;

pub(crate) use cache::Cache;
pub(crate) use context::{ComputeContext, filled_buffer, guarded};
pub(crate) use heap::{Heap, Ring};
pub(crate) use jobs::{Job, Jobs, Window};
pub(crate) use kernels::{Kernels, Pass, Sources};
pub(crate) use recorder::{Buffers, Mark, Reading, Recorder, dispatch};
pub use sort::{SortSpace, Sorter};
pub(crate) use table::{DispatchParams, Table};

/// Joins files of `shaders/` into one text.
macro_rules! shaders {
    ($($file:literal),+) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $file, ".wgsl")), "\n"),+)
    };
}
pub(crate) use shaders;
