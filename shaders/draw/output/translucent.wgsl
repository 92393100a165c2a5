// `blend = translucent`: weighted blended order-independent transparency, after McGuire and Bavoil.
// Both targets are sums, so they share one blend state; WebGL2 cannot give each its own.

// #import draw/pixel
// #import draw/view
// #expect draw/generated

struct Sums {
    @location(0) weighted: vec4f,
    // The glow, and the optical depth.
    @location(1) plain: vec4f,
}

@fragment
fn fragment(in: Varyings) -> Sums {
    let surface = surface_at(in);
    let depth = depth_of(in.world) * 0.125;
    let weight = surface.alpha * clamp(1.0 / (0.05 + depth * depth), 0.02, 8.0);
    return Sums(vec4f(surface.color, 1.0) * weight, vec4f(surface.glow, -log(max(1.0 - surface.alpha, 1e-4))));
}
