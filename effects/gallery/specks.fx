// Specks that flow together through a `grid` and gather into one shape after another, seen through a lens.

param seconds_each = 7 in 2..60
param cohesion = 5 in 0..30
param aperture = 0.045 in 0..0.2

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
    let turn = along * tau + strand * 2
    let layer = floor(strand * 6) / 6
    let petal = (0.45 + 0.55 * abs(sin(along * tau * 2.5 + layer * 9))) * (0.6 + 2.4 * strand) + off * 0.015
    let flat = (cos(turn) * petal, petal * petal * (0.75 - 0.7 * strand) - 0.7, sin(turn) * petal)
    rotate(flat, 35deg, (1, 0, -0.3))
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
    // A few keep their distance, as dust around the shape.
    let stray = pow(rand(), 14)

    let off = rand(-1, 1)
    let haze = on_sphere(0.012 + stray * 2.2)

    born {
        position = middle + knot(strand, start, off) + haze
    }

    update {
        // The change sweeps across the shape, and loosens it as it goes.
        let phase = time / seconds_each + 0.25 - start * 0.22
        let which = mod(floor(phase), 3)
        let along = start + time * 0.008
        let home = if which == 0 {
            knot(strand, along, off)
        } else if which == 1 {
            blossom(strand, along, off)
        } else {
            orbits(strand, along, off)
        }
        let grip = smoothstep(0, 0.4, fract(phase)) * smoothstep(1, 0.88, fract(phase))
        accelerate((middle + home + haze - position) * (0.5 + 40 * grip * grip))
        turbulence(7 * (1.03 - grip), scale: 1.6, speed: 0.3)
        deposit(flow, velocity)
        accelerate((flow.mean(position) - velocity) * cohesion * (1 - grip))
        drag(0.7 + 8 * grip * grip)
    }

    draw points {
        let tint = curve(fract(start + strand * 0.25), 0: #2a6cff, 0.3: #20e0e0, 0.5: #8a48ff, 0.7: #ff3d7a, 0.85: #ffa040, 1: #2a6cff)
        let rush = saturate(length(velocity) * 0.25)
        color = mix(tint, #ffd9a8 * 1.5, rush * rush) * (0.25 + 4 * pow(rand(), 24))
        density_glow = 0.8
        // The lens is focused on the near side of the shape.
        let defocus = abs(dot(position - middle, camera.forward) + 0.9)
        blur = max(defocus - 0.5, 0) * aperture * 0.3 / pixel
    }
}
