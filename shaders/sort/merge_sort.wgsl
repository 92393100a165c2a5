// A stable merge sort of (key, value) pairs. `sort_tiles` orders each tile, and each dispatch of
// `merge_runs` then doubles the length of the ordered runs. A workgroup writes one tile and reads
// only what an earlier dispatch wrote, so none waits for another.

const THREADS = 256u;
// The pairs of one thread. It is odd, so that neighbouring threads use different banks of workgroup
// memory.
const PER_THREAD = 5u;
// Also in `src/gpu/sort/mod.rs`.
const TILE = THREADS * PER_THREAD;

// Both are bound at the length to sort.
@group(0) @binding(0) var<storage, read_write> source: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> destination: array<vec2u>;
// For `sort_tiles`, how many merges follow; for `merge_runs`, how many came before.
@group(0) @binding(2) var<uniform> merges: u32;

var<workgroup> tile: array<vec2u, TILE>;
var<workgroup> splits: array<u32, 2>;

// Two ordered runs side by side: `start..middle` and `middle..end`.
struct Runs {
    start: u32,
    middle: u32,
    end: u32,
}

@compute @workgroup_size(THREADS)
fn sort_tiles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = group.x * TILE;
    let size = min(TILE, arrayLength(&source) - first);
    for (var at = thread; at < TILE; at += THREADS) {
        // The sort is stable, so padding stays behind even the largest real key.
        tile[at] = select(vec2u(0xffffffffu), source[first + min(at, size - 1u)], at < size);
    }
    workgroupBarrier();
    sort_thread_pairs(thread * PER_THREAD);
    workgroupBarrier();
    for (var run_threads = 1u; run_threads < THREADS; run_threads *= 2u) {
        let start = (thread & ~(2u * run_threads - 1u)) * PER_THREAD;
        let run = run_threads * PER_THREAD;
        merge_thread_pairs(Runs(start, start + run, start + 2u * run), thread * PER_THREAD);
    }
    for (var at = thread; at < size; at += THREADS) {
        // Each merge changes buffers, and the last one must end in this dispatch's source.
        if merges % 2u == 0u {
            source[first + at] = tile[at];
        } else {
            destination[first + at] = tile[at];
        }
    }
}

@compute @workgroup_size(THREADS)
fn merge_runs(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = arrayLength(&source);
    let first = group.x * TILE;
    let size = min(TILE, count - first);
    let run = TILE << merges;
    let start = (group.x >> (merges + 1u)) * 2u * run;
    let runs = Runs(start, min(start + run, count), min(start + 2u * run, count));
    if thread < 2u {
        splits[thread] = split_source(runs, first + thread * size);
    }
    workgroupBarrier();

    // This tile of the result comes from one stretch of each run.
    let left = splits[0];
    let left_size = splits[1] - left;
    let right = runs.middle + first - left;
    for (var at = thread; at < size; at += THREADS) {
        tile[at] = source[select(right + at - left_size, left + at, at < left_size)];
    }
    workgroupBarrier();
    merge_thread_pairs(Runs(0u, left_size, size), thread * PER_THREAD);
    for (var at = thread; at < size; at += THREADS) {
        destination[first + at] = tile[at];
    }
}

// Orders the tile's `PER_THREAD` pairs from `first` on, by counting the pairs that go before each.
fn sort_thread_pairs(first: u32) {
    var pairs: array<vec2u, PER_THREAD>;
    for (var nth = 0u; nth < PER_THREAD; nth++) {
        pairs[nth] = tile[first + nth];
    }
    for (var nth = 0u; nth < PER_THREAD; nth++) {
        let key = pairs[nth].x;
        var rank = 0u;
        for (var other = 0u; other < PER_THREAD; other++) {
            rank += u32(select((pairs[other].x < key), (pairs[other].x <= key), (other < nth)));
        }
        tile[first + rank] = pairs[nth];
    }
}

// Merges runs of the tile in place. Each thread produces the `PER_THREAD` pairs from its `first`
// on. Whatever lands past `runs.end` is never used.
fn merge_thread_pairs(runs: Runs, first: u32) {
    let position = min(first, runs.end);
    var left = split_tile(runs, position);
    var right = runs.middle + position - left;
    var left_pair = tile[min(left, TILE - 1u)];
    var right_pair = tile[min(right, TILE - 1u)];
    var merged: array<vec2u, PER_THREAD>;
    for (var nth = 0u; nth < PER_THREAD; nth++) {
        let is_left = (right >= runs.end) | ((left < runs.middle) & (left_pair.x <= right_pair.x));
        merged[nth] = select(right_pair, left_pair, is_left);
        left += u32(is_left);
        right += u32(!is_left);
        let next = tile[min(select(right, left, is_left), TILE - 1u)];
        left_pair = select(left_pair, next, is_left);
        right_pair = select(next, right_pair, is_left);
    }
    workgroupBarrier();
    for (var nth = 0u; nth < PER_THREAD; nth++) {
        tile[first + nth] = merged[nth];
    }
    workgroupBarrier();
}

// How far a merge has read in the left run when it comes to write `position`. Ties go to the left.
fn split_tile(runs: Runs, position: u32) -> u32 {
    var low = position - min(position - runs.start, runs.end - runs.middle);
    var high = min(position, runs.middle);
    while low < high {
        let left = (low + high) >> 1u;
        let is_taken = tile[left].x <= tile[runs.middle + position - left - 1u].x;
        low = select(low, left + 1u, is_taken);
        high = select(left, high, is_taken);
    }
    return low;
}

// The same search in `source`: one WGSL function cannot read from both address spaces.
fn split_source(runs: Runs, position: u32) -> u32 {
    var low = position - min(position - runs.start, runs.end - runs.middle);
    var high = min(position, runs.middle);
    while low < high {
        let left = (low + high) >> 1u;
        let is_taken = source[left].x <= source[runs.middle + position - left - 1u].x;
        low = select(low, left + 1u, is_taken);
        high = select(left, high, is_taken);
    }
    return low;
}
