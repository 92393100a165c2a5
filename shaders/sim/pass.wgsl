// The entry point of the kernels that change particles. `born.wgsl` or `update.wgsl` gives `visit`.

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    clear_seats(thread.place);
    let spot = locate(lane_of(thread));
    if spot.lane < params.lanes {
        clear_sites(spot);
    }
    if spot.live {
        visit(spot);
    }
    finish_deposits(thread.place);
}
