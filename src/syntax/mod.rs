//! Text to syntax tree. This module knows no types, no file system and no graphics.

pub mod tree;
