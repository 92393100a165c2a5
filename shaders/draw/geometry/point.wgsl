// #import draw/flat_normal
// #import draw/quads
// #import draw/vertex
// #import draw/view
// #import points/disc
// #import points/pixel
// #expect draw/generated
// #expect draw/source
// #provide draw/geometry
// #provide draw/quads

// A point without the compute rasterizer: a quad over the pixel that the point falls in, or over
// its blur disc.
fn quad_vertex(element: u32, corner: vec2f) -> Varyings {
    let it = live_particle(slot_of(element), corner);
    let pixel = pixel_of(it.position);
    if it.shown == 0.0 || pixel.x < 0 {
        return culled_vertex();
    }
    let steps = select(0u, blur_steps(it.blur), BLURRED);
    let offset = corner * (f32(half_row(disc_limit(steps), 0)) + 0.5);
    var out = make_varyings(it.out, it.position, offset, 1.0 / f32(disc_area(steps)), f32(steps), vec3f());
    let screen_uv = (vec2f(pixel) + 0.5 + offset) / view.size;
    out.clip = vec4f((screen_uv - 0.5) * vec2f(2.0, -2.0) * out.clip.w, out.clip.zw);
    return out;
}

// `offset` is in pixels. Under one pixel of blur, the disc has five pixels, and the centre also
// gets the light that is not spread.
fn coverage(offset: vec2f, blur: f32) -> f32 {
    let steps = u32(round(blur));
    let pixel = vec2i(round(offset));
    let square = dot(pixel, pixel);
    let kept = select(0.0, 5.0 * (1.0 - spread_share(steps)), square == 0);
    return select(select(0.0, spread_share(steps) + kept, square <= disc_limit(steps)), 1.0, steps == 0u);
}
