// `draw streak`.

// #import draw/flat_normal
// #import draw/particle
// #import draw/vertex
// #import draw/view
// #import operations
// #expect draw/generated
// #provide draw/corner
// #provide draw/geometry

// A capsule from where the particle was to where it is. Seen end on, it is a disc.
fn corner_of(it: Particle, corner: vec2f) -> Varyings {
    let end = select(it.position - it.axis, it.position, corner.x > 0.0);
    let to_eye = towards_eye(it.position);
    let seen = it.axis - to_eye * dot(it.axis, to_eye);
    let ahead = direction_or(seen, view.right);
    let side = direction_or(cross(to_eye, ahead), view.up);
    if PLACED {
        return make_varyings(it.out, it.position, corner, 1.0, 0.0, side * corner.y);
    }
    let widening = widened(it.size * 0.5, it.position);
    let body = length(seen) * 0.5;
    let dimming = widening.y * divide(body + abs(it.size) * 0.5, body + widening.x);
    let position = end + (ahead * corner.x + side * corner.y) * widening.x;
    return make_varyings(it.out, position, corner, dimming, divide(body, widening.x), side * corner.y);
}

// `body` is half the capsule's straight part, in radii.
fn coverage(uv: vec2f, body: f32) -> f32 {
    let past_end = max(abs(uv.x) * (body + 1.0) - body, 0.0);
    let tail = mix(1.0, saturate(0.7 + 0.6 * uv.x), saturate(body * 0.5));
    return soft_edge(length(vec2f(past_end, uv.y))) * tail;
}
