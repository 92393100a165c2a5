// #expect draw/generated

// Adds 1 for each pixel that is shaded, however clear: the corners of a quad cost as much as its
// middle. A pixel of a reduced layer is spread over several of the picture's.
@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(vec3f(1.0 / (PIXEL_SCALE * PIXEL_SCALE)), 0.0);
}
