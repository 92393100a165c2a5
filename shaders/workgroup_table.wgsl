// A hash table in workgroup memory. Atomics on one address are serialised, so many particles in one
// pixel or grid cell would stall the device. A workgroup therefore combines them here first, and
// then flushes each bucket with one global write. Each thread clears and flushes one bucket.

// #expect workgroup_table

const BUCKETS = 256u;

// The address that owns each bucket, plus 1; 0 while the bucket is free.
var<workgroup> bucket_addresses: array<atomic<u32>, BUCKETS>;

// Every thread of the workgroup calls this first.
fn clear_buckets(local: u32) {
    atomicStore(&bucket_addresses[local], 0u);
    clear_bucket(local);
    workgroupBarrier();
}

// The bucket of `address`, which claims it if it is free. Gives `BUCKETS` on a collision, and the
// caller then writes to global memory directly.
fn bucket_for(address: u32) -> u32 {
    let bucket = (address * 0x9e3779b1u) >> 24u;
    var owner = atomicLoad(&bucket_addresses[bucket]);
    if owner == 0u {
        let claim = atomicCompareExchangeWeak(&bucket_addresses[bucket], 0u, address + 1u);
        owner = select(claim.old_value, address + 1u, claim.exchanged);
    }
    return select(BUCKETS, bucket, owner == address + 1u);
}
