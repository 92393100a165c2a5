// With 32 bits, one pass finds each pixel's depth and a second which point has it. The picture is
// the same as with 64.

const RANKS = COUNTS + 1u;

// 0 for a point that is out of the running.
fn key_of(hit: Hit, again: bool) -> u32 {
    if !again {
        return nearness(hit.depth);
    }
    return select(0u, hit.rank, nearness(hit.depth) == atomicLoad(&planes[hit.address]));
}

fn contend(address: u32, key: u32, count: u32, again: bool) {
    raise(select(0u, RANKS, again), address, key);
    if GLOWS && !again {
        atomicAdd(&planes[word_of(COUNTS, address)], count);
    }
}

fn winner_at(address: u32) -> Winner {
    return Winner(depth_from(atomicLoad(&planes[address])), atomicLoad(&planes[word_of(RANKS, address)]));
}

fn forget_winner(address: u32) {
    atomicStore(&planes[address], 0u);
    atomicStore(&planes[word_of(RANKS, address)], 0u);
}

@compute @workgroup_size(SEATS)
fn rasterize_again(thread: Thread) {
    scatter(thread, true);
}
