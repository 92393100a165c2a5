//! The game's colours, in linear light.

use glam::Vec3;

/// #ff3366
pub const PINK: Vec3 = Vec3::new(1.0, 0.0331, 0.1329);
