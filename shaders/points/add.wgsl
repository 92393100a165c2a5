// `blend = add`. A pixel keeps sums in fixed point, so their order does not matter: red, green, blue,
// and their mean times the blur, which gives the pixel's own blur.

const UNIT = 65536.0;
const FULL = 0xffffffffu;
const CHANNELS = 3u + u32(BLURRED);
const MAX_STEPS = f32(16u * STEPS_PER_PIXEL);

var<workgroup> gathered: array<atomic<u32>, SEATS * CHANNELS>;

fn clear_seat(seat: u32) {
    for (var channel = 0u; channel < CHANNELS; channel++) {
        atomicStore(&gathered[channel * SEATS + seat], 0u);
    }
}

// FXC cannot store to `sums[channel]`.
fn with_channel(sums: vec4u, channel: u32, sum: u32) -> vec4u {
    return select(sums, vec4u(sum), vec4u(0u, 1u, 2u, 3u) == vec4u(channel));
}

fn mean_of(channels: vec3f) -> f32 {
    return dot(channels, vec3f(1.0 / 3.0));
}

fn land(hit: Hit, again: bool) {
    let exact = vec4f(hit.light.rgb, mean_of(hit.light.rgb) * f32(hit.blur) / MAX_STEPS) * UNIT;
    // Each point rounds up at a threshold of its own, so that many faint ones still add up.
    let amounts = vec4u(exact) + vec4u(fract(exact) > vec4f(unit(hash(hit.rank, 0u))));
    let seat = seat_for(hit.address);
    if seat == SEATS {
        add_light(hit.address, amounts);
        return;
    }
    for (var channel = 0u; channel < CHANNELS; channel++) {
        // Whoever wraps a sum fills it again, so in any order it ends full.
        if atomicAdd(&gathered[channel * SEATS + seat], amounts[channel]) > ~amounts[channel] {
            atomicMax(&gathered[channel * SEATS + seat], FULL);
        }
    }
}

fn empty_seat(seat: u32, address: u32, again: bool) {
    var amounts = vec4u();
    for (var channel = 0u; channel < CHANNELS; channel++) {
        amounts = with_channel(amounts, channel, atomicLoad(&gathered[channel * SEATS + seat]));
    }
    add_light(address, amounts);
}

fn developed(pixel: vec2u, address: u32) -> Developed {
    let sums = vec4f(take_light(address)) / UNIT;
    let steps = u32(round(saturate(divide(sums.w, mean_of(sums.rgb))) * MAX_STEPS));
    return Developed(true, vec4f(storable(sums.rgb), 0.0), steps, 0.0);
}
