//! Effect files to planned programs. This module knows no file system and no graphics.

mod bounds;
mod check;
mod derivative;
mod file_error;
pub(crate) mod lowered;
mod modules;
mod plan;
#[cfg(test)]
mod tests;
mod vocabulary;

#[cfg(feature = "tools")]
pub use modules::{LibraryEntry, library};
pub use vocabulary::{Builtin, BuiltinKind, ValueType, draw_kinds};

use crate::{
    Diagnostics, Tier,
    asset::{Inputs, ReadFiles},
    ir::{Backend, Effect},
};

/// The most operations of one emitter, after inlining.
pub const MAX_OPERATIONS: usize = 65_536;

/// What an effect is compiled for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub tier: &'a Tier,
    /// All of the pack's tiers, best first.
    pub tiers: &'a [Tier],
    /// The length of a step, in seconds.
    pub step: f64,
    /// Why kernels cannot be used, if they cannot.
    pub no_compute: Option<&'a str>,
    /// The back end for every emitter that can run there.
    pub forced: Option<Backend>,
    /// Whether closed forms, replayed births and the compute rasterizer may be used.
    pub rewrites: bool,
    /// Whether draws also compute motion vectors.
    pub motion: bool,
}

/// Compiles the effect at `path`. Warnings are in the result's `warnings`.
///
/// # Errors
///
/// Every independent error in the effect and the files that it uses.
pub fn compile(files: &dyn ReadFiles, path: &str, request: Request) -> Result<Effect, Diagnostics> {
    let mut inputs = Inputs::default();
    let modules = modules::load(files, path, &mut inputs)?;
    let effect = plan::plan(check::check(files, &modules, inputs, request)?, request)?;
    effect.validate()?;
    Ok(effect)
}
