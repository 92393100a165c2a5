// #import draw/particle
// #import draw/view
// #import operations
// #expect draw/generated

// The right and up of a quad that faces the camera or `axis`, turned by its angle.
fn plane_of(it: Particle) -> mat2x3f {
    var right = view.right;
    var up = view.up;
    if FACED {
        let normal = direction_or(it.axis, -view.forward);
        right = direction_or(cross(vec3f(0.0, 1.0, 0.0), normal), vec3f(1.0, 0.0, 0.0));
        up = cross(normal, right);
    }
    let angle = wrap_angle(it.angle);
    return mat2x3f(right * cos(angle) + up * sin(angle), up * cos(angle) - right * sin(angle));
}
