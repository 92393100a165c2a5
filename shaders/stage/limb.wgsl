// Round cones, traced exactly inside their bounding boxes, so they are smooth at any distance.

// #import stage/uniforms

struct Limb {
    @location(0) start: vec4f,
    @location(1) end: vec4f,
    @location(2) squash: vec4f,
    @location(3) color_glow: vec4f,
    @location(4) rim_gloss: vec4f,
}

struct Bounds {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
    @location(1) @interpolate(flat, either) start: vec4f,
    @location(2) @interpolate(flat, either) end: vec4f,
    @location(3) @interpolate(flat, either) squash: vec4f,
    @location(4) @interpolate(flat, either) color_glow: vec4f,
    @location(5) @interpolate(flat, either) rim_gloss: vec4f,
}

struct Surface {
    @builtin(frag_depth) depth: f32,
    @location(0) color: vec4f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, limb: Limb) -> Bounds {
    let span = limb.end.xyz - limb.start.xyz;
    let along = normalize(span + vec3f(0.0, 1e-5, 0.0));
    let other = select(vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), abs(along.y) > 0.7);
    let across = normalize(cross(along, other));
    let corner = box_face(index) * vec3f(quad_corner(index % 6u), 1.0);
    let radius = max(limb.start.w, limb.end.w);
    let offset = mat3x3f(across, along, cross(across, along)) * corner * radius;
    let world = select(limb.start.xyz, limb.end.xyz, corner.y > 0.0) + offset;
    let clip = project(world);
    return Bounds(clip, world, limb.start, limb.end, limb.squash, limb.color_glow, limb.rim_gloss);
}

// Transforms a vector into the space in which the limb is round. The transform is symmetric, so it
// also takes normals back to world space.
fn inflate(v: vec3f, squash: vec4f) -> vec3f {
    return v + squash.xyz * (dot(v, squash.xyz) * (1.0 / squash.w - 1.0));
}

const MISS = 1e6;

// The normal and the distance at which a ray from the origin enters a sphere.
fn enter(ray: vec3f, sphere: vec4f) -> vec4f {
    let along = dot(sphere.xyz, ray);
    let aside = sphere.xyz - ray * along;
    let inside = sphere.w * sphere.w - dot(aside, aside);
    let travel = along - sqrt(max(inside, 0.0));
    return vec4f(ray * travel - sphere.xyz, select(MISS, travel, inside > 0.0));
}

fn nearer(a: vec4f, b: vec4f) -> vec4f {
    return select(a, b, b.w < a.w);
}

// The limb is a sphere swept from `start` to `end`. The ray meets either an end first, or the
// sphere at which the distance to entry stops falling, which has a closed form.
fn trace(ray: vec3f, start: vec4f, end: vec4f) -> vec4f {
    let sweep = end - start;
    let slope = dot(sweep.xyz, ray);
    let aside = start.xyz - ray * dot(start.xyz, ray);
    let spread = dot(sweep.xyz, sweep.xyz) - sweep.w * sweep.w;
    let a = spread - slope * slope;
    let b = start.w * sweep.w - dot(sweep.xyz, aside);
    let c = start.w * start.w - dot(aside, aside);
    let root = sqrt(max(a * c + b * b, 0.0) / max(spread, 1e-9));
    let share = saturate((b - slope * root) / select(a, 1e-9, abs(a) < 1e-9));
    return nearer(enter(ray, start + sweep * share), nearer(enter(ray, start), enter(ray, end)));
}

// A light's diffuse part, wrapped a little to soften it, and its glint.
fn lit(in: Bounds, normal: vec3f, view: vec3f, towards: vec3f) -> vec3f {
    let facing = dot(normal, towards);
    let wrapped = saturate(facing * 0.75 + 0.25);
    let glint = highlight(dot(normal, normalize(view + towards)), 45.0) * saturate(facing * 4.0);
    return in.color_glow.rgb * wrapped * wrapped + glint * in.rim_gloss.w;
}

@fragment
fn fragment(in: Bounds) -> Surface {
    let view = towards_eye(in.world);
    let ray = inflate(-view, in.squash);
    let start = vec4f(inflate(in.start.xyz - in.world, in.squash), in.start.w);
    let end = vec4f(inflate(in.end.xyz - in.world, in.squash), in.end.w);
    let hit = trace(normalize(ray), start, end);
    let world = in.world - view * (hit.w / length(ray));
    if hit.w >= MISS || world.y < uniforms.clip_below_y {
        discard;
    }

    let normal = normalize(inflate(hit.xyz, in.squash));
    // A rim thinner than a pixel would sparkle, so the outermost pixel counts as turned less far.
    let clip = project(world);
    let pixel = 2.0 * uniforms.extent.y * clip.w / uniforms.size.y;
    let head_on = clamp(dot(normal, view), min(0.75 * sqrt(pixel / in.start.w), 0.55), 1.0);
    var color = in.color_glow.rgb * uniforms.ambient * (1.6 + 0.6 * normal.y);
    color += uniforms.sun_color * 1.35 * lit(in, normal, view, uniforms.sun_direction);
    for (var index = 0u; index < uniforms.light_count; index++) {
        let lamp = uniforms.lights[index];
        let offset = lamp.position - world;
        let towards = offset / (length(offset) + 1e-4);
        color += lamp.color * falloff(offset, lamp.radius) * lit(in, normal, view, towards);
    }
    // The rim favours the sides, so that it outlines the figure and not every joint.
    let edge = (1.0 - head_on) * (1.0 - head_on);
    color += in.rim_gloss.rgb * (edge * (0.45 + edge) * saturate(0.8 + normal.y * 1.2));
    color += in.color_glow.rgb * (in.color_glow.w * (0.3 + head_on * head_on));
    return Surface(clip.z / clip.w, vec4f(color, 1.0));
}
