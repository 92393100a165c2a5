// Sends each point to its pixel.

// #import points/resolve
// #import thread
// #import workgroup_table
// #expect points/blend
// #expect points/primitive

// The points of one thread, as in `src/render/points/mod.rs`.
const ELEMENTS_PER_THREAD = 4u;

// `second_pass` is for a second pass over the same points.
fn scatter(thread: Thread, second_pass: bool) {
    begin_group(thread.local);
    clear_buckets(thread.local);
    let group = group_of(thread);
    for (var turn = 0u; turn < ELEMENTS_PER_THREAD; turn++) {
        draw_element((group * ELEMENTS_PER_THREAD + turn) * BUCKETS + thread.local, second_pass);
    }
    workgroupBarrier();
    end_group(group, thread.local);
    let owner = atomicLoad(&bucket_addresses[thread.local]);
    if owner != 0u {
        flush_bucket(thread.local, owner - 1u, second_pass);
    }
}

@compute @workgroup_size(BUCKETS)
fn rasterize(thread: Thread) {
    scatter(thread, false);
}
