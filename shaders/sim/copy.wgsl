// Moves particles between rings, through the scratch buffer, since both may be in one binding.
// `params.columns` is the ring's number of columns.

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

// The tunables give each column's source, counted from 1.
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
