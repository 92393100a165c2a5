// Turns the host's depth buffer into metres. It is bound as plain numbers, which GL can also read.

// #import draw/view
// #import layers/fullscreen
// #expect layers/depth_buffer

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    return bitcast<u32>(linear_depth(raw_depth_at(pixel.xy)));
}
