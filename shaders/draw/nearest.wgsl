@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let surface = surface_at(in);
    if surface.alpha <= 0.0 && all(surface.glow == vec3f()) {
        discard;
    }
    return for_target(vec4f(storable(surface.color * surface.alpha + surface.glow), surface.alpha), false);
}
