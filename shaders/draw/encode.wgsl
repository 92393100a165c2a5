// #import srgb
// #expect draw/generated

// Encodes premultiplied colour for a target that stores sRGB values and blends them without
// decoding. Over black, the result equals linear blending. Over white, the mean of its channels
// does.
fn encode_for_target(light: vec4f, adds: bool) -> vec4f {
    if !ENCODES {
        return light;
    }
    let over_black = encode_srgb(light.rgb);
    if adds {
        // Screen blending ignores alpha, but a browser's canvas requires that no channel exceed it.
        return vec4f(over_black, max(over_black.r, max(over_black.g, over_black.b)));
    }
    let let_through = encode_srgb(light.rgb + 1.0 - light.a) - over_black;
    return vec4f(over_black, 1.0 - dot(let_through, vec3f(1.0 / 3.0)));
}
