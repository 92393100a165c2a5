// Counts of overdraw as colours: each stop of `SCALE` is twice the one before.

@fragment
fn fragment(in: Screen) -> @location(0) vec4f {
    let layers = finite(textureLoad(source, vec2i(in.pixel.xy), 0).rgb).r;
    var scale = SCALE;
    let place = min(log2(max(layers, 1.0)), 6.0);
    let below = min(u32(place), 5u);
    let color = mix(scale[below], scale[below + 1u], place - f32(below));
    return vec4f(color / 255.0 * sqrt(saturate(layers)), 1.0);
}
