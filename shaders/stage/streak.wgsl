// Rough wet ground smears a reflection towards the viewer, which on screen is up and down.

// #import stage/fullscreen

// Seven taps, `stride` apart as a share of the picture, with weights that fall towards the ends.
fn smear(uv: vec2f, stride: f32) -> vec4f {
    var sum = vec3f(0.0);
    for (var index = -3; index <= 3; index++) {
        sum += tap(uv + vec2f(0.0, stride * f32(index))) * f32(4 - abs(index));
    }
    return vec4f(sum / 16.0, 1.0);
}

@fragment
fn downsample(in: Fullscreen) -> @location(0) vec4f {
    let aside = vec2f(texel().x * 0.75, 0.0);
    return vec4f(finite(tap(in.uv - aside) + tap(in.uv + aside)) * 0.5, 1.0);
}

@fragment
fn short_streak(in: Fullscreen) -> @location(0) vec4f {
    return smear(in.uv, 0.006);
}

@fragment
fn long_streak(in: Fullscreen) -> @location(0) vec4f {
    return smear(in.uv, 0.019);
}
