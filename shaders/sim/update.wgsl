@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    clear_seats(thread.place);
    let spot = locate(lane_of(thread));
    if spot.lane < call.lanes {
        clear_sites(spot);
    }
    if spot.live {
        update(spot);
    }
    finish_deposits(thread.place);
}
