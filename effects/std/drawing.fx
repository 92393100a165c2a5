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

// In `shade`: a ragged cloud, from 1 in the thick of it to 0 at the rim. Each `seed` gives a different cloud, and `wear` from 0 to 1 eats it away.
fn cloud(seed, wear = 0, at = uv) {
    let body = saturate(1 - dot(at, at))
    smoothstep(0, 1, body * (0.75 + fbm(at * 1.4 + seed * 97)) - wear * 0.7) * body
}

// In `shade`: a glint, 1 in the middle, with four rays whose thickness is `width` times the sprite's size.
fn glint(width = 0.05, at = uv) {
    let reach = saturate(1 - abs(at))
    let rays = reach * reach * exp(abs(at.yx) / (reach * -width - 0.002))
    max(rays.x, rays.y)
}

// The light of hot metal or flame: none at 0, dull red at 0.3, orange at 0.6 and a dazzling yellow at 1.
fn incandescent(heat) {
    let squared = max(heat, 0) * heat
    (1, 0.04 + 0.46 * squared, 0.14 * squared * squared) * (6 * squared)
}

// In a draw other than `light`: shows the particle `by` metres nearer the camera, so that a flash is not cut by the thing that was hit.
fn bring_forward(by) { position += normalize(camera.position - position) * by }

// For a `param`: a list of `count` points spread evenly over a glTF model, or all the points of a point cloud.
fn points(model, count = 16384) {}
