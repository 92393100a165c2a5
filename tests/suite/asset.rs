//! Textures and models, from files that the tests make.

mod models;
mod reuse;
mod surfaces;
mod textures;
