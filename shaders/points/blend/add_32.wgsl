// Sums with 32-bit atomics: one plane for each channel.

// #import points/blend/add
// #import points/framebuffer
// #provide points/blend/add

fn add_light(address: u32, amounts: vec4u) {
    for (var channel = 0u; channel < CHANNELS; channel++) {
        if amounts[channel] == 0u {
            continue;
        }
        let before = atomicAdd(&planes[word_of(channel, address)], amounts[channel]);
        if before > ~amounts[channel] {
            atomicMax(&planes[word_of(channel, address)], SATURATED);
        }
        mark_tile(address, before);
    }
}

fn take_light(address: u32) -> vec4u {
    var sums = vec4u();
    for (var channel = 0u; channel < CHANNELS; channel++) {
        sums = with_channel(sums, channel, take_word(channel, address));
    }
    return sums;
}
