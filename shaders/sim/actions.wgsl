// What generated code does to a particle and to the world around it.

fn store(spot: Spot, which: u32, word: u32) {
    state[spot.address + which * 32u] = word;
}

fn hand_on(spot: Spot, plane: u32, word: u32) {
    scratch[params.scratch + plane * params.lanes + spot.lane] = word;
}

// Who a particle is, beside its index.
struct Origin {
    generation: u32,
    sibling: u32,
    // The parent's lane, if it has one.
    parent: u32,
    adopted: bool,
}

fn payload(origin: Origin, word: u32) -> u32 {
    return select(0u, scratch[params.parent_planes + (2u + word) * params.parent_lanes + origin.parent], origin.adopted);
}
