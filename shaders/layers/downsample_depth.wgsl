// Halves the resolution of the scene's depth.

// #import draw/view
// #import layers/depth_block
// #import layers/fullscreen

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    let texel = vec2i(pixel.xy);
    return bitcast<u32>(downsample(load_block(scene, texel * 2), texel));
}
