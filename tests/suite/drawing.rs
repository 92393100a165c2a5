//! Pixels, worked out by hand, on both back ends. The front view has ten pixels to a metre.

mod blending;
mod crowds;
mod shapes;
mod textures;

use crate::rig::{BOTH, Picture, Rig};

/// Runs `check` on the picture that each back end draws after `steps`.
fn drawn(text: &str, steps: u32, check: impl Fn(&Picture)) {
    for backend in BOTH {
        println!("on the {backend}");
        check(&Rig::started(text, backend).steps(steps).picture());
    }
}
