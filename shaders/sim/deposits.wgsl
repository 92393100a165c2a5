// Adds particles to a grid's cells. Each sum has a low and a high word, so no crowd can overflow it.

// For each seat, the low words of a cell's four sums and then their high words.
var<workgroup> gathered: array<atomic<u32>, SEATS * 8u>;

fn clear_seat(seat: u32) {
    for (var i = 0u; i < 8u; i++) {
        atomicStore(&gathered[i * SEATS + seat], 0u);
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

fn add_to_seat(word: u32, low: u32, high: u32) {
    let carry = u32(atomicAdd(&gathered[word], low) > ~low);
    if high + carry != 0u {
        atomicAdd(&gathered[word + 4u * SEATS], high + carry);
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
    let seat = seat_for(cell);
    for (var i = 0u; i < 4u; i++) {
        if seat == SEATS {
            add_to_grid(cell + i, low[i], high[i]);
        } else {
            add_to_seat(i * SEATS + seat, low[i], high[i]);
        }
    }
}

// Every thread of the workgroup calls this after its last deposit.
fn finish_deposits(place: u32) {
    workgroupBarrier();
    let holder = atomicLoad(&seated[place]);
    for (var i = 0u; holder != 0u && i < 4u; i++) {
        let word = i * SEATS + place;
        add_to_grid(holder - 1u + i, atomicLoad(&gathered[word]), atomicLoad(&gathered[word + 4u * SEATS]));
    }
}
