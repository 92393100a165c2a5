// #import draw/view
// #provide layers/depth_buffer

@group(0) @binding(0) var depth: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;

// WebGL2 reads a depth texture as 0 unless a sampler turns its filtering off.
fn raw_depth_at(pixel: vec2f) -> f32 {
    return textureSampleLevel(depth, nearest, pixel / view.size, 0.0).x;
}
