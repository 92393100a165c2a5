// Where a sprite or streak falls on the screen, and whether it is small enough for the compute
// rasterizer.

// #import draw/vertex
// #import draw/view
// #expect draw/corner
// #expect draw/generated
// #expect draw/source

// The greatest area of a small quad, in pixels.
const MAX_COVERED = 512.0;
// A quad is cut into pieces of at most this size in pixels, so that threads have equal work.
const PIECE = vec2f(8.0, 4.0);
const MAX_PIECES = 64.0;

struct Footprint {
    // The number of pieces along and across. 0 unless the quad is small and in view.
    pieces: vec2u,
    // Whether the quad is in view and is left to the raster hardware.
    large: bool,
    // Three corners: both low, then `uv.x` high, then `uv.y` high.
    first: Varyings,
    along: Varyings,
    across: Varyings,
}

fn screen_position(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size;
}

// A bit for each clip plane that a point is outside. Bits 4 and 5 are near and far.
fn outcode(clip: vec4f) -> u32 {
    let sides = select(vec4u(), vec4u(1u, 2u, 4u, 8u), vec4f(clip.xy, -clip.xy) > vec4f(clip.w));
    return dot(sides, vec4u(1u)) | select(16u, 0u, clip.z >= 0.0) | select(32u, 0u, clip.z <= clip.w);
}

fn footprint_of(element: u32) -> Footprint {
    let it = live_particle(slot_of(element), vec2f());
    let first = corner_of(it, vec2f(-1.0, -1.0));
    let along = corner_of(it, vec2f(1.0, -1.0));
    let across = corner_of(it, vec2f(-1.0, 1.0));
    let last = along.clip + across.clip - first.clip;
    let outside = vec4u(outcode(first.clip), outcode(along.clip), outcode(across.clip), outcode(last));
    let seen = it.shown != 0.0 && (outside.x & outside.y & outside.z & outside.w) == 0u;
    let is_unclipped = (outside.x | outside.y | outside.z | outside.w) < 16u;

    let origin = screen_position(first.clip);
    let sides = vec2f(distance(screen_position(along.clip), origin), distance(screen_position(across.clip), origin));
    let pieces = max(ceil(sides / PIECE), vec2f(1.0));
    let small = is_unclipped && sides.x * sides.y <= MAX_COVERED && pieces.x * pieces.y <= MAX_PIECES;
    return Footprint(select(vec2u(), vec2u(pieces), seen && small), seen && !small, first, along, across);
}
