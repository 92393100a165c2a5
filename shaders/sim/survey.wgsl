// Adds the living to the tally `params.counter`. With `params.row_words`, it also writes a row of that
// many words for each lane. It starts at the lane `params.first_lane`.

var<workgroup> living: atomic<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if thread.place == 0u {
        atomicStore(&living, 0u);
    }
    workgroupBarrier();
    let spot = locate(params.first_lane + lane_of(thread));
    let row = lane_of(thread) * params.row_words;
    let alive = spot.live && spot.lane < params.lanes && census(spot);
    if alive {
        atomicAdd(&living, 1u);
    }
    if params.row_words != 0u && spot.lane < params.lanes {
        scratch[row] = 0u;
        if alive {
            inspect(spot, row);
        }
    }
    workgroupBarrier();
    if thread.place == 0u {
        atomicAdd(&counters[params.counter], atomicLoad(&living));
    }
}
