// Copies particles from one ring to another. They go through the scratch buffer, since both rings
// may be in one binding. `params.columns` is the number of columns of the ring that is bound.

// #import jobs
// #import params
// #import sim/bindings
// #import thread

@compute @workgroup_size(GROUP_SIZE)
fn gather(thread: Thread) {
    let slot = locate_in(lane_of(thread), params.columns, true);
    for (var column = 0u; slot.live && column < params.columns; column++) {
        scratch[column * params.lanes + slot.lane] = state[slot.address + column * 32u];
    }
}

// `params.tunables` gives the source column of each column, plus 1. With 0, the column is left
// alone.
@compute @workgroup_size(GROUP_SIZE)
fn scatter(thread: Thread) {
    let slot = locate_in(lane_of(thread), params.columns, true);
    for (var column = 0u; slot.live && column < params.columns; column++) {
        let source = params.tunables[column >> 2u][column & 3u];
        if source != 0u {
            state[slot.address + column * 32u] = scratch[(source - 1u) * params.lanes + slot.lane];
        }
    }
}
