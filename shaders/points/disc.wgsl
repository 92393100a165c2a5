// The pixels that a blurred point's light is shared among. All of it is in whole numbers, so that
// the pixels that are counted are exactly those that are lit.

// #import operations

const STEPS_PER_PIXEL = 16u;

// Blur reaches at most 16 pixels.
fn blur_steps(blur: f32) -> u32 {
    return u32(round(clamp(bitcast<f32>(finite(blur)), 0.0, 16.0) * f32(STEPS_PER_PIXEL)));
}

// The greatest squared distance of a pixel from the centre. A little more than the radius squared
// gives a rounder outline.
fn disc_limit(steps: u32) -> i32 {
    return i32(max((steps * (steps + 13u)) >> 8u, min(steps, 1u)));
}

// How far a row reaches to either side. Row 0 gives the disc's own reach.
fn half_row(limit: i32, row: i32) -> i32 {
    return i32(sqrt(f32(limit - row * row) + 0.5));
}

fn disc_area(steps: u32) -> u32 {
    let limit = disc_limit(steps);
    var quarter = 0;
    for (var row = 0; row * row < limit; row++) {
        quarter += half_row(limit, row);
    }
    return u32(quarter * 4 + 1);
}

// Under a pixel of blur, the rest of the light stays in the centre, so a point leaves focus smoothly.
fn spread_share(steps: u32) -> f32 {
    return saturate(f32(steps) / f32(STEPS_PER_PIXEL));
}
