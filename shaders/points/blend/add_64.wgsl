// Sums with 64-bit atomics. One atomic adds the low 21 bits of all three colours, which hold light
// up to 32. Each channel also has a plane for its overflow, which is seldom written.

// #import points/blend/add
// #import points/framebuffer
// #expect draw/generated
// #provide points/blend/add

const PACKED = CHANNELS;
const FIELD_BITS = 21u;
const FIELD = (1u << FIELD_BITS) - 1u;

fn fields_of(word: u64) -> vec3u {
    return vec3u(u32(word), u32(word >> FIELD_BITS), u32(word >> (2u * FIELD_BITS))) & vec3u(FIELD);
}

fn add_overflow(channel: u32, address: u32, amount: i64) {
    if amount != i64() {
        atomicAdd(&planes[word_of(channel, address)], u64(amount));
    }
}

fn add_light(address: u32, amounts: vec4u) {
    let low = amounts.rgb & vec3u(FIELD);
    let word = u64(low.r) | (u64(low.g) << FIELD_BITS) | (u64(low.b) << (2u * FIELD_BITS));
    let before = atomicAdd(&planes[word_of(PACKED, address)], word);
    mark_tile(address, before);
    // A field may carry into its neighbour. The difference between what each field should have
    // gained and what it did gain goes to its overflow plane.
    let gained = vec3i(fields_of(before + word)) - vec3i(fields_of(before));
    add_overflow(0u, address, i64(amounts.r) - i64(gained.r));
    add_overflow(1u, address, i64(amounts.g) - i64(gained.g));
    add_overflow(2u, address, i64(amounts.b) - i64(gained.b));
    if BLURRED {
        add_overflow(3u, address, i64(amounts.w));
    }
}

fn take_light(address: u32) -> vec4u {
    var sums = vec4u(fields_of(take_word(PACKED, address)), 0u);
    for (var channel = 0u; channel < CHANNELS; channel++) {
        sums[channel] = u32(min(take_word(channel, address) + u64(sums[channel]), u64(SATURATED)));
    }
    return sums;
}
