// The colour is premultiplied, so one blend state serves `add`, `over` and `glow`.
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let surface = surface_at(in);
    let light = storable(surface.color * surface.alpha + surface.glow);
    return for_target(vec4f(light, select(surface.alpha, 0.0, ADDS)), ADDS);
}
