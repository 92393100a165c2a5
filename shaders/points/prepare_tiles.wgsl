// Resets each tile for a draw, and finds the scene's nearest depth in it. Most points are in front
// of that depth, and so need not read the depth buffer.

// #import draw/view
// #import points/framebuffer
// #import points/tiles

var<workgroup> nearest_key: atomic<u32>;

@compute @workgroup_size(TILE, GROUP_ROWS)
fn prepare_tiles(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if all(thread == vec3u()) {
        atomicStore(&nearest_key, 0u);
    }
    let size = vec2u(view.size);
    var front = 1e30;
    for (var row = 0u; row < TILE; row += GROUP_ROWS) {
        front = min(front, scene_depth_at(min(tile.xy * TILE + thread.xy + vec2u(0u, row), size - 1u)));
    }
    workgroupBarrier();
    atomicMax(&nearest_key, depth_key(front));
    workgroupBarrier();
    if all(thread == vec3u()) {
        let index = tile_index(tile.xy, size);
        depths_and_lists[index] = bitcast<u32>(depth_from_key(atomicLoad(&nearest_key)));
        atomicStore(&tiles[index].columns, 0u);
        atomicStore(&tiles[index].rows, 0u);
        atomicStore(&tiles[index].peak, 0u);
        atomicStore(&tiles[index].radius, 0u);
        atomicStore(&tiles[index].touched, 0u);
    }
}
