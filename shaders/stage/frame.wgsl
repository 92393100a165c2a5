// One view of the scenery; `frame.rs` declares the same fields.

struct Light {
    position: vec3f,
    radius: f32,
    color: vec3f,
}

struct Frame {
    clip_from_world: mat4x4f,
    world_from_view: mat4x4f,
    extent: vec2f,
    size: vec2f,
    key_direction: vec3f,
    time: f32,
    key_color: vec3f,
    lowest: f32,
    perspective: f32,
    light_count: u32,
    shadow_count: u32,
    lights: array<Light, 18>,
    shadows: array<vec4f, 8>,
}

@group(0) @binding(0) var<uniform> frame: Frame;

const TAU = 6.2831853;

fn project(world: vec3f) -> vec4f {
    return frame.clip_from_world * vec4f(world, 1.0);
}

fn eye() -> vec3f {
    return frame.world_from_view[3].xyz;
}

fn towards_eye(world: vec3f) -> vec3f {
    return normalize(mix(frame.world_from_view[2].xyz, eye() - world, frame.perspective));
}

// Two anticlockwise triangles over -1..1.
fn quad_corner(index: u32) -> vec2f {
    return vec2f(f32((0x16u >> index) & 1u), f32((0x34u >> index) & 1u)) * 2.0 - 1.0;
}

// A square at y 0 that faces up.
fn ground_corner(index: u32, half_side: f32) -> vec3f {
    let corner = quad_corner(index) * half_side;
    return vec3f(corner.x, 0.0, -corner.y);
}
