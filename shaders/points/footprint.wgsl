// Where a sprite or streak falls on the picture, and whether that is small enough for a kernel.

// #import draw/vertex
// #import draw/view
// #expect draw/corner
// #expect draw/generated
// #expect draw/source

// The most pixels that it may cover.
const MAX_COVERED = 512.0;
// It is cut into pieces of at most this many pixels along and across, so that threads have like work.
const PIECE = vec2f(8.0, 4.0);
const MAX_PIECES = 64.0;

struct Footprint {
    // Along and across; none unless it is small and in view.
    pieces: vec2u,
    large: bool,
    // Three corners: both low, then `uv.x` high, then `uv.y` high.
    first: Varyings,
    along: Varyings,
    across: Varyings,
}

fn screen_position(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size;
}

// A bit for each side of the view that a point is beyond. The last two are near and far.
fn beyond(clip: vec4f) -> u32 {
    let sides = select(vec4u(), vec4u(1u, 2u, 4u, 8u), vec4f(clip.xy, -clip.xy) > vec4f(clip.w));
    return dot(sides, vec4u(1u)) | select(16u, 0u, clip.z >= 0.0) | select(32u, 0u, clip.z <= clip.w);
}

fn footprint_of(element: u32) -> Footprint {
    let it = live_particle(slot_of(element), vec2f());
    let first = corner_of(it, vec2f(-1.0, -1.0));
    let along = corner_of(it, vec2f(1.0, -1.0));
    let across = corner_of(it, vec2f(-1.0, 1.0));
    let last = along.clip + across.clip - first.clip;
    let outside = vec4u(beyond(first.clip), beyond(along.clip), beyond(across.clip), beyond(last));
    let seen = it.shown != 0.0 && (outside.x & outside.y & outside.z & outside.w) == 0u;
    let whole = (outside.x | outside.y | outside.z | outside.w) < 16u;

    let origin = screen_position(first.clip);
    let sides = vec2f(distance(screen_position(along.clip), origin), distance(screen_position(across.clip), origin));
    let pieces = max(ceil(sides / PIECE), vec2f(1.0));
    let small = whole && sides.x * sides.y <= MAX_COVERED && pieces.x * pieces.y <= MAX_PIECES;
    return Footprint(select(vec2u(), vec2u(pieces), seen && small), seen && !small, first, along, across);
}
