// Writes the scene's depth in metres at full, half and quarter resolution, in one dispatch. Without
// compute, `linearize_depth.wgsl` and `downsample_depth.wgsl` do the same.

// #import draw/view
// #import layers/depth_block
// #expect layers/depth_buffer

@group(0) @binding(2) var full_depths: texture_storage_2d<r32uint, write>;
@group(0) @binding(3) var half_depths: texture_storage_2d<r32uint, write>;
@group(0) @binding(4) var quarter_depths: texture_storage_2d<r32uint, write>;

fn write_full(pixel: vec2i) -> f32 {
    let inside = min(pixel, vec2i(view.size) - 1);
    let depth = linear_depth(raw_depth_at(vec2f(inside) + 0.5));
    textureStore(full_depths, inside, vec4u(bitcast<u32>(depth)));
    return depth;
}

fn write_half(texel: vec2i) -> f32 {
    let inside = min(texel, (vec2i(view.size) - 1) / 2);
    let first = inside * 2;
    let four = vec4f(write_full(first), write_full(first + vec2i(1, 0)), write_full(first + vec2i(0, 1)), write_full(first + 1));
    let depth = downsample(four, inside);
    textureStore(half_depths, inside, vec4u(bitcast<u32>(depth)));
    return depth;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let texel = vec2i(thread.xy);
    if any(texel * 4 >= vec2i(view.size)) {
        return;
    }
    let first = texel * 2;
    let four = vec4f(write_half(first), write_half(first + vec2i(1, 0)), write_half(first + vec2i(0, 1)), write_half(first + 1));
    textureStore(quarter_depths, texel, vec4u(bitcast<u32>(downsample(four, texel))));
}
