// With 64 bits, one atomic settles a pixel: the depth is above the point's rank.

fn key_of(hit: Hit, again: bool) -> u64 {
    return (u64(nearness(hit.depth)) << 32u) | u64(hit.rank);
}

fn winner_at(address: u32) -> Winner {
    let key = atomicLoad(&planes[address]);
    return Winner(depth_from(u32(key >> 32u)), u32(key));
}

fn forget_winner(address: u32) {
    atomicStore(&planes[address], u64());
}
