//! The live editor for Mizzle particle effects.
//!
//! The text files are the only state. [`outline`] turns a text into controls and a control's change
//! into a splice, [`files`] applies it and keeps the history, and [`preview`] plays the result.
//! None of the three draws any of the interface.

mod app;
mod command;
mod dialogs;
pub mod files;
mod icon;
mod job;
pub mod outline;
mod panes;
pub mod preview;
mod settings;
mod theme;
mod widgets;
mod window;

pub use app::{Editor, Start};
pub use window::run;
