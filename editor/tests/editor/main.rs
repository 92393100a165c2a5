//! Every test of the editor, in one binary so that it links once.

mod edits;
mod files;
mod harness;
mod interface;
mod playing;
#[cfg(target_os = "linux")]
mod window;
