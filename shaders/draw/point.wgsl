// A point as a quad over the pixel that it falls in, and those that it is blurred over.
fn shape(element: u32, corner: vec2f) -> Varyings {
    let it = shown_particle(spot_of(element), corner);
    if it.shown == 0.0 {
        return nothing();
    }
    let reach = 0.5 + clamp(it.blur, 0.0, 16.0);
    let dimming = select(1.0, min(1.0 / (0.9425 * reach * reach), 1.0), reach > 1.0);
    var out = finish(it.out, it.position, corner, dimming, reach, vec3f());
    let centre = floor((out.clip.xy / out.clip.w * 0.5 + 0.5) * view.size) + 0.5;
    out.clip = vec4f(((centre + corner * reach) / view.size * 2.0 - 1.0) * out.clip.w, out.clip.zw);
    return out;
}

fn coverage(uv: vec2f, reach: f32) -> f32 {
    return soft_edge(length(uv));
}
