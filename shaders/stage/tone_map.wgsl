// Adds the bloom and darkens the corners, then applies the tone curve, the display encoding and
// dither.

// #import srgb
// #import stage/fullscreen

@group(1) @binding(0) var bloom: texture_2d<f32>;
@group(1) @binding(1) var bloom_sampler: sampler;

const EXPOSURE = 1.1;
const BLOOM = 0.8;
// The share of the light that is lost in a corner.
const VIGNETTE = 0.45;

// Stephen Hill's fit of ACES, with the usual gain of 1 / 0.6 that keeps mid grey unchanged.
fn aces(light: vec3f) -> vec3f {
    let into = mat3x3f(
        0.59719, 0.076, 0.0284,
        0.35458, 0.90834, 0.13383,
        0.04823, 0.01566, 0.83777,
    );
    let back = mat3x3f(
        1.60475, -0.10208, -0.00327,
        -0.53108, 1.10813, -0.07276,
        -0.07367, -0.00605, 1.07602,
    );
    let v = into * (light / 0.6);
    let curved = (v * (v + 0.0245786) - 0.000090537) / (v * (0.983729 * v + 0.432951) + 0.238081);
    return back * curved;
}

// Interleaved gradient noise. It is fixed to the screen, so still pictures stay still.
fn dither(pixel: vec2f) -> f32 {
    return (fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715)))) - 0.5) / 255.0;
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let sharp = finite(textureLoad(source, vec2i(in.pixel.xy), 0).rgb);
    let glow = textureSampleLevel(bloom, bloom_sampler, in.uv, 0.0).rgb;
    let outward = dot(in.uv - 0.5, in.uv - 0.5) * 2.0;
    let exposure = EXPOSURE * (1.0 - VIGNETTE * outward * outward);
    return vec4f(encode_srgb(aces((sharp + glow * BLOOM) * exposure)) + dither(in.pixel.xy), 1.0);
}
