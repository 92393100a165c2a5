// Bloom: downsample the picture repeatedly, then blend each level back into the next larger one.

// #import stage/fullscreen

// The share of a level that comes from the coarser ones. More makes a wider glow.
const SCATTER = 0.72;
// Light much dimmer than this hardly blooms, so the darks stay clean.
const KNEE = 0.5;
// Light much brighter than this counts for less, so one hot pixel cannot flash the screen.
const FIREFLY = 24.0;

fn weighted(uv: vec2f) -> vec4f {
    let color = finite(tap(uv));
    return vec4f(color, 1.0) / (1.0 + brightness(color) / FIREFLY);
}

// Four bilinear taps, which together make a smooth 4x4 kernel.
fn tent(uv: vec2f, offset: f32) -> vec3f {
    let d = texel() * offset;
    let e = vec2f(d.x, -d.y);
    return (tap(uv - d) + tap(uv + d) + tap(uv - e) + tap(uv + e)) * 0.25;
}

@fragment
fn extract(in: Fullscreen) -> @location(0) vec4f {
    let d = texel() * 0.75;
    let e = vec2f(d.x, -d.y);
    let sum = weighted(in.uv - d) + weighted(in.uv + d) + weighted(in.uv - e) + weighted(in.uv + e);
    let color = sum.rgb / sum.a;
    let level = brightness(color);
    return vec4f(color * level / (level + KNEE), 1.0);
}

@fragment
fn downsample(in: Fullscreen) -> @location(0) vec4f {
    return vec4f(tent(in.uv, 1.0), 1.0);
}

@fragment
fn upsample(in: Fullscreen) -> @location(0) vec4f {
    return vec4f(tent(in.uv, 0.7), SCATTER);
}
