// Makes each count of a list of leftovers that of all the entries before it, and writes the draw.

// #import points/framebuffer
// #import points/large_list

const THREADS = 256u;

var<workgroup> shares: array<u32, THREADS>;

@compute @workgroup_size(THREADS)
fn scan_large_list(@builtin(local_invocation_index) local: u32) {
    let each = (entry_count() + THREADS - 1u) / THREADS;
    let end = min((local + 1u) * each, entry_count());
    var share = 0u;
    for (var group = local * each; group < end; group++) {
        share += depths_and_lists[entry_of(group)];
    }
    shares[local] = share;
    workgroupBarrier();
    var before = 0u;
    for (var other = 0u; other < local; other++) {
        before += shares[other];
    }
    for (var group = local * each; group < end; group++) {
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
