// The black backdrop's only pass: linear light to sRGB, and nothing else.

// #import srgb
// #import stage/fullscreen

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    return vec4f(encode_srgb(textureLoad(source, vec2i(in.pixel.xy), 0).rgb), 1.0);
}
