// The kernel that advances an emitter's particles by one step.

// #import jobs
// #import sim/step
// #expect sim/generated
// #provide sim/step

fn step_particle(slot: Slot) {
    update(slot);
}
