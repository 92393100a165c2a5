// `blend = add`. A pixel keeps fixed-point sums, so that the order of threads does not matter. They
// are red, green and blue, and with blur a fourth: brightness times blur, from which the pixel's
// mean blur follows.

// #import draw/pixel
// #import operations
// #import points/disc
// #import points/fragment
// #import points/resolve
// #import workgroup_table
// #expect draw/generated
// #expect points/blend/add
// #provide points/blend
// #provide workgroup_table

const FIXED_ONE = 65536.0;
const SATURATED = 0xffffffffu;
const CHANNELS = 3u + u32(BLURRED);
const MAX_STEPS = f32(16u * STEPS_PER_PIXEL);

var<workgroup> bucket_sums: array<atomic<u32>, BUCKETS * CHANNELS>;

fn clear_bucket(bucket: u32) {
    for (var channel = 0u; channel < CHANNELS; channel++) {
        atomicStore(&bucket_sums[channel * BUCKETS + bucket], 0u);
    }
}

// FXC cannot store to `sums[channel]`.
fn with_channel(sums: vec4u, channel: u32, sum: u32) -> vec4u {
    return select(sums, vec4u(sum), vec4u(0u, 1u, 2u, 3u) == vec4u(channel));
}

fn mean_of(channels: vec3f) -> f32 {
    return dot(channels, vec3f(1.0 / 3.0));
}

fn blend_fragment(frag: Fragment, second_pass: bool) {
    let exact = vec4f(frag.light.rgb, mean_of(frag.light.rgb) * f32(frag.blur) / MAX_STEPS) * FIXED_ONE;
    // Stochastic rounding, so that many faint points still add up.
    let amounts = vec4u(exact) + vec4u(fract(exact) > vec4f(unit(hash(frag.rank, 0u))));
    let bucket = bucket_for(frag.address);
    if bucket == BUCKETS {
        add_light(frag.address, amounts);
        return;
    }
    for (var channel = 0u; channel < CHANNELS; channel++) {
        // A thread that overflows a sum sets it to the maximum, so it ends saturated in any order.
        if atomicAdd(&bucket_sums[channel * BUCKETS + bucket], amounts[channel]) > ~amounts[channel] {
            atomicMax(&bucket_sums[channel * BUCKETS + bucket], SATURATED);
        }
    }
}

fn flush_bucket(bucket: u32, address: u32, second_pass: bool) {
    var amounts = vec4u();
    for (var channel = 0u; channel < CHANNELS; channel++) {
        amounts = with_channel(amounts, channel, atomicLoad(&bucket_sums[channel * BUCKETS + bucket]));
    }
    add_light(address, amounts);
}

fn resolve_pixel(pixel: vec2u, address: u32) -> Resolved {
    let sums = vec4f(take_light(address)) / FIXED_ONE;
    let steps = u32(round(saturate(divide(sums.w, mean_of(sums.rgb))) * MAX_STEPS));
    return Resolved(true, vec4f(clamp_light(sums.rgb), 0.0), steps, 0.0);
}
