// One point, as the view sees it.

struct Hit {
    seen: bool,
    // Its pixel's place in a plane.
    address: u32,
    depth: f32,
    // Its number in the draw, over all pages, inverted: the first wins a tie, and none is 0.
    rank: u32,
    // Premultiplied, with its opacity.
    light: vec4f,
    blur: u32,
}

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

// The share of a point that the scenery lets through.
fn unhidden(pixel: vec2u, depth: f32) -> f32 {
    let soft = select(0.0, bitcast<f32>(call.extra.z), SOFT);
    if !HAS_DEPTH || depth + soft <= fronts[tile_index(pixel / TILE, vec2u(view.size))] {
        return 1.0;
    }
    let ahead = scenery_at(pixel) - depth;
    return select(f32(ahead >= 0.0), saturate(ahead / max(soft, 1e-5)), SOFT);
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
    return Hit(any(shown > vec4f()), address, depth, ~(call.extra.w + element), shown, blur_steps(it.blur));
}
