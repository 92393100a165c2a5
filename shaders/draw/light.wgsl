// The light that reaches a `lit` particle.

// #import draw/view
// #expect draw/generated

// A solid is lit on one side. Light goes on into smoke and spray, so it wraps around those.
fn received(normal: vec3f, towards_light: vec3f) -> f32 {
    let facing = dot(normal, towards_light);
    return select(facing * 0.4 + 0.6, max(facing, 0.0), OPAQUE);
}

fn built_in_light(position: vec3f, normal: vec3f) -> vec3f {
    var light = view.ambient + view.sun_color * received(normal, view.sun_direction);
    for (var i = 0u; i < view.light_count; i++) {
        let offset = (view.lights[i].position - position) * view.lights[i].inverse_radius;
        let reach = saturate(1.0 - dot(offset, offset));
        light += view.lights[i].color * (reach * reach * received(normal, direction_or(offset, normal)));
    }
    return light;
}

fn haze_at(position: vec3f) -> f32 {
    return saturate((distance(position, view.eye) - view.haze_start) * view.haze_slope);
}
