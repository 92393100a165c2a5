// The view that is being drawn: its camera, its lights and the scene's depth.

struct Light {
    position: vec3f,
    inverse_radius: f32,
    color: vec3f,
}

struct View {
    // From an offset from the eye, which stays precise far from the origin, to clip space.
    to_clip: mat4x4f,
    eye: vec3f,
    // One pixel covers `pixel_base + pixel_slope * depth` metres.
    pixel_base: f32,
    forward: vec3f,
    pixel_slope: f32,
    right: vec3f,
    haze_start: f32,
    up: vec3f,
    haze_slope: f32,
    // A depth buffer's `d` is `(x * d + y) / (z * d + w)` metres deep.
    unproject: vec4f,
    size: vec2f,
    light_count: u32,
    // Whether `scene` holds depths.
    has_scene: u32,
    sun_direction: vec3f,
    sun_color: vec3f,
    ambient: vec3f,
    haze_color: vec3f,
    lights: array<Light, 16>,
    // For motion vectors: `to_clip` without its jitter, now and in the frame before.
    to_steady_clip: mat4x4f,
    to_previous_clip: mat4x4f,
}

@group(1) @binding(0) var<uniform> view: View;
// The scene's depth in metres, at the resolution being drawn. It holds the bits of floats, since
// every device can render to an integer format.
@group(1) @binding(1) var scene: texture_2d<u32>;
// For each sorted draw of CPU particles, its elements from far to near.
@group(1) @binding(2) var sorted_on_cpu: texture_2d<u32>;

fn depth_of(position: vec3f) -> f32 {
    return dot(position - view.eye, view.forward);
}

fn clip_of(position: vec3f) -> vec4f {
    return view.to_clip * vec4f(position - view.eye, 1.0);
}

// `vector` normalised, or `otherwise` if it has no length.
fn direction_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let square = dot(vector, vector);
    return select(otherwise, vector * inverseSqrt(square), square > 1e-20);
}

fn min_of(four: vec4f) -> f32 {
    return min(min(four.x, four.y), min(four.z, four.w));
}

fn max_of(four: vec4f) -> f32 {
    return max(max(four.x, four.y), max(four.z, four.w));
}

fn towards_eye(position: vec3f) -> vec3f {
    return select(direction_or(view.eye - position, -view.forward), -view.forward, view.pixel_slope == 0.0);
}

// Converts a depth buffer's value to metres.
fn linear_depth(stored: f32) -> f32 {
    let divisor = view.unproject.z * stored + view.unproject.w;
    return select((view.unproject.x * stored + view.unproject.y) / divisor, 1e12, abs(divisor) < 1e-12);
}

fn scene_depth(pixel: vec2i) -> f32 {
    return bitcast<f32>(textureLoad(scene, pixel, 0).x);
}
