// A point, or one pixel of a quad, on its way to the framebuffer.

// #import draw/view
// #import params
// #import points/framebuffer
// #import points/tiles
// #expect points/generated

struct Fragment {
    seen: bool,
    // The pixel's index in a plane.
    address: u32,
    depth: f32,
    // The element's index over all pages of the draw, with its bits inverted: the first element
    // wins a tie, and no rank is 0.
    rank: u32,
    // Premultiplied colour and alpha.
    light: vec4f,
    // From `blur_steps`.
    blur: u32,
}

// How much of a fragment the scene lets through: the depth test, or with `SOFT` a fade.
fn visibility(pixel: vec2u, depth: f32) -> f32 {
    let soft = select(0.0, params.soft, SOFT);
    if !HAS_DEPTH || depth + soft <= bitcast<f32>(depths_and_lists[tile_index(pixel / TILE, vec2u(view.size))]) {
        return 1.0;
    }
    let ahead = scene_depth_at(pixel) - depth;
    return select(f32(ahead >= 0.0), saturate(ahead / max(soft, 1e-5)), SOFT);
}
