// Rain on standing water.

// #import stage/pattern
// #import stage/uniforms

// Drops a second in each cell. A whole number of drops fits in the period of `uniforms.time`.
const DROP_RATE = 0.875;

// The slope of the rings that spread from drops, one to each cell of a grid.
fn ripples(ground: vec2f, cell_size: f32, footprint: f32) -> vec2f {
    let p = ground / cell_size;
    let cell = vec2i(floor(p));
    let clock = uniforms.time * DROP_RATE + hash(cell).x;
    let age = fract(clock);
    let fall = hash(cell + (i32(clock) & 31) * vec2i(37, 101));
    let offset = fract(p) - 0.3 - 0.4 * fall.xy;
    let from_drop = length(offset) + 1e-4;
    // Two crests and the trough between them, just behind the front.
    let wave = clamp((from_drop - age * 0.22) / 0.085, -1.0, 1.0);
    let envelope = 1.0 - wave * wave;
    let slope = wave * (1.0 - 4.0 * wave * wave) * envelope * envelope * 5.0;
    let visible = saturate(1.5 - footprint / cell_size * 12.0);
    return offset / from_drop * (slope * (1.0 - age) * visible * (0.4 + 0.6 * fall.z));
}

fn rain_slope(ground: vec2f, footprint: f32) -> vec2f {
    let turned = mat2x2f(0.8, 0.6, -0.6, 0.8) * ground;
    let second = ripples(turned + 40.0, 0.85, footprint) * mat2x2f(0.8, 0.6, -0.6, 0.8);
    return ripples(ground, 1.3, footprint) + second;
}
