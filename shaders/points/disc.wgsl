// The disc of pixels that a blurred point's light is spread over. It is defined in integers, so
// that `disc_area` counts exactly the pixels that are lit.

// #import operations

const STEPS_PER_PIXEL = 16u;

// A blur radius in sixteenths of a pixel, up to 16 pixels.
fn blur_steps(blur: f32) -> u32 {
    return u32(round(clamp(bitcast<f32>(finite(blur)), 0.0, 16.0) * f32(STEPS_PER_PIXEL)));
}

// The greatest squared distance of a pixel from the centre. A little more than the radius squared
// gives a rounder outline.
fn disc_limit(steps: u32) -> i32 {
    return i32(max((steps * (steps + 13u)) >> 8u, min(steps, 1u)));
}

// How many pixels a row extends to either side. Row 0 gives the disc's radius.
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

// The fraction of the light that is spread. Under one pixel of blur the rest stays in the centre,
// so that a point leaves focus smoothly.
fn spread_share(steps: u32) -> f32 {
    return saturate(f32(steps) / f32(STEPS_PER_PIXEL));
}
