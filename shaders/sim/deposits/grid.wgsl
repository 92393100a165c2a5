// Adds particles' deposits to a grid's cells. Each sum is 64 bits, in a low and a high word, so
// that no number of particles can overflow it.

// #import operations
// #import sim/bindings
// #import workgroup_table
// #expect generated
// #provide sim/deposits
// #provide workgroup_table

// For each bucket, the low words of a cell's four sums and then their high words.
var<workgroup> bucket_sums: array<atomic<u32>, BUCKETS * 8u>;

fn begin_deposits(local: u32) {
    clear_buckets(local);
}

fn clear_bucket(bucket: u32) {
    for (var i = 0u; i < 8u; i++) {
        atomicStore(&bucket_sums[i * BUCKETS + bucket], 0u);
    }
}

fn add_to_grid(address: u32, low: u32, high: u32) {
    var carry = 0u;
    if low != 0u {
        carry = u32(atomicAdd(&sums[address * 2u], low) > ~low);
    }
    if high + carry != 0u {
        atomicAdd(&sums[address * 2u + 1u], high + carry);
    }
}

fn add_to_bucket(word: u32, low: u32, high: u32) {
    let carry = u32(atomicAdd(&bucket_sums[word], low) > ~low);
    if high + carry != 0u {
        atomicAdd(&bucket_sums[word + 4u * BUCKETS], high + carry);
    }
}

fn deposit(cell: u32, amount: vec3f) {
    if cell >= arrayLength(&sums) / 2u - 3u {
        return;
    }
    let numbers = bitcast<vec3f>(vec3u(finite(amount.x), finite(amount.y), finite(amount.z)));
    let fixed = vec4i(round(vec4f(numbers, 1.0) * GRID_PRECISION));
    let low = bitcast<vec4u>(fixed);
    let high = bitcast<vec4u>(fixed >> vec4u(31u));
    let bucket = bucket_for(cell);
    for (var i = 0u; i < 4u; i++) {
        if bucket == BUCKETS {
            add_to_grid(cell + i, low[i], high[i]);
        } else {
            add_to_bucket(i * BUCKETS + bucket, low[i], high[i]);
        }
    }
}

// Every thread of the workgroup calls this after its last deposit.
fn finish_deposits(local: u32) {
    workgroupBarrier();
    let owner = atomicLoad(&bucket_addresses[local]);
    for (var i = 0u; owner != 0u && i < 4u; i++) {
        let word = i * BUCKETS + local;
        add_to_grid(owner - 1u + i, atomicLoad(&bucket_sums[word]), atomicLoad(&bucket_sums[word + 4u * BUCKETS]));
    }
}
