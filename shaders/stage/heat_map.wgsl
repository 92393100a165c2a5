// Counts of overdraw as colours: each stop of `HEAT_SCALE` is twice the one before.

// #import stage/fullscreen
// #expect stage/heat_scale

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let count = finite(textureLoad(source, vec2i(in.pixel.xy), 0).rgb).r;
    var scale = HEAT_SCALE;
    let stop = min(log2(max(count, 1.0)), 6.0);
    let below = min(u32(stop), 5u);
    let color = mix(scale[below], scale[below + 1u], stop - f32(below));
    return vec4f(color / 255.0 * sqrt(saturate(count)), 1.0);
}
