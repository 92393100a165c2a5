//! Particle effects as text files, compiled to WGSL kernels and vectorised CPU recipes.

pub mod asset;
pub mod assist;
mod compile;
mod diagnostic;
pub mod gpu;
mod ir;
pub mod pack;
mod render;
#[cfg(feature = "stage")]
pub mod stage;
pub mod syntax;
mod tier;
mod value;

pub use diagnostic::{Diagnostic, Diagnostics, Source, Span};
pub use pack::Pack;
pub use render::{Camera, Haze, Light, Lighting, Target, View};
pub use tier::Tier;
pub use value::Value;
pub use {glam, wgpu};
