// Finds the particle that a lane stands for. An instance owns a ring of slots, and a job covers a
// window of that ring.

struct Spot {
    live: bool,
    lane: u32,
    // Its place in the window.
    offset: u32,
    index: u32,
    // Where its first column is. Columns are interleaved in tiles of 32 slots, so that a warp reads
    // whole cache lines and any number of columns fit one binding.
    address: u32,
    // Where its job and its instance's uniforms are in the table.
    job: u32,
    record: u32,
    // Which point of its trail is being drawn.
    point: u32,
}

const JOB_ROWS = 3u;

fn find_job(lane: u32) -> u32 {
    var low = 0u;
    var high = params.job_count;
    while high - low > 1u {
        let middle = (low + high) >> 1u;
        if table[params.jobs + middle * JOB_ROWS].x <= lane {
            low = middle;
        } else {
            high = middle;
        }
    }
    return params.jobs + low * JOB_ROWS;
}

fn locate_in(lane: u32, columns: u32, windowed: bool) -> Spot {
    let job = find_job(lane);
    // The first lane, the number of lanes, the ring's first slot and its length.
    let extent = table[job];
    // The window's start and first index, where the GPU keeps it if only the GPU knows it, and the record.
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
    let slot = extent.z + select(unwrapped, unwrapped - extent.w, unwrapped >= extent.w);
    let address = (slot & ~31u) * columns + (slot & 31u);
    return Spot(offset < count, lane, offset, index + offset, address, job, window.w, 0u);
}
