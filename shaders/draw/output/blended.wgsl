// #import draw/encode
// #import draw/pixel
// #expect draw/generated

// The colour is premultiplied, so one blend state serves `add`, `over` and `glow`.
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let surface = surface_at(in);
    let light = clamp_light(surface.color * surface.alpha + surface.glow);
    return encode_for_target(vec4f(light, select(surface.alpha, 0.0, ADDS)), ADDS);
}
