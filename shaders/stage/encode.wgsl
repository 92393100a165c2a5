// The black backdrop's only pass: linear light to sRGB, and nothing else.

@fragment
fn fragment(in: Screen) -> @location(0) vec4f {
    return vec4f(encode_srgb(textureLoad(source, vec2i(in.pixel.xy), 0).rgb), 1.0);
}
