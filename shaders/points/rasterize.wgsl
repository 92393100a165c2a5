// The compute rasterizer's main kernel: it blends each element into the framebuffer.

// #import points/resolve
// #import thread
// #import workgroup_table
// #expect points/blend
// #expect points/primitive

// Also in `src/render/points/mod.rs`.
const ELEMENTS_PER_THREAD = 4u;

// Only `blend/nearest_32.wgsl` makes a second pass.
fn rasterize_elements(thread: Thread, second_pass: bool) {
    begin_group(thread.local);
    clear_buckets(thread.local);
    let group = group_of(thread);
    for (var nth = 0u; nth < ELEMENTS_PER_THREAD; nth++) {
        draw_element((group * ELEMENTS_PER_THREAD + nth) * BUCKETS + thread.local, second_pass);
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
    rasterize_elements(thread, false);
}
