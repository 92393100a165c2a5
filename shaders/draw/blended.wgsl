// The colour is premultiplied, so one blend state serves `add`, `over` and `glow`.
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let surface = surface_at(in);
    return vec4f(storable(surface.color * surface.alpha + surface.glow), select(surface.alpha, 0.0, ADDS));
}
