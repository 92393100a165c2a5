// The layer that `composite.wgsl` reads.

@group(0) @binding(0) var layer: texture_2d<f32>;
// A translucent layer's glow and optical depth.
@group(0) @binding(1) var plain_sums: texture_2d<f32>;
// The scene's depth in metres, at the layer's resolution.
@group(0) @binding(2) var layer_scene: texture_2d<u32>;
@group(0) @binding(3) var nearest: sampler;
@group(0) @binding(4) var linear: sampler;
