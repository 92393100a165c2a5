// With 32 bits, each channel has a plane. It saturates as a seat's sums do.

fn add_light(address: u32, amounts: vec4u) {
    for (var channel = 0u; channel < CHANNELS; channel++) {
        let word = word_of(channel, address);
        if amounts[channel] != 0u && atomicAdd(&planes[word], amounts[channel]) > ~amounts[channel] {
            atomicMax(&planes[word], FULL);
        }
    }
}

fn take_light(address: u32) -> vec4u {
    var sums = vec4u();
    for (var channel = 0u; channel < CHANNELS; channel++) {
        sums[channel] = take(channel, address);
    }
    return sums;
}
