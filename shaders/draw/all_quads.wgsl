// Draws a quad for every element, with the raster hardware.

// #import draw/quads
// #import draw/vertex
// #expect draw/corner
// #expect draw/generated
// #expect draw/source
// #provide draw/quads

fn quad_vertex(element: u32, corner: vec2f) -> Varyings {
    let it = live_particle(slot_of(element), corner);
    if it.shown == 0.0 {
        return culled_vertex();
    }
    return corner_of(it, corner);
}
