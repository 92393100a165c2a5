// What a draw's generated `particle` and `shade` functions return.

// #expect draw/generated

struct Particle {
    // The position before anything that depends on the view. Sorting and strip joints use it.
    center: vec3f,
    // 0 if nothing is drawn.
    shown: f32,
    // Neighbouring points of a strip join if this is equal.
    strand: u32,
    // The centre to draw at, or the corner if the draw has a `place` block.
    position: vec3f,
    size: f32,
    angle: f32,
    // A streak's travel, the direction that a `FACED` shape faces, or a mesh's X axis.
    axis: vec3f,
    axis_y: vec3f,
    axis_z: vec3f,
    thickness: f32,
    // A point's position along its strip, from 0 to 1.
    along: f32,
    blur: f32,
    density_glow: f32,
    // Holds the values that `shade` reads. The geometry fills in the rest.
    out: Varyings,
}

struct Surface {
    color: vec3f,
    alpha: f32,
    // Light that is added whatever the alpha.
    glow: vec3f,
}
