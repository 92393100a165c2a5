// Smooth noise, with features about 1 apart.

// Gradient noise in -1..1, of a number, a vec2 or a vec3.
fn noise(p) {
    let cell = floor(p)
    let offset = p - cell
    let eased = offset * offset * offset * (offset * (offset * 6 - 15) + 10)
    let raw = if _width(p) == 3 {
        let near = _noise_layer(cell, offset, eased)
        let far = _noise_layer(cell + (0, 0, 1), offset - (0, 0, 1), eased)
        mix(near, far, eased.z) * 2.4
    } else if _width(p) == 2 {
        _noise_layer((cell, 0), (offset, 0), eased) * 2.6
    } else {
        _noise_row((cell, 0, 0), (offset, 0, 0), eased) * 4
    }
    clamp(raw, -1, 1)
}

fn _noise_layer(cell, offset, eased) {
    let low = _noise_row(cell, offset, eased.x)
    mix(low, _noise_row(cell + (0, 1, 0), offset - (0, 1, 0), eased.x), eased.y)
}

fn _noise_row(cell, offset, eased) {
    mix(_noise_corner(cell, offset), _noise_corner(cell + (1, 0, 0), offset - (1, 0, 0)), eased)
}

// One hash has 24 bits: eight for each component of the slope.
fn _noise_corner(cell, offset) {
    let bits = hash(cell.x, cell.y, cell.z)
    dot((bits, fract(bits * 256), fract(bits * 65536)) - 0.5, offset)
}

// `octaves` layers of noise, each twice as fine and `gain` times as strong as the last; in -1..1.
fn fbm(p, octaves = 3, gain = 0.5) {
    let sum = 0
    let total = 0
    let weight = 1
    for octave in 0..octaves {
        sum += noise(p) * weight
        total += weight
        weight *= gain
        p = p * 2 + 17.31
    }
    sum * (1 / total)
}

// A swirling flow that neither gathers nor thins particles, of a vec3 or a vec2. Its speed is about 1.
fn curl(p) {
    let a = gradient(noise(p), p)
    if _width(p) == 2 {
        (a.y, -a.x)
    } else {
        let b = gradient(noise(p + (31.4, 15.9, 26.5)), p)
        let c = gradient(noise(p - (27.1, 82.8, 18.3)), p)
        (c.y - b.z, a.z - c.x, b.x - a.y) * 0.6
    }
}
