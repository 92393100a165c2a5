// Walls of windows. Positions and footprints are in storeys, measured down from the roof.

// #import stage/pattern

const TUNGSTEN = vec3f(1.0, 0.5, 0.19);
const FLUORESCENT = vec3f(0.36, 0.72, 1.0);

struct Facade {
    // How much of the light that falls on the wall comes back.
    shade: f32,
    glow: vec3f,
}

fn facade(position: vec2f, footprint: vec2f, seed: i32, offices: bool) -> Facade {
    let cell = vec2i(floor(position));
    let within = fract(position) - 0.5;
    let room = hash(cell + seed * vec2i(57, 131));
    // Neighbouring windows tend to be lit together: along a floor in offices, and in stacks in
    // flats.
    let neighbours = select(vec2u(1u, 2u), vec2u(3u, 0u), offices);
    let group = hash((cell >> neighbours) - seed * vec2i(91, 17));

    let pane = select(vec2f(0.29, 0.22), vec2f(0.43, 0.2), offices);
    let glass = band(within.x, pane.x, footprint.x) * band(within.y, pane.y, footprint.y);
    let bars = 1.0 - 0.85 * band(within.x - (room.w - 0.5) * 0.3, 0.022, footprint.x);
    let blind = 1.0 - 0.7 * saturate((room.w - 0.75 - within.y * 1.6) / (footprint.y * 1.6 + 0.02));
    let lit_chance = select(0.2 + 0.45 * group.x, select(0.04, 0.85, group.x > 0.68), offices);
    let level = select(0.0, 0.05 + 0.45 * room.y * room.y * room.y + 0.08 * group.y, room.x < lit_chance);
    var tint = select(TUNGSTEN, FLUORESCENT, select(room.z, group.z * 0.6 + 0.55, offices) > 0.68);
    tint = select(tint, vec3f(1.0, 0.16, 0.42), room.z < 0.07 && !offices);
    let lit = tint * (level * glass * bars * blind * (1.0 - within.y * 1.2));

    // Rooms much smaller than a pixel would sparkle, so they give way to their average.
    let blur = saturate(max(footprint.x, footprint.y) * 1.6 - 0.7);
    let ledge = band(within.y - 0.4, 0.05, footprint.y);
    let ledge_shadow = band(within.y + 0.46, 0.08, footprint.y);
    let aside = within - vec2f(0.12, 0.33);
    let cooler = band(aside.x, 0.14, footprint.x) * band(aside.y, 0.09, footprint.y);
    let relief = 0.8 * ledge - 0.55 * ledge_shadow
        + select(0.0, 1.3 * cooler, room.y > 0.55 && !offices);
    let shade = mix(1.0 - 0.8 * glass * bars + relief, 0.8, blur);
    return Facade(shade, mix(lit, vec3f(0.018, 0.015, 0.014), blur) * step(1.0, position.y));
}
