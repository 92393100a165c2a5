// Maps a draw's elements to GPU particles. An element is a lane, or one point of a lane's trail.

// #import jobs
// #import particles
// #expect draw/generated

fn slot_of(element: u32) -> Slot {
    var slot = locate(element / POINTS);
    slot.point = element % POINTS;
    return slot;
}
