// The night air, which glows with the city's light: teal to the west and magenta to the east.

// #import stage/uniforms

// #070010
const NIGHT = vec3f(0.0021, 0.0, 0.0052);

// The colour of the air at an infinite distance in this direction.
fn air_glow(direction: vec3f) -> vec3f {
    let eastness = smoothstep(-0.6, 0.55, direction.x);
    let tint = mix(vec3f(0.016, 0.05, 0.115), vec3f(0.115, 0.018, 0.105), eastness);
    let above = max(direction.y, 0.0);
    let below = max(-direction.y, 0.0);
    return NIGHT + tint / (1.0 + above * above * 42.0 + below * 5.0);
}

// The colour and opacity of the haze in front of a point. The haze is thickest over the streets.
fn haze(world: vec3f) -> vec4f {
    let beyond = max(length(world.xz) - 15.0, 0.0);
    let density = 0.024 * (0.55 + 6.0 / (6.0 + max(world.y, 0.0)));
    let thickness = beyond * density + max(-world.y, 0.0) * 0.05;
    let hidden = 1.0 - exp(-thickness * (0.45 + thickness * 0.6));
    return vec4f(air_glow(-towards_eye(world)), hidden);
}

// The depth-of-field blur at a point, in metres. Only the city is ever out of focus, and a closer
// camera blurs it more, which draws attention to the fight.
fn defocus(world: vec3f) -> f32 {
    const APERTURE = 0.055;
    const MAX_BLUR = 0.24;
    let focus = max(uniforms.focus_distance, 1.0);
    let behind = max(distance(world, eye()) - focus - 8.0, 0.0);
    return min(APERTURE * behind / focus, MAX_BLUR) * uniforms.perspective;
}
