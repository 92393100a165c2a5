// `draw sprite`: a soft disc on a quad.

// #import draw/facing
// #import draw/flat_normal
// #import draw/particle
// #import draw/vertex
// #expect draw/generated
// #provide draw/corner
// #provide draw/geometry

fn corner_of(it: Particle, corner: vec2f) -> Varyings {
    let outward = plane_of(it) * corner;
    let normal = select(outward, it.axis, FACED);
    if PLACED {
        return make_varyings(it.out, it.position, corner, 1.0, 0.0, normal);
    }
    let widening = widened(it.size * 0.5, it.position);
    return make_varyings(it.out, it.position + outward * widening.x, corner, widening.y * widening.y, 0.0, normal);
}

fn coverage(uv: vec2f, extra: f32) -> f32 {
    return soft_edge(length(uv));
}
