//! Particle effects as text files, compiled to WGSL kernels and vectorised CPU recipes.
//!
//! A [`Pack`] holds the files, and [`Effects`] plays them with a game's own device, in its own frame:
//!
//! ```no_run
//! # use mizzle::{Target, View, wgpu};
//! # fn game(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue, target: Target,
//! #     view: View, mut encoder: wgpu::CommandEncoder) -> Result<(), Box<dyn std::error::Error>> {
//! use mizzle::{Effects, Pack, Spawn, Tier};
//!
//! let pack = Pack::load("arena.fxpack")?;
//! let mut fx = Effects::new(device, &pack, Tier::detect(adapter, device), target)?;
//! fx.trigger("hit", Spawn::at([0.0, 1.4, 0.0]).with("power", 18.0))?;
//!
//! // Once a frame, after the opaque scene:
//! fx.update(1.0 / 60.0);
//! fx.prepare(queue, &mut encoder);
//! fx.render(queue, &mut encoder, &view)?;
//! # Ok(()) }
//! ```
//!
//! [`Effects`] is a [`Simulation`] and a [`Renderer`]. A game that draws on another thread makes the two
//! apart, and sends each [`Frame`] across.
//!
//! | Feature | Adds |
//! |---|---|
//! | `watch` | `pack::Watcher`, which reloads a pack while the game runs |
//! | `tools` | the module `tools`, the language service `assist`, `syntax::{format, convert}`, and writing files |
//! | `stage` | `tools`, and the modules `stage` and `smoke`, which draw previews and test a pack |
//! | `cli`, the default | the `mizzle` command, with all of those. A game turns it off |
//!
//! The manual, which covers the effect language, is in the package's `docs` folder.

pub mod asset;
mod compile;
mod compiled;
mod cpu;
mod diagnostic;
mod effects;
pub mod error;
mod frame;
mod governor;
mod gpu;
mod ir;
mod load;
mod options;
pub mod pack;
mod pose;
mod render;
mod scene;
mod sim;
mod source;
pub mod syntax;
mod tier;
#[cfg(feature = "tools")]
pub mod tools;
mod value;

pub use compiled::CompiledPack;
pub use diagnostic::{Diagnostic, Diagnostics};
pub use effects::Effects;
#[doc(inline)]
pub use error::Error;
pub use frame::{Frame, LinkBuffers};
pub use governor::Governor;
pub use ir::{Backend, Param};
pub use load::{Loaded, Loader, Loading, check};
pub use options::{HostLighting, Options, Target};
pub use pack::Pack;
pub use pose::Pose;
pub use render::{Link, Motion, Renderer, View};
pub use scene::{Camera, Haze, Light, Lighting};
pub use sim::{
    Detail, EmitterReport, Group, Handle, Particle, Report, Signal, Simulation, Spawn, Usage,
};
pub use source::Source;
pub use tier::Tier;
#[cfg(feature = "tools")]
pub use tools::assist;
#[cfg(feature = "stage")]
pub use tools::{smoke, stage};
pub use value::Value;
pub use {glam, wgpu};
