// Moves particles between rings, through the scratch buffer, since both may be in one binding.
// `params.columns` is the ring's number of columns.

@compute @workgroup_size(GROUP_SIZE)
fn gather(thread: Thread) {
    let spot = locate_in(lane_of(thread), params.columns, true);
    for (var column = 0u; spot.live && column < params.columns; column++) {
        scratch[column * params.lanes + spot.lane] = state[spot.address + column * 32u];
    }
}

// The tunables give each column's source, counted from 1.
@compute @workgroup_size(GROUP_SIZE)
fn scatter(thread: Thread) {
    let spot = locate_in(lane_of(thread), params.columns, true);
    for (var column = 0u; spot.live && column < params.columns; column++) {
        let source = params.tunables[column >> 2u][column & 3u];
        if source != 0u {
            state[spot.address + column * 32u] = scratch[(source - 1u) * params.lanes + spot.lane];
        }
    }
}

// Makes this step's deposits what the next one reads. A job's slots are words of `data`.
@compute @workgroup_size(GROUP_SIZE)
fn settle_grids(thread: Thread) {
    let spot = locate_in(lane_of(thread), 1u, false);
    if spot.live {
        let low = atomicExchange(&sums[spot.address * 2u], 0u);
        let high = atomicExchange(&sums[spot.address * 2u + 1u], 0u);
        // With the low word read as signed, a small negative sum stays exact.
        let sum = f32(bitcast<i32>(high + (low >> 31u))) * 4294967296.0 + f32(bitcast<i32>(low));
        data[spot.address] = sum / GRID_PRECISION;
    }
}
