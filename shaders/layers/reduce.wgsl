// Halves the scene's depth.

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) u32 {
    let texel = vec2i(pixel.xy);
    return bitcast<u32>(halved(loaded_square(scene, texel * 2), texel));
}
