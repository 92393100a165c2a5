// The sRGB transfer function, from linear light clamped to 0..1.
fn encode_srgb(light: vec3f) -> vec3f {
    let c = saturate(light);
    let curved = 1.055 * pow(max(c, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curved, c * 12.92, c <= vec3f(0.0031308));
}
