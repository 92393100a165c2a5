// Forces, solids and bounds, for `update`.

// Pulls down at `g` metres a second each second. For another direction, use `accelerate`.
fn gravity(g = 9.81) { velocity.y -= g * dt }

// Slows the particle: after a second it has exp(-k) of its speed.
fn drag(k) { velocity *= exp(-k * dt) }

// Adds the acceleration `a`.
fn accelerate(a) { velocity += a * dt }

// Accelerates towards `center`, equally hard at any distance. A negative `strength` repels.
fn attract(center, strength = 1) { accelerate(normalize(center - position) * strength) }

// Accelerates anticlockwise around the line through `center` along `axis`.
fn vortex(center = (0, 0, 0), axis = (0, 1, 0), strength = 1) {
    accelerate(normalize(cross(axis, position - center)) * strength)
}

// Accelerates along swirls that are `scale` metres across and change at `speed`.
fn turbulence(strength = 1, scale = 1, speed = 0.5) {
    accelerate(curl(position * (1 / scale) + (0, time * speed, 0)) * strength)
}

// The distance from `position` up from a level floor.
fn ground(y = 0) { position.y - y }

// The distance from `position` to a sphere's surface; negative inside.
fn sphere(center, r) { length(position - center) - r }

// The distance from `position` to a box that reaches `half` either way; negative inside.
fn box(center, half) {
    let beyond = abs(position - center) - half
    length(max(beyond, 0)) + min(max(beyond.x, beyond.y, beyond.z), 0)
}

// The distance from `position` to a capsule around the line from `a` to `b`; negative inside.
fn capsule(a, b, r) {
    let line = b - a
    sphere(a + line * saturate(dot(position - a, line) * (1 / dot(line, line))), r)
}

// Keeps the particle half its `size` outside a solid. The particle keeps `bounce` of its speed into the surface, and loses `friction` of its speed along the surface on each step of contact. Gives the speed of impact, which is 0 without contact, and also below 0.2 m/s, where the particle comes to rest. Call it after the forces.
fn collide(solid, bounce = 0.5, friction = 0) {
    let outward = normalize(gradient(solid))
    let gap = solid - size * 0.5
    let leaving = dot(velocity, outward)
    // This step's forces have not yet acted over any distance. Counting them would keep a resting
    // particle hopping.
    let arriving = max(leaving, dot(_velocity_before, outward))
    let impact = if arriving < -0.2 { arriving } else { 0 }
    let touches = gap < leaving * -dt
    let kept = if touches { 1 - friction } else { 1 }
    let rebound = if touches { max(leaving, impact * -bounce) } else { leaving }
    velocity = (velocity - outward * leaving) * kept + outward * rebound
    position -= outward * if touches { gap } else { 0 }
    if touches { -impact } else { 0 }
}

// Brings a particle that has left the box from `low` to `high` back in through the opposite face.
fn wrap(low, high) {
    let turns = floor((position - low) * (1 / (high - low)))
    position -= turns * (high - low)
    if dot(turns, turns) > 0 { cut_trail() }
}

// Ends the particle's life with this step.
fn die() {}

// Starts the particle's trail afresh, after a jump.
fn cut_trail() {}

// Starts `n` particles in another emitter of the file. A fraction is an average: `emit(smoke, 0.25)` makes one particle for every four calls.
fn emit(other, n = 1) {}

// Sends the game a signal with this `name` and the particle's position.
fn signal(name) {}

// Adds `v` to the cell of a grid that the particle is in.
fn deposit(cells, v) {}

// Converts a point from the instance's frame to the world.
fn to_world(p) {}

// Converts a point from the world to the instance's frame.
fn to_local(p) {}

// In `born`: adds this `share` of the instance's own velocity, however the instance is turned.
fn inherit_velocity(share = 1) {
    velocity += to_local(instance.position + instance.velocity) * share
}
