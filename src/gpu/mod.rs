//! The GPU back end.

mod sort;

pub use sort::{SortSpace, Sorter};
