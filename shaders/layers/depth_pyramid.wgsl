// Does the work of `measure.wgsl` and twice that of `reduce.wgsl` in one dispatch.

// #import draw/view
// #import layers/depth_block
// #expect layers/depth_buffer

@group(0) @binding(2) var whole: texture_storage_2d<r32uint, write>;
@group(0) @binding(3) var halves: texture_storage_2d<r32uint, write>;
@group(0) @binding(4) var quarters: texture_storage_2d<r32uint, write>;

fn measured(pixel: vec2i) -> f32 {
    let inside = min(pixel, vec2i(view.size) - 1);
    let depth = linear_depth(raw_depth_at(vec2f(inside) + 0.5));
    textureStore(whole, inside, vec4u(bitcast<u32>(depth)));
    return depth;
}

fn reduced(texel: vec2i) -> f32 {
    let inside = min(texel, (vec2i(view.size) - 1) / 2);
    let first = inside * 2;
    let four = vec4f(measured(first), measured(first + vec2i(1, 0)), measured(first + vec2i(0, 1)), measured(first + 1));
    let depth = downsample(four, inside);
    textureStore(halves, inside, vec4u(bitcast<u32>(depth)));
    return depth;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) thread: vec3u) {
    let texel = vec2i(thread.xy);
    if any(texel * 4 >= vec2i(view.size)) {
        return;
    }
    let first = texel * 2;
    let four = vec4f(reduced(first), reduced(first + vec2i(1, 0)), reduced(first + vec2i(0, 1)), reduced(first + 1));
    textureStore(quarters, texel, vec4u(bitcast<u32>(downsample(four, texel))));
}
