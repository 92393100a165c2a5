// #import jobs
// #import sim/bindings
// #import thread
// #expect generated

// Converts this step's fixed-point deposits into the grid values that the next step reads, and
// zeroes the sums. Here a job's slots are words of `data`.
@compute @workgroup_size(GROUP_SIZE)
fn resolve_grids(thread: Thread) {
    let slot = locate_in(lane_of(thread), 1u, false);
    if slot.live {
        let low = atomicExchange(&sums[slot.address * 2u], 0u);
        let high = atomicExchange(&sums[slot.address * 2u + 1u], 0u);
        // With the low word read as signed, a small negative sum stays exact.
        let sum = f32(bitcast<i32>(high + (low >> 31u))) * 4294967296.0 + f32(bitcast<i32>(low));
        data[slot.address] = sum / GRID_PRECISION;
    }
}
