// On the GPU, an element is a lane or, for a trail, one of a lane's points.

// #import jobs
// #import particles
// #expect draw/generated

fn slot_of(element: u32) -> Slot {
    var slot = locate(element / POINTS);
    slot.point = element % POINTS;
    return slot;
}
