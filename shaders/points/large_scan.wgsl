// Replaces the counts of a `large_list.wgsl` by their exclusive prefix sums, and writes the list's
// indirect draw.

// #import points/framebuffer
// #import points/large_list

const THREADS = 256u;

var<workgroup> thread_sums: array<u32, THREADS>;

@compute @workgroup_size(THREADS)
fn scan_large_list(@builtin(local_invocation_index) local: u32) {
    let per_thread = (entry_count() + THREADS - 1u) / THREADS;
    let end = min((local + 1u) * per_thread, entry_count());
    var sum = 0u;
    for (var group = local * per_thread; group < end; group++) {
        sum += depths_and_lists[entry_of(group)];
    }
    thread_sums[local] = sum;
    workgroupBarrier();
    var before = 0u;
    for (var other = 0u; other < local; other++) {
        before += thread_sums[other];
    }
    for (var group = local * per_thread; group < end; group++) {
        let count = depths_and_lists[entry_of(group)];
        depths_and_lists[entry_of(group)] = before;
        before += count;
    }
    if local == THREADS - 1u {
        // Quads are drawn 256 to an instance.
        var head = array(min(before, 256u) * 6u, (before + 255u) / 256u, 0u, 0u, 0u, before);
        for (var word = 0u; word <= TOTAL; word++) {
            depths_and_lists[list_start() + word] = head[word];
        }
    }
}
