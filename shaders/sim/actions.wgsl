// What generated code does to a particle and to the world around it.

// #import jobs
// #import params
// #import sim/bindings

fn store(slot: Slot, which: u32, word: u32) {
    state[slot.address + which * 32u] = word;
}

fn write_plane(slot: Slot, plane: u32, word: u32) {
    scratch[params.scratch + plane * params.lanes + slot.lane] = word;
}

// Who a particle is, beside its index.
struct Origin {
    generation: u32,
    sibling: u32,
    // The parent's lane, if it has one.
    parent: u32,
    has_parent: bool,
}

fn payload(origin: Origin, word: u32) -> u32 {
    return select(0u, scratch[params.parent_planes + (2u + word) * params.parent_lanes + origin.parent], origin.has_parent);
}
