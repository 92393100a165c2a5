//! The pack that is being edited: its texts, their history, and the disk. Nothing here draws.

mod built_in;
mod document;
mod encoding;
mod history;
mod manage;
mod project;
mod recovery;
mod rename;
mod splice;

pub use built_in::{Template, templates};
pub use document::{Document, Resolution};
pub(crate) use manage::{first_error, write};
pub use project::{Project, Setup};
pub use splice::Splice;

/// The tier table's path in a pack.
pub const TIERS: &str = "tiers.ron";
