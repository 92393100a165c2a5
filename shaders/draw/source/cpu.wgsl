// Reads the particles that the CPU has uploaded: the feed. It is a texture, since WebGL2 has no
// storage buffers.

// #import draw/view
// #import params
// #expect draw/generated
// #provide draw/source

@group(0) @binding(1) var feed: texture_2d<u32>;

struct Slot {
    live: bool,
    lane: u32,
    point: u32,
    job: u32,
}

// `feed` and `sorted_on_cpu` are 2,048 texels wide, with four words to a texel.
fn texel_of(word: u32) -> vec2u {
    return vec2u((word >> 2u) & 2047u, word >> 13u);
}

fn slot_of(element: u32) -> Slot {
    return Slot(element / POINTS < params.lanes, element / POINTS, element % POINTS, 0u);
}

// One of an element's values. The feed stores each value as a plane over all elements.
fn read_feed(slot: Slot, plane: u32) -> u32 {
    let word = params.scratch + (plane * POINTS + slot.point) * params.lanes + slot.lane;
    return textureLoad(feed, texel_of(word), 0)[word & 3u];
}

fn sorted_element(draw_index: u32) -> u32 {
    let word = params.first_sorted + draw_index;
    return textureLoad(sorted_on_cpu, texel_of(word), 0)[word & 3u];
}
