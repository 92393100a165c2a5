// What generated code reads of a particle on the GPU.

fn locate(lane: u32) -> Spot {
    return locate_in(lane, COLUMNS, EMITTED);
}

fn column(spot: Spot, which: u32) -> u32 {
    return state[spot.address + which * 32u];
}

fn trail_column(row: u32, axis: u32) -> u32 {
    return TRAIL_COLUMN + min(row, TRAIL_ROWS - 1u) * 3u + axis;
}

fn fetch(address: u32) -> f32 {
    return select(0.0, data[address], address < arrayLength(&data));
}
