// `blend = nearest`, for points that are drawn as quads.

// #import draw/encode
// #import draw/pixel
// #expect draw/generated

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let surface = surface_at(in);
    if surface.alpha <= 0.0 && all(surface.glow == vec3f()) {
        discard;
    }
    // Interpolation can leave an opaque point a rounding short of 1, and what it hides may be very bright.
    let alpha = select(surface.alpha, 1.0, surface.alpha > 0.99999);
    return encode_for_target(vec4f(clamp_light(surface.color * alpha + surface.glow), alpha), false);
}
