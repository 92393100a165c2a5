//! Drawing: a frame's particles, into any number of the host's views.

mod assets;
mod frame;
mod kit;
mod layers;
mod material;
mod paint;
mod shader;
mod uniform;
mod view;
mod words;

pub(crate) use frame::Frame;
pub(crate) use kit::Kit;
pub(crate) use material::Material;
pub(crate) use shader::Shader;
pub use view::{Camera, Haze, HostLighting, Light, Lighting, Target, View};
