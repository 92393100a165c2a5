// Halves the scene's depth. Texels keep the nearest and the farthest in turn, so that both sides of
// an edge, and thin things such as ropes, still have texels of their own.

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    let texel = vec2i(pixel.xy);
    let last = vec2i(textureDimensions(scene)) - 1;
    var nearest = 1e12;
    var farthest = 0.0;
    for (var i = 0; i < 4; i++) {
        let depth = scene_depth(min(texel * 2 + vec2i(i & 1, i >> 1u), last));
        nearest = min(nearest, depth);
        farthest = max(farthest, depth);
    }
    return bitcast<u32>(select(nearest, farthest, ((texel.x ^ texel.y) & 1) == 0));
}
