// Where a sprite or streak falls on the picture, and whether that is small enough for a kernel.

// The most pixels that it may cover, and that the box around it may.
const MOST_COVERED = 128.0;
const MOST_SEARCHED = 1024.0;

struct Footprint {
    small: bool,
    large: bool,
    // Three corners: both low, then `uv.x` high, then `uv.y` high.
    first: Varyings,
    along: Varyings,
    across: Varyings,
    low: vec2f,
    high: vec2f,
}

fn place_of(clip: vec4f) -> vec2f {
    return (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size;
}

// A bit for each side of the view that a point is beyond. The last two are near and far.
fn beyond(clip: vec4f) -> u32 {
    let sides = select(vec4u(), vec4u(1u, 2u, 4u, 8u), vec4f(clip.xy, -clip.xy) > vec4f(clip.w));
    return dot(sides, vec4u(1u)) | select(16u, 0u, clip.z >= 0.0) | select(32u, 0u, clip.z <= clip.w);
}

fn footprint_of(it: Particle) -> Footprint {
    let first = corner_of(it, vec2f(-1.0, -1.0));
    let along = corner_of(it, vec2f(1.0, -1.0));
    let across = corner_of(it, vec2f(-1.0, 1.0));
    let last = along.clip + across.clip - first.clip;
    let outside = vec4u(beyond(first.clip), beyond(along.clip), beyond(across.clip), beyond(last));
    let seen = it.shown != 0.0 && (outside.x & outside.y & outside.z & outside.w) == 0u;
    let whole = (outside.x | outside.y | outside.z | outside.w) < 16u;

    let places = mat4x2f(place_of(first.clip), place_of(along.clip), place_of(across.clip), place_of(last));
    let low = min(min(places[0], places[1]), min(places[2], places[3]));
    let high = max(max(places[0], places[1]), max(places[2], places[3]));
    let covered = abs(determinant(mat2x2f(places[3] - places[0], places[2] - places[1]))) * 0.5;
    let small = whole && covered <= MOST_COVERED && (high.x - low.x + 1.0) * (high.y - low.y + 1.0) <= MOST_SEARCHED;
    return Footprint(seen && small, seen && !small, first, along, across, low, high);
}
