// How generated code reads a particle on the GPU.

// #import jobs
// #expect storage
// #expect generated

fn locate(lane: u32) -> Slot {
    return locate_in(lane, COLUMNS, EMITTED);
}

// A row of the job's ticking uniforms. They follow two rows about the ring, and a third about the
// parents if `emit` fills the ring.
fn ticking(slot: Slot, row: u32) -> vec4u {
    return table[slot.job + select(2u, 3u, EMITTED) + row];
}

fn column(slot: Slot, which: u32) -> u32 {
    return state[slot.address + which * 32u];
}

// A column times `factor`. A frame that falls exactly on a step has an extrapolation time of 0, and
// need not fetch velocities. Those reads go to column 0 instead, which is faster than a branch.
fn scaled_column(slot: Slot, which: u32, factor: f32) -> f32 {
    let word = column(slot, select(which, 0u, factor == 0.0));
    return select(bitcast<f32>(word) * factor, 0.0, factor == 0.0);
}

fn trail_column(row: u32, axis: u32) -> u32 {
    return TRAIL_COLUMN + min(row, TRAIL_ROWS - 1u) * 3u + axis;
}

// A word of the effect's lists and grids, or 0 past the end.
fn fetch(address: u32) -> f32 {
    return select(0.0, data[address], address < arrayLength(&data));
}
