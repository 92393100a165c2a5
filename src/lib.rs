//! Particle effects as text files, compiled to WGSL kernels and vectorised CPU recipes.

pub mod asset;
pub mod assist;
mod compile;
mod cpu;
mod diagnostic;
pub mod gpu;
mod ir;
pub mod pack;
mod render;
mod runtime;
#[cfg(feature = "stage")]
pub mod smoke;
#[cfg(feature = "stage")]
pub mod stage;
pub mod syntax;
mod tier;
mod value;

/// The language's settings, attributes, draws and library, for tools that list or explain them.
pub mod vocabulary {
    pub use crate::compile::{LibraryEntry, Role, Shape, Word, draw_kinds, library};
}

pub use diagnostic::{Diagnostic, Diagnostics, Source, Span};
pub use ir::{Backend, Param};
pub use pack::Pack;
pub use render::{Camera, Haze, HostLighting, Light, Lighting, Motion, Target, View};
pub use runtime::{
    Detail, Effects, EmitterPlan, EmitterReport, Error, Governor, Group, Handle, Link, Listing,
    Loaded, Loader, Loading, Options, Particle, Player, Pose, Report, Script, Signal, Spawn, Usage,
    check, explain,
};
pub use tier::Tier;
pub use value::Value;
pub use {glam, wgpu};
