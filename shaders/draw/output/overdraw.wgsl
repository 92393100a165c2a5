// #expect draw/generated

// Counts overdraw. It adds 1 for each shaded pixel, even a transparent one, since a quad's corners
// cost as much as its middle. A reduced layer's pixel is shared among the target's pixels that it
// covers.
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(vec3f(1.0 / (PIXEL_SCALE * PIXEL_SCALE)), 0.0);
}
