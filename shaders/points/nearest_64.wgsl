// With 64 bits, one atomic settles a pixel: the depth is above the point's rank.

fn key_of(hit: Hit, again: bool) -> u64 {
    return (u64(nearness(hit.depth)) << 32u) | u64(hit.rank);
}

// Above its count, a pixel keeps a depth that some point of it has reached. The one atomic that counts
// a point then also tells most that they have lost. That depth may be stale, which only costs time.
fn contend(address: u32, key: u64, count: u32, again: bool) {
    if !GLOWS {
        raise(0u, address, key);
        return;
    }
    let word = word_of(COUNTS, address);
    let counted = atomicAdd(&planes[word], u64(count)) + u64(count);
    if (counted >> 32u) <= (key >> 32u) {
        atomicMax(&planes[address], key);
        atomicCompareExchangeWeak(&planes[word], counted, ((key >> 32u) << 32u) | u64(u32(counted)));
        touch(address, counted - u64(count));
    }
}

fn winner_at(address: u32) -> Winner {
    let key = atomicLoad(&planes[address]);
    return Winner(depth_from(u32(key >> 32u)), u32(key));
}

fn forget_winner(address: u32) {
    atomicStore(&planes[address], u64());
}
