// `draw mesh`: one instance of a model for each particle.

// #import draw/vertex
// #import draw/view
// #expect draw/generated
// #expect draw/source
// #provide draw/geometry

@vertex
fn vertex(
    @builtin(instance_index) draw_index: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
) -> Varyings {
    let it = live_particle(slot_of(element_at(draw_index)), vec2f());
    if it.shown == 0.0 {
        return culled_vertex();
    }
    let offset = mat3x3f(it.axis, it.axis_y, it.axis_z) * position;
    // The cofactors carry a normal through any scale.
    let cofactors = mat3x3f(cross(it.axis_y, it.axis_z), cross(it.axis_z, it.axis), cross(it.axis, it.axis_y));
    let mirrored = dot(cofactors[0], it.axis) < 0.0;
    let turned = direction_or(cofactors * normal, vec3f()) * select(1.0, -1.0, mirrored);
    var out = make_varyings(it.out, it.position + offset, position.xy * 2.0, 1.0, 0.0, turned);
    out.tint = color;
    return out;
}

fn normal_of(in: Varyings) -> vec3f {
    return direction_or(in.normal, towards_eye(in.world));
}

fn coverage(uv: vec2f, extra: f32) -> f32 {
    return 1.0;
}
