// The wet roof, and the ring's disc and markings on it.

// #import stage/pattern
// #import stage/uniforms
// #import stage/water

@group(1) @binding(0) var sharp: texture_2d<f32>;
@group(1) @binding(1) var sharp_sampler: sampler;
@group(2) @binding(0) var streaked: texture_2d<f32>;
@group(2) @binding(1) var streaked_sampler: sampler;

// `rooftop.rs` has the same half side, and `ring.rs` the same rope radius.
const HALF_SIDE = 12.0;
const ROPE_RADIUS = 6.8;
const DISC_RADIUS = 7.2;
const COURT_RADIUS = 6.1;
const TILE = 1.5;
// #0d0a16, #ff3366, #33ccff and #ffcc00
const DISC = vec3f(0.004, 0.003, 0.008);
const PINK = vec3f(1.0, 0.0331, 0.1329);
const CYAN = vec3f(0.0331, 0.6038, 1.0);
const GOLD = vec3f(1.0, 0.6038, 0.0);

struct Ground {
    @builtin(position) pixel: vec4f,
    @location(0) ground: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Ground {
    let world = ground_corner(index, HALF_SIDE);
    return Ground(project(world), world.xz);
}

// How much light gets past the fighters.
fn unshadowed(p: vec2f) -> f32 {
    var light = 1.0;
    for (var index = 0u; index < uniforms.shadow_count; index++) {
        let foot = uniforms.shadows[index].xy;
        let span = uniforms.shadows[index].zw - foot;
        let along = saturate(dot(p - foot, span) / (dot(span, span) + 1e-4));
        let offset = p - foot - span * along;
        let width = 0.3 + 0.22 * along;
        light *= 1.0 - (0.85 - 0.4 * along) * falloff(vec3f(offset, 0.0), width);
    }
    return light;
}

// The lights' diffuse part, and their sheen on damp ground.
fn lit(world: vec3f, normal: vec3f, view: vec3f, albedo: vec3f, sheen: f32) -> vec3f {
    var color = albedo * (uniforms.ambient + uniforms.sun_color * uniforms.sun_direction.y);
    for (var index = 0u; index < uniforms.light_count; index++) {
        let lamp = uniforms.lights[index];
        let offset = lamp.position - world;
        let towards = offset / (length(offset) + 1e-4);
        let glint = highlight(dot(normal, normalize(view + towards)), 40.0) * sheen;
        // The floor is too dark to show a flash, so spray near a light catches some as well.
        let spray = 0.07 / (1.0 + dot(offset, offset) * 0.6);
        let returned = albedo * saturate(towards.y + 0.2) + glint + spray * (0.4 + sheen * 25.0);
        color += lamp.color * falloff(offset, lamp.radius) * returned;
    }
    return color;
}

fn tile_joints(p: vec2f, footprint: vec2f) -> f32 {
    return max(stripes(p.x, 0.025, footprint.x), stripes(p.y, 0.025, footprint.y));
}

// Worn paint on the disc: a centre circle, a dashed ring and a diamond.
fn paint(p: vec2f, radius: f32, footprint: vec2f, radial: f32) -> f32 {
    let diamond = band(abs(p.x) + abs(p.y) - 1.25, 0.035, footprint.x + footprint.y);
    let circles = band(radius - 1.5, 0.05, radial) + band(radius - 1.68, 0.012, radial);
    let turn = atan2(p.y, p.x + 1e-6) / TAU;
    let dashes = stripes(turn * 72.0, 0.16, (footprint.x + footprint.y) * 1.5);
    return diamond + circles + band(radius - 5.75, 0.11, radial) * dashes;
}

// The light that the court line, ropes and posts throw on the floor beside them.
fn spill(p: vec2f, radius: f32) -> vec3f {
    let gaps = radius - vec2f(COURT_RADIUS, ROPE_RADIUS);
    let near = 1.0 / (1.0 + gaps * gaps * vec2f(22.0, 2.2));
    let post = abs(p) - ROPE_RADIUS * 0.7071;
    return PINK * near.x * 0.7 + CYAN * near.y * 0.3 + GOLD * 2.2 / (1.0 + dot(post, post) * 7.0);
}

@fragment
fn fragment(in: Ground) -> @location(0) vec4f {
    let p = in.ground;
    let world = vec3f(p.x, 0.0, p.y);
    let radius = length(p);
    let footprint = fwidth(p);
    let radial = fwidth(radius) * 1.2;
    let blur = max(footprint.x, footprint.y);
    let disc = saturate((DISC_RADIUS - radius) / radial + 0.5);

    let broad = noise(p * 0.36 + 7.3);
    let medium = noise(mat2x2f(0.8, 0.6, -0.6, 0.8) * p * 1.5 + broad.yz);
    let grain = noise(mat2x2f(0.6, -0.8, 0.8, 0.6) * p * 11.0) * saturate(1.3 - blur * 7.0);
    let joints = tile_joints(p / TILE, footprint / TILE) * (1.0 - disc);
    let depth = broad.x + 0.33 * medium.x + 0.07 * grain.x;
    let puddle = smoothstep(-0.03, 0.09, depth + 0.03 * disc);

    let rough = grain.yz * 0.5 + medium.zw * 0.16;
    let rain = rain_slope(p, blur);
    let still = rain * 0.5 + medium.zw * 0.16;
    let slope = mix(rough, still, 0.15 + 0.85 * puddle);
    let normal = normalize(vec3f(slope.x * 0.3, 1.0, slope.y * 0.3));
    let view = towards_eye(world);

    let worn = paint(p, radius, footprint, radial) * (0.75 + medium.y + grain.w * 0.6);
    let kerb = band(radius - DISC_RADIUS - 0.12, 0.12, radial);
    var albedo = mix(vec3f(0.013, 0.012, 0.018), DISC * 2.0, disc);
    albedo *= 1.0 + medium.y * 0.6 + grain.w * 0.7;
    albedo += worn * vec3f(0.03, 0.028, 0.045) + kerb * 0.012;
    albedo *= (1.0 - 0.45 * puddle) * (1.0 - 0.8 * joints);
    let sheen = 0.03 * (1.0 - 0.7 * puddle) * (1.0 - joints);
    var color = lit(world, normal, view, albedo, sheen);
    color = (color + spill(p, radius) * (albedo + 0.01)) * unshadowed(p);

    // The reflection is flipped left to right, and ripples shift it by a constant angle.
    let shift = (vec4f(slope.x, 0.0, slope.y, 0.0) * uniforms.world_from_view).xz * vec2f(0.012, 0.04);
    let uv = vec2f(1.0 - in.pixel.x / uniforms.size.x, in.pixel.y / uniforms.size.y) + shift;
    let mirrored = textureSampleLevel(sharp, sharp_sampler, uv, 0.0).rgb;
    // Effects can overflow half floats or subtract light.
    let clear = clamp(mirrored, vec3f(0.0), vec3f(64.0));
    let smeared = textureSampleLevel(streaked, streaked_sampler, uv, 0.0).rgb;
    let grazing = 1.0 - saturate(dot(normal, view));
    let fresnel = 0.15 + 0.55 * grazing * grazing * grazing;
    let wetness = mix(0.7 + grain.x * 0.7, 1.0, puddle) * (1.0 - 0.8 * joints);
    color += mix(smeared, clear, mix(0.12, 0.45, puddle)) * (fresnel * wetness);
    // A ripple's far side tilts towards the horizon's glow, which the reflection may not show
    // there.
    let tilt = saturate(-dot(rain, view.xz));
    let horizon = smeared * 0.3 + vec3f(0.028, 0.03, 0.07);
    color += horizon * tilt * (0.2 + 0.88 * puddle) + vec3f(0.0035, 0.003, 0.008) * puddle;

    color += PINK * 0.55 * band(radius - COURT_RADIUS, 0.04, radial) * (0.9 + medium.y * 0.5);
    color += vec3f(0.2, 0.08, 0.6) * 0.25 * band(radius - DISC_RADIUS, 0.012, radial);
    return vec4f(color, 1.0);
}
