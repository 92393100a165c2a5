// A quad from each element to the next. Both quads at a joint work out the same edge there, so
// there are no gaps or overlaps.

// The place of a neighbour on the same strip, with 1 after it; else the point's own, with 0.
fn neighbour(element: u32, spot: Spot, it: Particle) -> vec4f {
    let other_spot = spot_of(element);
    let other = shown_particle(other_spot, vec2f());
    let joined = other.shown != 0.0 && other_spot.job == spot.job && other.strand == it.strand;
    return select(vec4f(it.place, 0.0), vec4f(other.place, 1.0), joined);
}

fn shape(first: u32, corner: vec2f) -> Varyings {
    let element = first + u32(corner.x > 0.0);
    let spot = spot_of(element);
    let it = shown_particle(spot, corner);
    let before = neighbour(element - 1u, spot, it);
    let after = neighbour(element + 1u, spot, it);
    if first >= params.elements || it.shown == 0.0 || select(after.w, before.w, corner.x > 0.0) == 0.0 {
        return nothing();
    }
    let facing = select(towards_eye(it.position), direction_or(it.axis, -view.forward), FACED);
    let arriving = direction_or(cross(facing, it.place - before.xyz), vec3f());
    let leaving = direction_or(cross(facing, after.xyz - it.place), vec3f());
    // A trail's points run from the newest.
    let side = direction_or(arriving + leaving, vec3f()) * select(1.0, -1.0, POINTS > 1u);
    let uv = vec2f(it.along * 2.0 - 1.0, corner.y);
    let normal = select(side * corner.y, facing, FACED);
    if PLACED {
        return finish(it.out, it.position, uv, 1.0, 0.0, normal);
    }
    let mitre = 1.0 / max(max(abs(dot(side, arriving)), abs(dot(side, leaving))), 0.5);
    let reach = widened(it.size * 0.5, it.position);
    return finish(it.out, it.position + side * (corner.y * reach.x * mitre), uv, reach.y, 0.0, normal);
}

fn coverage(uv: vec2f, extra: f32) -> f32 {
    return soft_edge(abs(uv.y));
}
