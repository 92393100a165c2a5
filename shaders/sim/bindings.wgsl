// The buffers of every kernel.

@group(0) @binding(0) var<uniform> params: DispatchParams;
@group(0) @binding(1) var<storage> table: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> state: array<u32>;
// An emitter's tallies, then the windows of its rings that `emit` fills.
@group(0) @binding(3) var<storage, read_write> counters: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> scratch: array<u32>;
// An effect's lists and grids.
@group(0) @binding(5) var<storage, read_write> data: array<f32>;
// This step's deposits: a low and a high word for each word of `data`.
@group(0) @binding(6) var<storage, read_write> sums: array<atomic<u32>>;

const GROUP_SIZE = 256u;
const BORN = 1u;
const DROPPED = 2u;

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) place: u32,
}

// A dispatch has two dimensions, since one holds only 65,535 groups.
fn group_of(thread: Thread) -> u32 {
    return thread.group.y * thread.groups.x + thread.group.x;
}

fn lane_of(thread: Thread) -> u32 {
    return group_of(thread) * GROUP_SIZE + thread.place;
}

fn counter(at: u32) -> u32 {
    return atomicLoad(&counters[at]);
}
