//! The GPU back end's code: programs as WGSL, their pipelines, and the sort.

mod cache;
mod context;
mod files;
pub(crate) mod imports;
mod kernels;
mod sort;
mod sources;
pub(crate) mod wgsl;

pub(crate) use cache::Cache;
pub(crate) use context::{ComputeContext, catch_errors, filled_buffer};
pub(crate) use imports::link;
pub(crate) use kernels::Kernels;
pub(crate) use sort::{SortBuffers, Sorter};
pub(crate) use sources::Sources;
