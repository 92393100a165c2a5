// Atomics on one address take turns, so a crowd in one pixel or cell would hold up the whole device.
// A workgroup therefore adds up what it can in its own memory first. Each of its threads looks
// after one seat, which goes to the first address that asks for it.

// #expect workgroup_table

const BUCKETS = 256u;

// Each seat's address, counted from 1.
var<workgroup> bucket_addresses: array<atomic<u32>, BUCKETS>;

// Every thread of the workgroup calls this first.
fn clear_buckets(local: u32) {
    atomicStore(&bucket_addresses[local], 0u);
    clear_bucket(local);
    workgroupBarrier();
}

// Gives `BUCKETS` if another address has the seat.
fn bucket_for(address: u32) -> u32 {
    let bucket = (address * 0x9e3779b1u) >> 24u;
    var owner = atomicLoad(&bucket_addresses[bucket]);
    if owner == 0u {
        let claim = atomicCompareExchangeWeak(&bucket_addresses[bucket], 0u, address + 1u);
        owner = select(claim.old_value, address + 1u, claim.exchanged);
    }
    return select(BUCKETS, bucket, owner == address + 1u);
}
