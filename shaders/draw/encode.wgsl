// #import srgb
// #expect draw/generated

// Readies premultiplied light for a target that holds sRGB codes and blends them as they are.
// Over black the result is that of linear blending, and over white the mean of its channels is.
fn encode_for_target(light: vec4f, adds: bool) -> vec4f {
    if !ENCODES {
        return light;
    }
    let over_black = encode_srgb(light.rgb);
    if adds {
        // Its blend state works by channel. A browser wants no colour above alpha on a canvas.
        return vec4f(over_black, max(over_black.r, max(over_black.g, over_black.b)));
    }
    let let_through = encode_srgb(light.rgb + 1.0 - light.a) - over_black;
    return vec4f(over_black, 1.0 - dot(let_through, vec3f(1.0 / 3.0)));
}
