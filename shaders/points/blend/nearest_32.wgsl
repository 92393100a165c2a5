// With 32-bit atomics, one pass finds each pixel's nearest depth, and a second finds the point that
// has it. The picture is the same as with 64-bit atomics.

// #import points/blend/nearest
// #import points/fragment
// #import points/framebuffer
// #import points/rasterize
// #import thread
// #import workgroup_table
// #expect points/generated
// #provide points/blend/nearest

const RANKS = COUNTS + 1u;

// The first pass competes by depth, and the second by rank among the points at the winning depth.
fn key_of(frag: Fragment, second_pass: bool) -> Word {
    if !second_pass {
        return depth_key(frag.depth);
    }
    return select(0u, frag.rank, depth_key(frag.depth) == atomicLoad(&planes[frag.address]));
}

fn submit_key(address: u32, key: Word, count: u32, second_pass: bool) {
    store_max(select(0u, RANKS, second_pass), address, key);
    if GLOWS && !second_pass {
        atomicAdd(&planes[word_of(COUNTS, address)], count);
    }
}

fn winner_at(address: u32) -> Winner {
    return Winner(depth_from_key(atomicLoad(&planes[address])), atomicLoad(&planes[word_of(RANKS, address)]));
}

fn forget_winner(address: u32) {
    atomicStore(&planes[address], 0u);
    atomicStore(&planes[word_of(RANKS, address)], 0u);
}

@compute @workgroup_size(BUCKETS)
fn rasterize_again(thread: Thread) {
    rasterize_elements(thread, true);
}
