// `draw ring`: an anti-aliased band on a quad.

// #import draw/facing
// #import draw/flat_normal
// #import draw/quads
// #import draw/vertex
// #expect draw/generated
// #expect draw/source
// #provide draw/geometry
// #provide draw/quads

fn quad_vertex(element: u32, corner: vec2f) -> Varyings {
    let it = live_particle(slot_of(element), corner);
    if it.shown == 0.0 || it.size == 0.0 {
        return culled_vertex();
    }
    let radius = abs(it.size) * 0.5;
    // The quad is widened by the pixel over which the rim fades.
    let uv = corner * select(1.0 + pixel_size_at(it.position) / radius, 1.0, PLACED || SHADED);
    let outward = plane_of(it) * uv;
    let position = select(it.position + outward * radius, it.position, PLACED);
    return make_varyings(it.out, position, uv, 1.0, max(it.thickness, 0.0) / radius, select(outward, it.axis, FACED));
}

// The share of the pixel that the band covers, so a thin ring gets dimmer and does not break up.
fn coverage(uv: vec2f, thickness: f32) -> f32 {
    let radius = length(uv);
    let pixel = max(length(vec2f(dpdx(radius), dpdy(radius))), 1e-6);
    let inner = select(1.0 - thickness, -1.0, thickness >= 1.0);
    return saturate((1.0 - radius) / pixel + 0.5) - saturate((inner - radius) / pixel + 0.5);
}
