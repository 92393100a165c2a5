//! What a host may choose when it loads a pack.

use crate::{Backend, HostLighting};

/// Settings for a [`Loader`](crate::Loader). The defaults suit a game.
#[derive(Clone, Debug)]
pub struct Options {
    /// What instances without a seed of their own take theirs from.
    pub seed: u32,
    /// Whether the pack's ambient effects start by themselves.
    pub ambient: bool,
    /// Puts every emitter that can run there on this back end, and lifts the burst cap.
    pub backend: Option<Backend>,
    /// Whether the compiler may use faster equivalents, such as a closed form in place of steps.
    /// It may unless this is set to false, to compare the two.
    pub rewrites: bool,
    /// The widest vectors that the CPU may use, in bits: 512 unless set. With 128, x86 processors
    /// of any age do the same arithmetic.
    pub vector_bits: u32,
    /// The most bytes of particles, 4 GiB unless set. An effect that needs more is refused at load,
    /// and births past it are dropped.
    pub memory_limit: u64,
    /// The host's own lighting for `lit` draws.
    pub host_lighting: Option<HostLighting>,
    /// Blend states for the full-resolution draws of emitters, each named `effect.emitter`. A draw's
    /// colour is premultiplied; its alpha is 0 under `blend = add`.
    pub blends: Vec<(String, wgpu::BlendState)>,
    /// Whether a target of 8 or 10 bits a channel that is not `Srgb`, such as a browser's canvas,
    /// gets sRGB codes. Switch it off if that target holds linear light.
    pub encode_srgb: bool,
    /// The format of the game's motion vectors, such as `Rg16Float`, for
    /// [`render_with_motion`](crate::Effects::render_with_motion).
    pub motion: Option<wgpu::TextureFormat>,
    /// Whether a view leaves out the instances that are certain to be outside it.
    pub cull: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            ambient: true,
            backend: None,
            rewrites: true,
            vector_bits: 512,
            memory_limit: 4 << 30,
            host_lighting: None,
            blends: Vec::new(),
            encode_srgb: true,
            motion: None,
            cull: true,
        }
    }
}
