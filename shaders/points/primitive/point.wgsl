// A point lights the one pixel that it falls in.

// #import draw/particle
// #import draw/pixel
// #import draw/vertex
// #import draw/view
// #import params
// #import points/disc
// #import points/fragment
// #import points/framebuffer
// #import points/pixel
// #expect draw/generated
// #expect draw/source
// #expect points/blend
// #provide draw/geometry
// #provide points/primitive

fn normal_of(in: Varyings) -> vec3f {
    return towards_eye(in.world);
}

fn coverage(uv: vec2f, extra: f32) -> f32 {
    return 1.0;
}

fn point_color(it: Particle) -> vec4f {
    let surface = surface_at(make_varyings(it.out, it.position, vec2f(), 1.0, 0.0, vec3f()));
    return vec4f(clamp_light(surface.color * surface.alpha + surface.glow), surface.alpha);
}

fn fragment_of(element: u32) -> Fragment {
    let it = live_particle(slot_of(element), vec2f());
    let pixel = vec2u(pixel_of(it.position));
    let row = pixel.y - band.top;
    if it.shown == 0.0 || row >= band.rows {
        return Fragment();
    }
    let depth = depth_of(it.position);
    let shown = point_color(it) * visibility(pixel, depth);
    let address = row * u32(view.size.x) + pixel.x;
    return Fragment(any(shown > vec4f()), address, depth, ~(params.earlier_elements + element), shown, blur_steps(it.blur));
}

fn begin_group(local: u32) {}

fn end_group(group: u32, local: u32) {}

fn draw_element(element: u32, second_pass: bool) {
    let frag = fragment_of(element);
    if frag.seen {
        blend_fragment(frag, second_pass);
    }
}
