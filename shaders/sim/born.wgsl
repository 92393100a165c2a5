// The kernel that runs an emitter's `born` block.

// #import jobs
// #import params
// #import sim/actions
// #import sim/bindings
// #import sim/emit_planes
// #import sim/step
// #expect generated
// #expect sim/generated
// #provide sim/step

// Each child finds its parent by a binary search of the scanned counts, so the work is even however
// many children one parent has.
fn origin_of(slot: Slot) -> Origin {
    let parents = table[slot.job + 2u];
    if !EMITTED || parents.y == 0u {
        return Origin();
    }
    let skipped = counter(table[slot.job + 1u].z + 3u);
    let earlier = children_before(params.parent_planes, params.parent_lanes, parents.x);
    let child = skipped + slot.offset;
    var low = parents.x;
    var high = parents.y;
    var first_sibling = 0u;
    while high - low > 1u {
        let middle = (low + high) >> 1u;
        let before = children_before(params.parent_planes, params.parent_lanes, middle) - earlier;
        if before <= child {
            low = middle;
            first_sibling = before;
        } else {
            high = middle;
        }
    }
    return Origin(0u, child - first_sibling, low, true);
}

fn step_particle(slot: Slot) {
    born(slot, origin_of(slot));
}
