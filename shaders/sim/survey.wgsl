// Adds the living to the tally `call.extra.x`. With `call.extra.y`, it also writes a row of that
// many words for each lane. It starts at the lane `call.extra.z`.

var<workgroup> living: atomic<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if thread.place == 0u {
        atomicStore(&living, 0u);
    }
    workgroupBarrier();
    let spot = locate(call.extra.z + lane_of(thread));
    let row = lane_of(thread) * call.extra.y;
    let alive = spot.live && spot.lane < call.lanes && census(spot);
    if alive {
        atomicAdd(&living, 1u);
    }
    if call.extra.y != 0u && spot.lane < call.lanes {
        scratch[row] = 0u;
        if alive {
            inspect(spot, row);
        }
    }
    workgroupBarrier();
    if thread.place == 0u {
        atomicAdd(&counters[call.extra.x], atomicLoad(&living));
    }
}
