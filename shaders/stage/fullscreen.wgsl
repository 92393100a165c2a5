// A triangle over the whole target, and the texture that a full-screen pass reads.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var source_sampler: sampler;

struct Fullscreen {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Fullscreen {
    let corner = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return Fullscreen(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), vec2f(corner.x, 1.0 - corner.y));
}

fn tap(uv: vec2f) -> vec3f {
    return textureSampleLevel(source, source_sampler, uv, 0.0).rgb;
}

fn texel() -> vec2f {
    return 1.0 / vec2f(textureDimensions(source));
}

// Effects can overflow half floats or subtract light, and a blur would spread the damage.
fn finite(color: vec3f) -> vec3f {
    return min(select(vec3f(0.0), color, color > vec3f(0.0)), vec3f(4096.0));
}

fn brightness(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}
