// How generated code writes a particle, and passes data between parents and children.

// #import jobs
// #import params
// #import sim/bindings

fn store(slot: Slot, which: u32, word: u32) {
    state[slot.address + which * 32u] = word;
}

// Writes the lane's word of a plane of `emit_planes.wgsl`.
fn write_plane(slot: Slot, plane: u32, word: u32) {
    scratch[params.scratch + plane * params.lanes + slot.lane] = word;
}

// Where a new particle comes from: the language's `generation` and `sibling`, and its parent.
struct Origin {
    generation: u32,
    sibling: u32,
    // The parent's lane, if it has one.
    parent: u32,
    has_parent: bool,
}

// A word that the parent's `emit` passed on, or 0 without a parent.
fn payload(origin: Origin, word: u32) -> u32 {
    return select(0u, scratch[params.parent_planes + (2u + word) * params.parent_lanes + origin.parent], origin.has_parent);
}
