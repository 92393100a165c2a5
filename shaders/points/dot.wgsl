// A point lights the one pixel that it falls in.

fn normal_of(in: Varyings) -> vec3f {
    return towards_eye(in.world);
}

fn coverage(uv: vec2f, extra: f32) -> f32 {
    return 1.0;
}

fn light_of(it: Particle) -> vec4f {
    let surface = surface_at(finish(it.out, it.position, vec2f(), 1.0, 0.0, vec3f()));
    return vec4f(storable(surface.color * surface.alpha + surface.glow), surface.alpha);
}

fn hit_of(element: u32) -> Hit {
    let it = shown_particle(spot_of(element), vec2f());
    let pixel = vec2u(pixel_of(it.position));
    let row = pixel.y - band.top;
    if it.shown == 0.0 || row >= band.rows {
        return Hit();
    }
    let depth = depth_of(it.position);
    let shown = light_of(it) * unhidden(pixel, depth);
    let address = row * u32(view.size.x) + pixel.x;
    return Hit(any(shown > vec4f()), address, depth, ~(params.earlier_elements + element), shown, blur_steps(it.blur));
}

fn begin_group(place: u32) {}

fn end_group(group: u32, place: u32) {}

fn draw_element(element: u32, again: bool) {
    let hit = hit_of(element);
    if hit.seen {
        land(hit, again);
    }
}
