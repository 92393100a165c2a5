// Turns the host's depth buffer into metres. It is bound as plain numbers, which GL can also load.

@group(0) @binding(0) var depth: Depth;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    let stored = textureLoad(depth, vec2i(pixel.xy), 0).x;
    let divisor = view.unproject.z * stored + view.unproject.w;
    let metres = (view.unproject.x * stored + view.unproject.y) / divisor;
    return bitcast<u32>(select(metres, 1e12, abs(divisor) < 1e-12));
}
