// Allocates slots for the children of an `emit`. A prefix sum of the counts does it, where an atomic
// counter would make the order depend on the threads.

// #import params
// #import sim/bindings
// #import sim/emit_planes
// #import thread

var<workgroup> partial: array<u32, GROUP_SIZE>;

// The inclusive prefix sum of `own` over the workgroup.
fn scan_group(local: u32, own: u32) -> u32 {
    var sum = own;
    for (var stride = 1u; stride < GROUP_SIZE; stride <<= 1u) {
        partial[local] = sum;
        workgroupBarrier();
        if local >= stride {
            sum += partial[local - stride];
        }
        workgroupBarrier();
    }
    partial[local] = sum;
    workgroupBarrier();
    return sum;
}

// Replaces each count by its inclusive prefix sum within its block, and stores each block's total.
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
    let through = scan_group(thread.local, own);
    for (var i = 0u; i < 4u; i++) {
        if first + i < params.lanes {
            scratch[params.scratch + first + i] = through - own + running[i];
        }
    }
    if thread.local == GROUP_SIZE - 1u && group_of(thread) * SCAN_BLOCK < params.lanes {
        scratch[params.scratch + params.lanes + group_of(thread)] = through;
    }
}

// A ring's header holds three windows, each a start, a first index and a count: the live particles,
// the particles about to be replaced, and those about to be born. After them comes the number of
// children that did not fit.
fn advance_windows(job: u32) {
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

// A single workgroup scans the blocks' totals, then advances each ring's windows.
@compute @workgroup_size(GROUP_SIZE)
fn allocate_children(thread: Thread) {
    let totals = params.scratch + params.lanes;
    let blocks = (params.lanes + SCAN_BLOCK - 1u) / SCAN_BLOCK;
    let per_thread = (blocks + GROUP_SIZE - 1u) / GROUP_SIZE;
    let first = min(thread.local * per_thread, blocks);
    let last = min(first + per_thread, blocks);
    var own = 0u;
    for (var block = first; block < last; block++) {
        own += scratch[totals + block];
    }
    var before = scan_group(thread.local, own) - own;
    for (var block = first; block < last; block++) {
        let total = scratch[totals + block];
        scratch[totals + block] = before;
        before += total;
    }
    storageBarrier();
    for (var job = thread.local; job < params.job_count; job += GROUP_SIZE) {
        advance_windows(params.jobs + job * params.job_rows);
    }
}

// Moves the start of each job's live window to slot 0. With `params.empties`, also empties it.
@compute @workgroup_size(GROUP_SIZE)
fn rewind(thread: Thread) {
    if lane_of(thread) < params.job_count {
        let header = table[params.jobs + lane_of(thread) * params.job_rows + 1u].z;
        for (var i = 0u; i < select(1u, 3u, params.empties != 0u); i++) {
            atomicStore(&counters[header + i], 0u);
        }
    }
}
