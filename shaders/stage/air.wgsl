// The night air, which glows with the city's light: teal to the west and magenta to the east.

// #070010
const NIGHT = vec3f(0.0021, 0.0, 0.0052);

// The colour of endless air in a direction.
fn air_glow(direction: vec3f) -> vec3f {
    let eastness = smoothstep(-0.6, 0.55, direction.x);
    let tint = mix(vec3f(0.016, 0.05, 0.115), vec3f(0.115, 0.018, 0.105), eastness);
    let above = max(direction.y, 0.0);
    let below = max(-direction.y, 0.0);
    return NIGHT + tint / (1.0 + above * above * 42.0 + below * 5.0);
}

// The air in front of a point: its colour, and how much it hides. It is thickest over the streets.
fn haze(world: vec3f) -> vec4f {
    let beyond = max(length(world.xz) - 15.0, 0.0);
    let density = 0.024 * (0.55 + 6.0 / (6.0 + max(world.y, 0.0)));
    let thickness = beyond * density + max(-world.y, 0.0) * 0.05;
    let hidden = 1.0 - exp(-thickness * (0.45 + thickness * 0.6));
    return vec4f(air_glow(-towards_eye(world)), hidden);
}

// The metres over which the lens blurs a point. Only the city is ever out of focus, and the more
// so the closer the shot, which keeps the eye on the fight.
fn defocus(world: vec3f) -> f32 {
    const APERTURE = 0.055;
    const WIDEST = 0.24;
    let focus = max(frame.focus, 1.0);
    let behind = max(distance(world, eye()) - focus - 8.0, 0.0);
    return min(APERTURE * behind / focus, WIDEST) * frame.perspective;
}
