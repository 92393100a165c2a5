//! Every test of the editor, in one binary so that it links once.

mod desk;
mod edits;
mod files;
mod interface;
mod playing;
#[cfg(target_os = "linux")]
mod window;
