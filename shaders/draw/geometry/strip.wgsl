// `draw trail` and `draw ribbon`: a quad from each element to the next. Both quads at a joint
// compute the same edge there, so there are no gaps or overlaps.

// #import draw/flat_normal
// #import draw/particle
// #import draw/quads
// #import draw/vertex
// #import draw/view
// #import params
// #expect draw/generated
// #expect draw/source
// #provide draw/geometry
// #provide draw/quads

// The neighbour's centre with w = 1, if it is on the same strip. Otherwise this point's own centre,
// with w = 0.
fn neighbour(element: u32, slot: Slot, it: Particle) -> vec4f {
    let other_slot = slot_of(element);
    let other = live_particle(other_slot, vec2f());
    let joined = other.shown != 0.0 && other_slot.job == slot.job && other.strand == it.strand;
    return select(vec4f(it.center, 0.0), vec4f(other.center, 1.0), joined);
}

fn quad_vertex(first: u32, corner: vec2f) -> Varyings {
    let element = first + u32(corner.x > 0.0);
    let slot = slot_of(element);
    let it = live_particle(slot, corner);
    let before = neighbour(element - 1u, slot, it);
    let after = neighbour(element + 1u, slot, it);
    if first >= params.elements || it.shown == 0.0 || select(after.w, before.w, corner.x > 0.0) == 0.0 {
        return culled_vertex();
    }
    let facing = select(towards_eye(it.position), direction_or(it.axis, -view.forward), FACED);
    let arriving = direction_or(cross(facing, it.center - before.xyz), vec3f());
    let leaving = direction_or(cross(facing, after.xyz - it.center), vec3f());
    // A trail's points run from the newest.
    let side = direction_or(arriving + leaving, vec3f()) * select(1.0, -1.0, POINTS > 1u);
    let uv = vec2f(it.along * 2.0 - 1.0, corner.y);
    let normal = select(side * corner.y, facing, FACED);
    if PLACED {
        return make_varyings(it.out, it.position, uv, 1.0, 0.0, normal);
    }
    let mitre = 1.0 / max(max(abs(dot(side, arriving)), abs(dot(side, leaving))), 0.5);
    let widening = widened(it.size * 0.5, it.position);
    return make_varyings(it.out, it.position + side * (corner.y * widening.x * mitre), uv, widening.y, 0.0, normal);
}

fn coverage(uv: vec2f, extra: f32) -> f32 {
    return soft_edge(abs(uv.y));
}
