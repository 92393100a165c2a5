// Distributes a workgroup's quads among its threads. A thread draws its own quad if that is one
// piece. Quads of several pieces are queued, and all threads draw their pieces together. Large
// quads are listed for the raster hardware.

// #import points/footprint
// #import points/framebuffer
// #import points/large_list
// #import points/quad_piece
// #import workgroup_table
// #provide points/primitive

// The workgroup's entry in `large_list.wgsl`.
var<workgroup> entry: array<atomic<u32>, MASKS + 1u>;
// The queued quads. Each is the number of pieces queued before it, times `GROUP_ELEMENTS`, plus its
// element's index in the workgroup.
var<workgroup> queue: array<u32, GROUP_ELEMENTS>;
// The number of queued quads, times `ONE_QUAD`, plus the number of their pieces.
var<workgroup> queued: atomic<u32>;
const ONE_QUAD = 1u << 20u;

fn begin_group(local: u32) {
    if local <= MASKS {
        atomicStore(&entry[local], 0u);
        atomicStore(&queued, 0u);
    }
}

fn draw_element(element: u32, second_pass: bool) {
    let quad = footprint_of(element);
    let pieces = quad.pieces.x * quad.pieces.y;
    if quad.large {
        atomicAdd(&entry[0], 1u);
        atomicOr(&entry[1u + element / 32u % MASKS], 1u << (element % 32u));
    } else if pieces == 1u {
        draw_piece(quad, 0u, element);
    } else if pieces > 1u {
        let before = atomicAdd(&queued, ONE_QUAD + pieces);
        queue[before / ONE_QUAD] = before % ONE_QUAD * GROUP_ELEMENTS + element % GROUP_ELEMENTS;
    }
}

fn end_group(group: u32, local: u32) {
    if local <= MASKS && group < entry_count() {
        depths_and_lists[entry_of(group) + local] = atomicLoad(&entry[local]);
    }
    let total = atomicLoad(&queued);
    for (var piece = local; piece < total % ONE_QUAD; piece += BUCKETS) {
        var low = 0u;
        var high = total / ONE_QUAD;
        while high - low > 1u {
            let middle = (low + high) >> 1u;
            if queue[middle] / GROUP_ELEMENTS <= piece {
                low = middle;
            } else {
                high = middle;
            }
        }
        let element = group * GROUP_ELEMENTS + queue[low] % GROUP_ELEMENTS;
        draw_piece(footprint_of(element), piece - queue[low] / GROUP_ELEMENTS, element);
    }
    workgroupBarrier();
}
