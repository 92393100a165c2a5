// `blend = opaque`, with an alpha test.

// #import draw/encode
// #import draw/pixel
// #expect draw/generated

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let surface = surface_at(in);
    if surface.alpha < 0.5 {
        discard;
    }
    return encode_for_target(vec4f(surface.color + surface.glow, 1.0), false);
}
