//! What editors, commands and tests are built from. A game needs none of it.

pub mod assist;
mod explain;
mod player;
#[cfg(feature = "stage")]
pub mod smoke;
#[cfg(feature = "stage")]
pub mod stage;

/// The language's settings, attributes, draws and library, for tools that list or explain them.
pub mod vocabulary {
    pub use crate::compile::{Builtin, BuiltinKind, LibraryEntry, ValueType, draw_kinds, library};
}

pub use explain::{EmitterPlan, Listing, explain};
pub use player::{Player, Script};

pub use crate::load::diagnose;
