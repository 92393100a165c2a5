// The entry point of the kernels that change particles.

// #import params
// #import particles
// #import thread
// #expect sim/deposits
// #expect sim/generated
// #expect sim/step

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    begin_deposits(thread.local);
    let slot = locate(lane_of(thread));
    if slot.lane < params.lanes {
        clear_emit_counts(slot);
    }
    if slot.live {
        step_particle(slot);
    }
    finish_deposits(thread.local);
}
