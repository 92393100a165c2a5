// Noise, and patterns averaged over a pixel's footprint so that they do not shimmer.

// Four independent values in 0..1, of eight bits each.
fn hash(cell: vec2i) -> vec4f {
    var h = bitcast<u32>(cell.x) * 0x9e3779b1u + bitcast<u32>(cell.y) * 0x85ebca77u;
    h = (h ^ (h >> 15u)) * 0x2c1b3c6du;
    h = (h ^ (h >> 13u)) * 0x297a2d39u;
    h ^= h >> 16u;
    return vec4f(vec4i((vec4u(h) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u))) / 255.0;
}

// Four independent value noises in -0.5..0.5.
fn noise(p: vec2f) -> vec4f {
    let cell = vec2i(floor(p));
    let f = fract(p);
    let t = f * f * (3.0 - 2.0 * f);
    let low = mix(hash(cell), hash(cell + vec2i(1, 0)), t.x);
    let high = mix(hash(cell + vec2i(0, 1)), hash(cell + vec2i(1, 1)), t.x);
    return mix(low, high, t.y) - 0.5;
}

// How much of a pixel lies within `half_width` of x = 0.
fn band(x: f32, half_width: f32, footprint: f32) -> f32 {
    let half_pixel = max(footprint, 1e-5) * 0.5;
    return max(min(x + half_pixel, half_width) - max(x - half_pixel, -half_width), 0.0) / (2.0 * half_pixel);
}

// How much of a pixel lies on stripes that are centred on the integers and `duty` wide.
fn stripes(x: f32, duty: f32, footprint: f32) -> f32 {
    let width = max(footprint, 1e-3);
    let ends = fract(x) + duty * 0.5 + vec2f(-0.5, 0.5) * width;
    let covered = floor(ends) * duty + min(fract(ends), vec2f(duty));
    return (covered.y - covered.x) / width;
}
