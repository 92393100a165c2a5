// What all shapes share.

// #import draw/particle
// #import draw/view
// #import operations
// #import params
// #expect draw/generated
// #expect draw/source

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

fn culled_vertex() -> Varyings {
    var out = Varyings();
    out.clip = vec4f(2.0, 2.0, 2.0, 1.0);
    return out;
}

fn pixel_size_at(position: vec3f) -> f32 {
    return max(view.pixel_base + view.pixel_slope * depth_of(position), 0.0) * PIXEL_SCALE;
}

// A soft shape that reaches less than a pixel either way would flicker as it crosses pixels. Gives
// the reach to draw, and what to dim it by so that its light stays the same.
fn widened(reach: f32, position: vec3f) -> vec2f {
    // An even shape needs only half as much.
    let least = pixel_size_at(position) * select(1.0, 0.5, FLAT_COLOR);
    let drawn = select(max(abs(reach), least), abs(reach), OPAQUE);
    return vec2f(drawn, divide(abs(reach), drawn));
}

// `extra` is for the shape's own `coverage`.
fn make_varyings(carried: Varyings, position: vec3f, uv: vec2f, dimming: f32, extra: f32, normal: vec3f) -> Varyings {
    var out = carried;
    // A flat shape that lies on the scenery shows. Moving towards the eye changes no pixel.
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
