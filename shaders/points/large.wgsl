// Draws a page's leftovers.

@group(3) @binding(0) var<storage> notes: array<u32>;

fn leftover(place: u32) -> u32 {
    var group = 0u;
    var end = entry_count();
    while end - group > 1u {
        let middle = (group + end) >> 1u;
        if notes[entry_of(middle)] <= place {
            group = middle;
        } else {
            end = middle;
        }
    }
    let entry = entry_of(group);
    var skipped = place - notes[entry];
    var mask = 0u;
    var bits = notes[entry + 1u];
    while mask + 1u < MASKS && skipped >= countOneBits(bits) {
        skipped -= countOneBits(bits);
        mask++;
        bits = notes[entry + 1u + mask];
    }
    for (; skipped > 0u; skipped--) {
        bits &= bits - 1u;
    }
    return group * GROUP_ELEMENTS + mask * 32u + firstTrailingBit(bits);
}

fn shape(place: u32, corner: vec2f) -> Varyings {
    if place >= notes[list_start() + TOTAL] {
        return nothing();
    }
    return corner_of(particle(spot_of(leftover(place)), corner), corner);
}
