// Specks that flow together through a `grid` and gather into one shape after another, seen through a lens.

param seconds_each = 7 in 2..60
param cohesion = 5 in 0..30
param aperture = 0.025 in 0..0.1

let middle = (0, 2, 0)

grid flow {
    cells = (64, 36, 28)
    low = (-6, -1.5, -4)
    high = (6, 5.5, 4)
}

// Each shape gives a speck its place from three numbers in 0..1: which `strand` it is on, how far
// `along` that it is, and how far it lies `off` it.

fn knot(strand, along, off) {
    let turn = along * tau
    let twist = strand * tau + turn * 5
    let tube = 0.2 + 0.24 * hash(strand) + off * 0.015
    let outward = 1.7 + 0.75 * cos(turn * 3) + tube * cos(twist)
    let flat = (cos(turn * 2) * outward, 0.95 * sin(turn * 3) + tube * sin(twist), sin(turn * 2) * outward)
    rotate(flat, 58deg, (1, 0, 0.25))
}

fn blossom(strand, along, off) {
    // Three whorls of six petals, each filled with nested loops.
    let petal = floor(strand * 18 + 0.01)
    let whorl = floor(petal / 6)
    let loop = sqrt(ceil(abs(off) * 20) / 20)
    let out = (0.5 - 0.5 * cos(along * tau)) * (3.1 - 0.75 * whorl) * loop + 0.12
    let side = sin(along * tau) * sin(along * pi) * (0.85 - 0.2 * whorl) * loop * loop
    let lift = out * out * (0.07 + 0.17 * whorl * whorl + 0.1 * whorl) + side * side * 0.5
    rotate(rotate((out, lift - 0.4, side), petal * tau / 6 + whorl * 0.52), 48deg, (1, 0, -0.3))
}

fn orbits(strand, along, off) {
    let hoop = (cos(along * tau), 0, sin(along * tau)) * (1.35 + off * 0.015)
    // The fibres of a torus: every circle links every other.
    rotate(rotate(rotate(hoop * 1.3 + (0.95, 0, 0), 33deg, (1, 0, 0)), strand * tau), 40deg, (1, 0, 0.5))
}

emitter specks {
    count = budget.specks
    space = local

    let strand = floor(rand() * 72) / 72
    let start = rand()
    let off = rand(-1, 1)
    // A few keep their distance, as dust around the shape.
    let stray = pow(rand(), 30)

    let haze = on_sphere(0.008 + stray * 0.5 + pow(stray, 12) * 4)

    born {
        position = middle + knot(strand, start, off) + haze
    }

    update {
        // The change sweeps across the shape, and loosens it as it goes.
        let phase = time / seconds_each + 0.55 - start * 0.22
        let which = mod(floor(phase), 3)
        let along = fract(start + time * 0.008)
        let home = if which == 0 {
            knot(strand, along, off)
        } else if which == 1 {
            blossom(strand, along, off)
        } else {
            orbits(strand, along, off)
        }
        let grip = smoothstep(0, 0.4, fract(phase)) * smoothstep(1, 0.88, fract(phase))
        accelerate((middle + home + haze - position) * (0.8 + 40 * grip * grip))
        turbulence(6 * (1.03 - grip), scale: 1.6, speed: 0.3)
        deposit(flow, velocity)
        accelerate((flow.mean(position) - velocity) * cohesion * (1 - grip))
        drag(0.7 + 8 * grip * grip)
    }

    draw points {
        let hue = fract(start + strand * 0.25)
        let tint = curve(hue, 0: #2a6cff, 0.3: #20e0e0, 0.5: #8a48ff, 0.7: #ff3d7a, 0.85: #ffa040, 1: #2a6cff)
        let rush = smoothstep(1.5, 7, length(velocity))
        // The farthest dust is bright, so that it shows as discs when it is out of focus.
        let glint = 3 * pow(rand(), 40) + 50 * pow(stray, 12) * pow(rand(), 6)
        // The more of them share a pixel, the dimmer each is.
        let share = clamp(5.2 / (sqrt(budget.specks) * pixel), 0.3, 3)
        color = mix(tint, #ffc070 * 2, rush * 0.45) * (0.45 * share + glint)
        density_glow = 0.8
        // The lens is focused on the near side of the shape.
        let defocus = abs(dot(position - middle, camera.forward) + 0.8)
        blur = max(defocus - 0.6, 0) * aperture / pixel
    }
}
