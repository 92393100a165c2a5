struct Box {
    centre: vec3f,
    half_size: vec3f,
    color: vec3f,
}

struct Scene {
    to_clip: mat4x4f,
    light_position: vec3f,
    light_radius: f32,
    light_color: vec3f,
    boxes: array<Box, 3>,
}

@group(0) @binding(0) var<uniform> scene: Scene;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
}

// Six vertices for each of six faces.
@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) which: u32) -> Corner {
    let face = vertex / 6u;
    let normal = select(vec3f(), vec3f(f32(face / 3u) * 2.0 - 1.0), vec3u(0u, 1u, 2u) == vec3u(face % 3u));
    let corner = vertex % 3u + (vertex / 3u) % 2u;
    let across = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let box = scene.boxes[which];
    let position = box.centre + box.half_size * (normal + normal.yzx * across.x + normal.zxy * across.y);
    return Corner(scene.to_clip * vec4f(position, 1.0), position, normal, box.color);
}

@fragment
fn fragment(in: Corner) -> @location(0) vec4f {
    let offset = (scene.light_position - in.position) / scene.light_radius;
    let reach = saturate(1.0 - dot(offset, offset));
    let flash = scene.light_color * reach * reach * saturate(dot(in.normal, normalize(offset)));
    let sun = 0.08 + 0.3 * saturate(dot(in.normal, vec3f(0.35, 0.81, 0.47)));
    return vec4f(in.color * (sun + flash), 1.0);
}
