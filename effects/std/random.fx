// Random values and positions. All are uniformly distributed.

// A number from `low` up to, but short of, `high`. Each component of a vector gets its own random number.
fn rand(low = 0, high = 1) {}

// One of the arguments, chosen at random.
fn pick(choices) {}

// A number from 0 up to 1 that is always the same for the same arguments.
fn hash(a, b = 0, c = 0) {}

// True for this `share` of the calls.
fn chance(share) { rand() < share }

// A point in the box that reaches `half` either way from the origin.
fn in_box(half) {
    if _width(half) == 2 { half * rand((-1, -1), (1, 1)) } else { half * rand((-1, -1, -1), (1, 1, 1)) }
}

// A point on the surface of a sphere.
fn on_sphere(r = 1) {
    let height = rand(-1, 1)
    let around = on_ring(sqrt(1 - height * height))
    (around.x, height, around.z) * r
}

// A point inside a sphere.
fn in_sphere(r = 1) { on_sphere(r) * exp2(log2(rand()) * (1 / 3)) }

// A point on a circle in XZ.
fn on_ring(r = 1) {
    let turn = rand(-pi, pi)
    (cos(turn), 0, sin(turn)) * r
}

// A point inside a circle in XZ.
fn in_disc(r = 1) { on_ring(r) * sqrt(rand()) }

// A unit vector within `half_angle` of `direction`. A zero direction points up.
fn cone(direction, half_angle) {
    let axis = if dot(direction, direction) > 0 { normalize(direction) } else { (0, 1, 0) }
    let height = rand(cos(min(half_angle, pi)), 1)
    let around = on_ring(sqrt(1 - height * height))
    // A reflection that takes one pole to the axis. Using the farther pole keeps the mirror's normal well defined.
    let pole = if axis.y < 0 { 1 } else { -1 }
    reflect((around.x, height * pole, around.z), normalize(axis - (0, pole, 0)))
}

// A point in the rectangle in XY that reaches the vec2 `half` either way.
fn in_box_xy(half) { (half * rand((-1, -1), (1, 1)), 0) }

// A point on a circle in XY.
fn on_ring_xy(r = 1) { (on_ring(r).xz, 0) }

// A point inside a circle in XY.
fn in_disc_xy(r = 1) { (in_disc(r).xz, 0) }

// A unit vector in XY within `half_angle` of `direction`.
fn cone_xy(direction, half_angle) {
    (rotate(normalize(direction.xy), rand(-half_angle, half_angle)), 0)
}
