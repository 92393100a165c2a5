// Motion vectors: a pixel's position in the last frame minus its position now, in texture
// coordinates.

// #import draw/pixel
// #import draw/view
// #expect draw/generated

// Vectors cannot be blended. A particle that contributes less than this to a pixel leaves the
// scene's vector there.
const MIN_CONTRIBUTION = 0.25;

fn on_screen(to_clip: mat4x4f, position: vec3f) -> vec2f {
    let clip = to_clip * vec4f(position - view.eye, 1.0);
    return clip.xy / max(clip.w, 1e-6) * vec2f(0.5, -0.5);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let surface = surface_at(in);
    let light = surface.color * surface.alpha + surface.glow;
    let contribution = max(select(surface.alpha, 0.0, ADDS), max(light.r, max(light.g, light.b)));
    if select(contribution < MIN_CONTRIBUTION, surface.alpha < 0.5, OPAQUE) {
        discard;
    }
    let moved = on_screen(view.to_previous_clip, in.world - in.travel) - on_screen(view.to_steady_clip, in.world);
    return vec4f(clamp(moved, vec2f(-65000.0), vec2f(65000.0)), 0.0, 1.0);
}
