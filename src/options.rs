//! What a host may choose when it loads a pack.

use crate::Backend;

/// The formats that every view will be drawn into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The colour attachment's format.
    pub color: wgpu::TextureFormat,
    /// The depth attachment's format, if there is one.
    pub depth: Option<wgpu::TextureFormat>,
    /// The number of samples for each pixel: 1 without multisampling.
    pub samples: u32,
    /// Whether nearer is greater in the depth buffer.
    pub reversed_depth: bool,
}

/// Settings for a [`Loader`](crate::Loader). The defaults suit a game.
#[derive(Clone, Debug)]
pub struct Options {
    /// The seed from which instances that are given none derive theirs.
    pub seed: u32,
    /// Whether the pack's ambient effects start by themselves.
    pub ambient: bool,
    /// A back end for every emitter that can run on it. Setting one also lifts the burst cap.
    pub backend: Option<Backend>,
    /// Whether the compiler may use faster equivalents, such as a closed form in place of steps.
    /// Set it to false only to compare the two.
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

/// A host's own lighting and shadows, for `lit` particles.
#[derive(Clone, Debug)]
pub struct HostLighting {
    /// WGSL that defines
    /// `fn host_light(position: vec3f, normal: vec3f, built_in: vec3f) -> vec3f`: the light that a
    /// pixel's colour is multiplied by. `built_in` is what [`Lighting`](crate::Lighting) gives there. Its other
    /// names should start with `host_`, and its bindings are in group 3.
    pub wgsl: String,
    /// The layout of bind group 3, if `wgsl` declares any bindings.
    pub layout: Option<wgpu::BindGroupLayout>,
}
