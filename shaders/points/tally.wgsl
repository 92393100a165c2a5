// Makes each count of a list of leftovers that of all the entries before it, and writes the draw.

const THREADS = 256u;

var<workgroup> shares: array<u32, THREADS>;

@compute @workgroup_size(THREADS)
fn tally(@builtin(local_invocation_index) place: u32) {
    let each = (entry_count() + THREADS - 1u) / THREADS;
    let end = min((place + 1u) * each, entry_count());
    var share = 0u;
    for (var group = place * each; group < end; group++) {
        share += notes[entry_of(group)];
    }
    shares[place] = share;
    workgroupBarrier();
    var before = 0u;
    for (var other = 0u; other < place; other++) {
        before += shares[other];
    }
    for (var group = place * each; group < end; group++) {
        let count = notes[entry_of(group)];
        notes[entry_of(group)] = before;
        before += count;
    }
    if place == THREADS - 1u {
        // Quads are drawn 256 to an instance.
        var head = array(min(before, 256u) * 6u, (before + 255u) / 256u, 0u, 0u, 0u, before);
        for (var word = 0u; word <= TOTAL; word++) {
            notes[list_start() + word] = head[word];
        }
    }
}
