// Composites the rasterizer's colour with its depth. A point is then tested against each sample of
// the depth buffer, and hides what is drawn behind it later.

// #import draw/encode
// #import points/composite

struct Solid {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> Solid {
    let word = textureLoad(detail, vec2i(pixel.xy), 0).x;
    if word == 0u {
        discard;
    }
    return Solid(encode_for_target(textureLoad(light, vec2i(pixel.xy), 0), false), bitcast<f32>(word & 0x7fffffffu));
}
