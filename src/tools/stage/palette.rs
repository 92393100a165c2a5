//! The game's colours, in linear light.

use glam::Vec3;

/// #ff3366
pub const PINK: Vec3 = Vec3::new(1.0, 0.0331, 0.1329);
/// #33ccff
pub const CYAN: Vec3 = Vec3::new(0.0331, 0.6038, 1.0);
/// #ffcc00
pub const GOLD: Vec3 = Vec3::new(1.0, 0.6038, 0.0);
/// #33ff99
pub const MINT: Vec3 = Vec3::new(0.0331, 1.0, 0.3185);
/// #cc33ff
pub const VIOLET: Vec3 = Vec3::new(0.6038, 0.0331, 1.0);
/// #ff6633
pub const ORANGE: Vec3 = Vec3::new(1.0, 0.1329, 0.0331);
/// #0a0118
pub const HAZE: Vec3 = Vec3::new(0.003, 0.0003, 0.0091);
