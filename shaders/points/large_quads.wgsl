// Draws the quads of a page's `large_list.wgsl` with the raster hardware.

// #import draw/quads
// #import draw/vertex
// #import points/large_list
// #expect draw/corner
// #expect draw/generated
// #expect draw/source
// #provide draw/quads

@group(3) @binding(0) var<storage> depths_and_lists: array<u32>;

// Finds the workgroup by a binary search of the scanned counts, and then the element in its mask.
fn large_element(draw_index: u32) -> u32 {
    var group = 0u;
    var end = entry_count();
    while end - group > 1u {
        let middle = (group + end) >> 1u;
        if depths_and_lists[entry_of(middle)] <= draw_index {
            group = middle;
        } else {
            end = middle;
        }
    }
    let entry = entry_of(group);
    var skipped = draw_index - depths_and_lists[entry];
    var mask = 0u;
    var bits = depths_and_lists[entry + 1u];
    while mask + 1u < MASKS && skipped >= countOneBits(bits) {
        skipped -= countOneBits(bits);
        mask++;
        bits = depths_and_lists[entry + 1u + mask];
    }
    for (; skipped > 0u; skipped--) {
        bits &= bits - 1u;
    }
    return group * GROUP_ELEMENTS + mask * 32u + firstTrailingBit(bits);
}

fn quad_vertex(draw_index: u32, corner: vec2f) -> Varyings {
    if draw_index >= depths_and_lists[list_start() + TOTAL] {
        return culled_vertex();
    }
    return corner_of(particle(slot_of(large_element(draw_index)), corner), corner);
}
