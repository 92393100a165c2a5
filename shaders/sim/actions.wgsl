// What generated code does to a particle and to the world around it.

fn store(spot: Spot, which: u32, word: u32) {
    state[spot.address + which * 32u] = word;
}

fn hand_on(spot: Spot, plane: u32, word: u32) {
    scratch[call.scratch + plane * call.lanes + spot.lane] = word;
}

// A sum of 64 bits, so that no crowd can overflow it.
fn add_wide(address: u32, amount: i32) {
    let low = bitcast<u32>(amount);
    let before = atomicAdd(&sums[address * 2u], low);
    let high = bitcast<u32>(amount >> 31u) + u32(before + low < before);
    if high != 0u {
        atomicAdd(&sums[address * 2u + 1u], high);
    }
}

fn deposit(cell: u32, amount: vec3f) {
    if cell >= arrayLength(&sums) / 2u - 3u {
        return;
    }
    let fixed = vec3i(round(amount * GRID_PRECISION));
    add_wide(cell, fixed.x);
    add_wide(cell + 1u, fixed.y);
    add_wide(cell + 2u, fixed.z);
    add_wide(cell + 3u, i32(GRID_PRECISION));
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
    return select(0u, scratch[call.extra.x + (2u + word) * call.extra.y + origin.parent], origin.adopted);
}
