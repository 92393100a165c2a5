//! The first slot of each built-in attribute. A slot is one component of an attribute.

pub const POSITION: usize = 0;
pub const VELOCITY: usize = 3;
pub const LIFE: usize = 6;
pub const SIZE: usize = 7;
pub const COLOR: usize = 8;
pub const ALPHA: usize = 11;
pub const ANGLE: usize = 12;
pub const AGE: usize = 13;
/// Where an emitter's own attributes begin.
pub const CUSTOM: usize = 14;
