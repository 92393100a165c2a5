// Turns the counts of an `emit` into places for its children, in a fixed order.

var<workgroup> partial: array<u32, GROUP_SIZE>;

// The sum of `own` over this thread and those before it. `partial` is left holding them all.
fn scan_group(place: u32, own: u32) -> u32 {
    var sum = own;
    for (var reach = 1u; reach < GROUP_SIZE; reach <<= 1u) {
        partial[place] = sum;
        workgroupBarrier();
        if place >= reach {
            sum += partial[place - reach];
        }
        workgroupBarrier();
    }
    partial[place] = sum;
    workgroupBarrier();
    return sum;
}

@compute @workgroup_size(GROUP_SIZE)
fn scan_blocks(thread: Thread) {
    let first = lane_of(thread) * 4u;
    var running = array<u32, 4>();
    var own = 0u;
    for (var i = 0u; i < 4u; i++) {
        if first + i < params.lanes {
            own += scratch[params.scratch + first + i];
        }
        running[i] = own;
    }
    let through = scan_group(thread.place, own);
    for (var i = 0u; i < 4u; i++) {
        if first + i < params.lanes {
            scratch[params.scratch + first + i] = through - own + running[i];
        }
    }
    if thread.place == GROUP_SIZE - 1u && group_of(thread) * SCAN_BLOCK < params.lanes {
        scratch[params.scratch + params.lanes + group_of(thread)] = through;
    }
}

// A ring's header holds three windows, each a start, a first index and a count: the particles that
// it has, those that are about to be replaced, and those that are about to be born. The last is
// followed by the number of children that there is no room for.
fn make_room(job: u32) {
    let ring = table[job + 1u];
    let header = ring.z;
    let length = table[job].w;
    let parents = table[job + 2u];
    let total = children_before(params.scratch, params.lanes, parents.y) - children_before(params.scratch, params.lanes, parents.x);
    let start = counter(header);
    let index = counter(header + 1u);
    let count = counter(header + 2u);
    let next = index + count;
    let fresh = min(total, table[job].y);
    let skipped = total - fresh;
    let replaced = select(max(count + fresh, length) - length, count, skipped != 0u);
    let kept = count - replaced;
    var words = array(
        (start + replaced) % length, next + skipped - kept, kept + fresh,
        start, index, replaced,
        (start + count) % length, next + skipped, fresh, skipped,
    );
    for (var i = 0u; i < 10u; i++) {
        atomicStore(&counters[header + i], words[i]);
    }
    atomicAdd(&counters[BORN], total);
    atomicAdd(&counters[DROPPED], skipped);
}

// One group scans the blocks' totals, then moves each ring's windows.
@compute @workgroup_size(GROUP_SIZE)
fn place_children(thread: Thread) {
    let totals = params.scratch + params.lanes;
    let blocks = (params.lanes + SCAN_BLOCK - 1u) / SCAN_BLOCK;
    let share = (blocks + GROUP_SIZE - 1u) / GROUP_SIZE;
    let first = min(thread.place * share, blocks);
    let last = min(first + share, blocks);
    var own = 0u;
    for (var block = first; block < last; block++) {
        own += scratch[totals + block];
    }
    var before = scan_group(thread.place, own) - own;
    for (var block = first; block < last; block++) {
        let total = scratch[totals + block];
        scratch[totals + block] = before;
        before += total;
    }
    storageBarrier();
    for (var job = thread.place; job < params.job_count; job += GROUP_SIZE) {
        make_room(params.jobs + job * JOB_ROWS);
    }
}

// Sets the first window of each job's header: its start to 0, and with `params.empties` all of it.
@compute @workgroup_size(GROUP_SIZE)
fn rewind(thread: Thread) {
    if lane_of(thread) < params.job_count {
        let header = table[params.jobs + lane_of(thread) * JOB_ROWS + 1u].z;
        for (var i = 0u; i < select(1u, 3u, params.empties != 0u); i++) {
            atomicStore(&counters[header + i], 0u);
        }
    }
}
