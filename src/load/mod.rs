//! Loading: compiling a pack's effects and building their pipelines.

mod check;
mod detect;
mod loaded;
mod loader;
mod loading;

pub use check::check;
#[cfg(feature = "tools")]
pub(crate) use check::compile_without_device;
#[cfg(feature = "tools")]
pub use check::diagnose;
pub use loaded::Loaded;
pub use loader::Loader;
pub use loading::Loading;
