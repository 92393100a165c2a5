// #import draw/view

// Reduces a 2x2 block of depths to one. Texels keep the nearest and the farthest in a checkerboard,
// so that both sides of an edge, and thin things such as ropes, still have texels of their own.
fn downsample(four: vec4f, texel: vec2i) -> f32 {
    return select(min_of(four), max_of(four), ((texel.x ^ texel.y) & 1) == 0);
}

// The 2x2 texels from `first` on, row by row.
fn load_block(depths: texture_2d<u32>, first: vec2i) -> vec4f {
    let low = max(first, vec2i());
    let high = min(first + 1, vec2i(textureDimensions(depths)) - 1);
    return bitcast<vec4f>(vec4u(
        textureLoad(depths, low, 0).x,
        textureLoad(depths, vec2i(high.x, low.y), 0).x,
        textureLoad(depths, vec2i(low.x, high.y), 0).x,
        textureLoad(depths, high, 0).x,
    ));
}
