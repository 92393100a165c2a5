// What generated code reads of a particle on the GPU.

// #import jobs
// #expect storage
// #expect generated

fn locate(lane: u32) -> Slot {
    return locate_in(lane, COLUMNS, EMITTED);
}

fn column(slot: Slot, which: u32) -> u32 {
    return state[slot.address + which * 32u];
}

// A frame that falls on a step extrapolates by no time, and need not fetch any velocity. Every such
// read goes to the first column instead, which is quicker than a branch.
fn scaled_column(slot: Slot, which: u32, factor: f32) -> f32 {
    let word = column(slot, select(which, 0u, factor == 0.0));
    return select(bitcast<f32>(word) * factor, 0.0, factor == 0.0);
}

fn trail_column(row: u32, axis: u32) -> u32 {
    return TRAIL_COLUMN + min(row, TRAIL_ROWS - 1u) * 3u + axis;
}

fn fetch(address: u32) -> f32 {
    return select(0.0, data[address], address < arrayLength(&data));
}
