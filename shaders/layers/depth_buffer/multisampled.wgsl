// #provide layers/depth_buffer

@group(0) @binding(0) var depth: texture_multisampled_2d<f32>;

fn raw_depth_at(pixel: vec2f) -> f32 {
    return textureLoad(depth, vec2i(pixel), 0).x;
}
