//! The renderer: it runs a frame's GPU work, and draws its particles into any number of views.

mod assets;
mod buffers;
mod check;
mod commands;
mod cull;
mod depth;
mod draw_list;
mod fullscreen;
mod layers;
mod link;
mod material;
mod motion;
mod passes;
mod pipelines;
mod points;
mod renderer;
mod resources;
mod shader;
mod sorting;
mod uniform;
mod uploads;
mod view;
mod words;

use crate::{Camera, HostLighting, Light, Lighting, Target};
pub use link::Link;
use material::Material;
pub use motion::Motion;
pub(crate) use pipelines::{DeviceContext, EffectPipelines, shader_listings};
pub use renderer::Renderer;
use resources::RenderResources;
use shader::Shader;
pub use view::View;
