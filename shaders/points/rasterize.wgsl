// Sends each point to its pixel.

// The points of one thread, as in `src/render/points/mod.rs`.
const TURNS = 4u;

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) place: u32,
}

// `again` is for a second pass over the same points.
fn scatter(thread: Thread, again: bool) {
    begin_group(thread.place);
    clear_seats(thread.place);
    let group = thread.group.y * thread.groups.x + thread.group.x;
    for (var turn = 0u; turn < TURNS; turn++) {
        draw_element((group * TURNS + turn) * SEATS + thread.place, again);
    }
    workgroupBarrier();
    end_group(group, thread.place);
    let holder = atomicLoad(&seated[thread.place]);
    if holder != 0u {
        empty_seat(thread.place, holder - 1u, again);
    }
}

@compute @workgroup_size(SEATS)
fn rasterize(thread: Thread) {
    scatter(thread, false);
}
