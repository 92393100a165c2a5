//! Textures and models, from files that the tests make.

mod models;
mod surfaces;
mod textures;
