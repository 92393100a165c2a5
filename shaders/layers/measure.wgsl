// Turns the host's depth buffer into metres. It is bound as plain numbers, which GL can also read.

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    return bitcast<u32>(metres_of(stored_at(pixel.xy)));
}
