// Converts the host's depth buffer to metres. It is bound as a float texture and not as a depth
// texture, so that OpenGL can read it too.

// #import draw/view
// #import layers/fullscreen
// #expect layers/depth_buffer

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    return bitcast<u32>(linear_depth(raw_depth_at(pixel.xy)));
}
