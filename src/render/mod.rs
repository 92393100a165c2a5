//! Drawing: a frame's particles, into any number of the host's views.

mod assets;
mod cull;
mod depth;
mod frame;
mod fullscreen;
mod layers;
mod material;
mod motion;
mod paint;
mod points;
mod resources;
mod shader;
mod uniform;
mod view;
mod words;

pub(crate) use cull::Bounds;
pub(crate) use frame::Frame;
pub(crate) use material::Material;
pub use motion::Motion;
pub(crate) use points::Capabilities;
pub(crate) use resources::RenderResources;
pub(crate) use shader::Shader;
pub use view::{Camera, Haze, HostLighting, Light, Lighting, Target, View};
