// Maps a lane (one thread of a dispatch, or one particle of a draw) to its particle. Each instance
// owns a ring buffer of slots. A job is a run of lanes that covers a window of one ring.

// #import params
// #expect storage

// A located particle.
struct Slot {
    // Whether the lane is inside its job's window. The particle there may still be dead.
    live: bool,
    lane: u32,
    // The distance from the start of the window.
    offset: u32,
    // The language's `index`.
    index: u32,
    // The first column's word in `state`. Columns are interleaved in tiles of 32 slots, so that a
    // warp reads whole cache lines and any number of columns fit one binding.
    address: u32,
    // The job's first row in `table`. Its ticking uniforms, which change with each step, are at the
    // end of the job.
    job: u32,
    // The first row of the instance's steady uniforms, which many steps may share.
    steady: u32,
    // The trail point that is being drawn.
    point: u32,
}

// The first row of the job that covers `lane`. Jobs are in order of their first lanes.
fn find_job(lane: u32) -> u32 {
    var low = 0u;
    var high = params.job_count;
    while high - low > 1u {
        let middle = (low + high) >> 1u;
        if table[params.jobs + middle * params.job_rows].x <= lane {
            low = middle;
        } else {
            high = middle;
        }
    }
    return params.jobs + low * params.job_rows;
}

// `windowed` says that the ring may be one that `emit` fills, whose window is kept in `counters`.
fn locate_in(lane: u32, columns: u32, windowed: bool) -> Slot {
    let job = find_job(lane);
    // The first lane, the number of lanes, the ring's first slot and its length.
    let extent = table[job];
    // The window's start, its first index, its offset in `counters` (0 if it has none there), and
    // the row of the instance's steady uniforms.
    let window = table[job + 1u];
    var start = window.x;
    var index = window.y;
    var count = extent.y;
    if windowed && window.z != 0u {
        start = counter(window.z);
        index = counter(window.z + 1u);
        count = min(count, counter(window.z + 2u));
    }
    let offset = lane - extent.x;
    let unwrapped = start + offset;
    let in_page = extent.z + select(unwrapped, unwrapped - extent.w, unwrapped >= extent.w);
    let address = (in_page & ~31u) * columns + (in_page & 31u);
    return Slot(offset < count, lane, offset, index + offset, address, job, window.w, 0u);
}
