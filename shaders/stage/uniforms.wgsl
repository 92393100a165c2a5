// The uniforms of one view of the scenery, and helpers that the scenery's shaders share.

struct Light {
    position: vec3f,
    radius: f32,
    color: vec3f,
}

// `uniforms.rs` declares and documents the same fields.
struct ViewUniforms {
    clip_from_world: mat4x4f,
    world_from_view: mat4x4f,
    extent: vec2f,
    size: vec2f,
    sun_direction: vec3f,
    time: f32,
    sun_color: vec3f,
    clip_below_y: f32,
    ambient: vec3f,
    perspective: f32,
    light_count: u32,
    shadow_count: u32,
    focus_distance: f32,
    lights: array<Light, 18>,
    shadows: array<vec4f, 8>,
}

@group(0) @binding(0) var<uniform> uniforms: ViewUniforms;

const TAU = 6.2831853;

fn project(world: vec3f) -> vec4f {
    return uniforms.clip_from_world * vec4f(world, 1.0);
}

fn eye() -> vec3f {
    return uniforms.world_from_view[3].xyz;
}

fn towards_eye(world: vec3f) -> vec3f {
    return normalize(mix(uniforms.world_from_view[2].xyz, eye() - world, uniforms.perspective));
}

// A corner of a quad over -1..1, made of two anticlockwise triangles.
fn quad_corner(index: u32) -> vec2f {
    return vec2f(f32((0x16u >> index) & 1u), f32((0x34u >> index) & 1u)) * 2.0 - 1.0;
}

// A corner of a square at y = 0 that faces up.
fn ground_corner(index: u32, half_side: f32) -> vec3f {
    let corner = quad_corner(index) * half_side;
    return vec3f(corner.x, 0.0, -corner.y);
}

// One of a box's six faces, as axes across it, up it and out of it.
fn box_face(index: u32) -> mat3x3f {
    let face = index / 6u;
    let way = 1.0 - 2.0 * f32(face & 1u);
    let out = select(vec3f(0.0), vec3f(way), vec3u(face / 2u) == vec3u(0u, 1u, 2u));
    let up = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, 1.0), out.y != 0.0);
    return mat3x3f(cross(up, out), up, out);
}

// The share of a point light's colour that reaches a point `offset` away from it.
fn falloff(offset: vec3f, radius: f32) -> f32 {
    let nearness = saturate(1.0 - dot(offset, offset) / (radius * radius));
    return nearness * nearness;
}

// A cheap stand-in for pow(cosine, sharpness).
fn highlight(cosine: f32, sharpness: f32) -> f32 {
    let lobe = 1.0 / (1.0 + (1.0 - cosine) * sharpness * 0.5);
    return lobe * lobe * lobe;
}
