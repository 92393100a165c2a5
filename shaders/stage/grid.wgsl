// A neutral floor with a line every metre, a stronger one every five, and tinted axes.

// #import stage/pattern
// #import stage/uniforms

const HALF_SIDE = 60.0;
// `grid.rs` clears to this.
const BACKGROUND = vec3f(0.008, 0.008, 0.01);

struct Ground {
    @builtin(position) clip: vec4f,
    @location(0) ground: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Ground {
    let world = ground_corner(index, HALF_SIDE);
    return Ground(project(world), world.xz);
}

fn ruling(p: vec2f, footprint: vec2f, spacing: f32, width: f32) -> f32 {
    let x = stripes(p.x / spacing, width / spacing, footprint.x / spacing);
    let z = stripes(p.y / spacing, width / spacing, footprint.y / spacing);
    return max(x, z);
}

@fragment
fn fragment(in: Ground) -> @location(0) vec4f {
    let p = in.ground;
    let footprint = fwidth(p) * 1.3;
    var color = vec3f(0.017, 0.017, 0.02);
    color += 0.03 * ruling(p, footprint, 1.0, 0.016) + 0.035 * ruling(p, footprint, 5.0, 0.026);
    color = mix(color, vec3f(0.2, 0.05, 0.05), band(p.y, 0.015, footprint.y));
    color = mix(color, vec3f(0.04, 0.09, 0.24), band(p.x, 0.015, footprint.x));
    let nearness = saturate(1.0 - length(p) / HALF_SIDE);
    return vec4f(mix(BACKGROUND, color, nearness * nearness), 1.0);
}
