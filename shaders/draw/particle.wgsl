// What a draw's generated code gives the geometry and the pixels.

// #expect draw/generated

struct Particle {
    center: vec3f,
    shown: f32,
    strand: u32,
    position: vec3f,
    size: f32,
    angle: f32,
    axis: vec3f,
    axis_y: vec3f,
    axis_z: vec3f,
    thickness: f32,
    along: f32,
    blur: f32,
    density_glow: f32,
    // With the carried values filled in.
    out: Varyings,
}

struct Surface {
    color: vec3f,
    alpha: f32,
    glow: vec3f,
}
