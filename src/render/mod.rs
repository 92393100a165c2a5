//! Drawing.

mod view;

pub use view::{Camera, Haze, Light, Lighting, Target, View};
