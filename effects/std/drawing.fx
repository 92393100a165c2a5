// Textures, models and shapes, for `draw`.

// A PNG's colour at `at`, which runs from (-1, -1) at the bottom left to (1, 1). With `tile` the image repeats.
fn sample(image, at, tile = false) {}

// A PNG's opacity at `at`.
fn sample_alpha(image, at, tile = false) {}

// Where `at` lies in one frame of a sheet of `cells`, a vec2 of columns and rows. Frames run from the top left, and wrap.
fn frame_uv(at, cells, frame) {
    let cell = floor(frame)
    let corner_cell = mod((cell, floor(cell / cells.x)), cells)
    ((at * (1, -1) + 1 + corner_cell * 2) / cells - 1) * (1, -1)
}

// In `shade`: multiplies `color` and `alpha` by a sheet of frames. A fractional `frame` blends two.
fn flipbook(image, cells, frame) {
    let now = frame_uv(uv, cells, frame)
    let next = frame_uv(uv, cells, frame + 1)
    let from_now = sample_alpha(image, now) * (1 - fract(frame))
    let from_next = sample_alpha(image, next) * fract(frame)
    color *= mix(sample(image, now), sample(image, next), from_next / (from_now + from_next))
    alpha *= from_now + from_next
}

// In `shade`: a sprite's own soft disc, 1 in the middle and 0 at the rim.
fn disc(at = uv) { smoothstep(1, 0, length(at)) }

// For a `param`: a list of `count` points spread evenly over a glTF model, or a point cloud's own.
fn points(model, count = 16384) {}
