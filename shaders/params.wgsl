// The parameters of one dispatch or draw. Each particle has a lane, and each instance a job.

struct DispatchParams {
    // The table row of the first job, and the number of jobs.
    jobs: u32,
    job_count: u32,
    lanes: u32,
    // The first word of this dispatch in the scratch buffer, the CPU feed or the rasterizer's lists.
    scratch: u32,

    // Births from `emit`: where the parents' planes start in the scratch buffer, and their length.
    parent_planes: u32,
    parent_lanes: u32,
    // Copies between rings: the number of columns of the ring that is bound.
    columns: u32,
    // `rewind`: whether the ring's window is also emptied.
    empties: u32,

    // Readback: the counter that live particles are added to, the words of each particle's row
    // (0 to only count), and the lane to start from.
    counter: u32,
    row_words: u32,
    first_lane: u32,

    // Draws: the number of particles, or of trail points.
    elements: u32,
    // Where this draw starts in the list that the CPU has sorted.
    first_sorted: u32,
    // The elements of the same draw's earlier pages.
    earlier_elements: u32,
    // The `soft` distance, in metres.
    soft: f32,

    // The rows of `table` from one job to the next.
    job_rows: u32,

    // The numbers in the effect's text.
    tunables: array<vec4u, 512>,
}

@group(0) @binding(0) var<uniform> params: DispatchParams;
