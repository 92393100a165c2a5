// Counts live particles into `counters[params.counter]`, starting at the lane `params.first_lane`.
// If `params.row_words` is not 0, it also writes a row of that many words to `scratch` for each
// lane.

// #import params
// #import particles
// #import sim/bindings
// #import thread
// #expect sim/generated

var<workgroup> alive_count: atomic<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    if thread.local == 0u {
        atomicStore(&alive_count, 0u);
    }
    workgroupBarrier();
    let slot = locate(params.first_lane + lane_of(thread));
    let row = lane_of(thread) * params.row_words;
    let alive = slot.live && slot.lane < params.lanes && is_alive(slot);
    if alive {
        atomicAdd(&alive_count, 1u);
    }
    if params.row_words != 0u && slot.lane < params.lanes {
        scratch[row] = 0u;
        if alive {
            inspect(slot, row);
        }
    }
    workgroupBarrier();
    if thread.local == 0u {
        atomicAdd(&counters[params.counter], atomicLoad(&alive_count));
    }
}
