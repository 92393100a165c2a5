// The vertex helpers that all geometries share.

// #import draw/particle
// #import draw/view
// #import operations
// #import params
// #expect draw/generated
// #expect draw/source

// The element at a position in the order of drawing. Past the end, it is one that is never live.
fn element_at(draw_index: u32) -> u32 {
    if draw_index >= params.elements {
        return 0xffffffffu;
    }
    if SORTED {
        return sorted_element(draw_index);
    }
    return draw_index;
}

fn live_particle(slot: Slot, corner: vec2f) -> Particle {
    if !slot.live {
        return Particle();
    }
    return particle(slot, corner);
}

// A vertex outside the clip volume.
fn culled_vertex() -> Varyings {
    var out = Varyings();
    out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
    return out;
}

// The width in metres of one pixel of the layer being drawn.
fn pixel_size_at(position: vec3f) -> f32 {
    return max(view.pixel_base + view.pixel_slope * depth_of(position), 0.0) * PIXEL_SCALE;
}

// A soft shape with a radius under a pixel would flicker as it crosses pixels. Gives the radius to
// draw, and the factor to dim by so that the shape's total light stays the same.
fn widened(radius: f32, position: vec3f) -> vec2f {
    // A quad of one colour is steady at half that radius.
    let min_radius = pixel_size_at(position) * select(1.0, 0.5, FLAT_COLOR);
    let drawn = select(max(abs(radius), min_radius), abs(radius), OPAQUE);
    return vec2f(drawn, divide(abs(radius), drawn));
}

// Completes a vertex. `carried` is `Particle.out`, and `extra` is passed on to the geometry's
// `coverage`.
fn make_varyings(carried: Varyings, position: vec3f, uv: vec2f, dimming: f32, extra: f32, normal: vec3f) -> Varyings {
    var out = carried;
    // Keeps a decal from z-fighting with the surface under it. Moving towards the eye changes only
    // depth.
    let lift = select(0.0, abs(depth_of(position)) * 0.002, FACED && !OPAQUE);
    out.clip = clip_of(select(position, position + towards_eye(position) * lift, FACED));
    out.at = vec4f(uv, dimming, extra);
    out.world = position;
    out.normal = normal;
    return out;
}

fn soft_edge(distance: f32) -> f32 {
    let inside = saturate(1.0 - distance);
    return inside * inside * (3.0 - 2.0 * inside);
}
