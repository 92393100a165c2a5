// With 64-bit atomics, one atomic decides a pixel: the key is the depth above the rank.

// #import points/blend/nearest
// #import points/fragment
// #import points/framebuffer
// #expect points/generated
// #provide points/blend/nearest

fn key_of(frag: Fragment, second_pass: bool) -> Word {
    return (u64(depth_key(frag.depth)) << 32u) | u64(frag.rank);
}

// The high half of a pixel's count word holds the depth of some point in that pixel. The atomic
// that counts a point thus also tells most points that they have lost. That depth may be stale,
// which only costs time.
fn submit_key(address: u32, key: Word, count: u32, second_pass: bool) {
    if !GLOWS {
        store_max(0u, address, key);
        return;
    }
    let word = word_of(COUNTS, address);
    let counted = atomicAdd(&planes[word], u64(count)) + u64(count);
    if (counted >> 32u) <= (key >> 32u) {
        atomicMax(&planes[address], key);
        atomicCompareExchangeWeak(&planes[word], counted, ((key >> 32u) << 32u) | u64(u32(counted)));
        mark_tile(address, counted - u64(count));
    }
}

fn winner_at(address: u32) -> Winner {
    let key = atomicLoad(&planes[address]);
    return Winner(depth_from_key(u32(key >> 32u)), u32(key));
}

fn forget_winner(address: u32) {
    atomicStore(&planes[address], u64());
}
