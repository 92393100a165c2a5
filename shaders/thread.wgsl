// The threads of a kernel that goes over a list.

// Also in `src/gpu/context.rs`.
const GROUP_SIZE = 256u;

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local: u32,
}

// The workgroup's index. A dispatch has two dimensions, since one holds only 65,535 workgroups.
fn group_of(thread: Thread) -> u32 {
    return thread.group.y * thread.groups.x + thread.group.x;
}

fn lane_of(thread: Thread) -> u32 {
    return group_of(thread) * GROUP_SIZE + thread.local;
}
