//! What a game with a renderer of its own asks of the library.

mod control;
mod culling;
mod devices;
mod frames;
mod links;
mod loading;
mod motion;
mod screen;
mod targets;
mod tiers;
mod views;
