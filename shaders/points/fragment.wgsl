// One point, as the view sees it.

// #import draw/view
// #import params
// #import points/framebuffer
// #import points/tiles
// #expect points/generated

struct Fragment {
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

// The share of a point that the scenery lets through.
fn visibility(pixel: vec2u, depth: f32) -> f32 {
    let soft = select(0.0, params.soft, SOFT);
    if !HAS_DEPTH || depth + soft <= bitcast<f32>(depths_and_lists[tile_index(pixel / TILE, vec2u(view.size))]) {
        return 1.0;
    }
    let ahead = scene_depth_at(pixel) - depth;
    return select(f32(ahead >= 0.0), saturate(ahead / max(soft, 1e-5)), SOFT);
}
