// Turns the host's depth buffer into metres. It is bound as plain numbers, which GL can also load.

@group(0) @binding(0) var depth: Depth;

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    return bitcast<u32>(metres_of(textureLoad(depth, vec2i(pixel.xy), 0).x));
}
