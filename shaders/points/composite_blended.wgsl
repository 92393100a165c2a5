// Composites the rasterizer's colour without writing depth.

// #import draw/encode
// #import points/composite
// #expect draw/generated

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let color = textureLoad(light, vec2i(pixel.xy), 0);
    if all(color == vec4f()) {
        discard;
    }
    return encode_for_target(color, ADDS);
}
