// The light that reaches a `lit` particle.

// #import draw/view
// #expect draw/generated

// The diffuse term. An opaque shape is lit on one side. Smoke and spray scatter light, so they get
// wrap lighting.
fn diffuse(normal: vec3f, towards_light: vec3f) -> f32 {
    let facing = dot(normal, towards_light);
    return select(facing * 0.4 + 0.6, max(facing, 0.0), OPAQUE);
}

fn built_in_light(position: vec3f, normal: vec3f) -> vec3f {
    var light = view.ambient + view.sun_color * diffuse(normal, view.sun_direction);
    for (var i = 0u; i < view.light_count; i++) {
        let offset = (view.lights[i].position - position) * view.lights[i].inverse_radius;
        let falloff = saturate(1.0 - dot(offset, offset));
        light += view.lights[i].color * (falloff * falloff * diffuse(normal, direction_or(offset, normal)));
    }
    return light;
}

fn haze_at(position: vec3f) -> f32 {
    return saturate((distance(position, view.eye) - view.haze_start) * view.haze_slope);
}
