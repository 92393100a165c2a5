// A spiral galaxy of `points`. Each star keeps to an ellipse, and the arms are where the ellipses crowd.

let stars = tier(ultra: 300_000, high: 150_000, medium: 30_000, low: 12_000)

// Nothing is simulated: a star's place follows from the time.
fn orbit(radius, start) {
    let turn = start + time * 0.35 / (0.4 + radius)
    let flat = rotate((cos(turn), 0, 0.76 * sin(turn)) * radius, radius * 2.8 + rand(-0.25, 0.25))
    rotate(flat, 25deg, (1, 0, 0.4)) + (0, 2, 0)
}

emitter disc_stars {
    count = stars
    space = local

    draw points {
        blend = add
        let radius = 3.2 * pow(rand(), 0.9)
        let bulge = 0.05 + 0.3 * exp(-2 * radius)
        position = orbit(radius, rand(0, tau)) + on_sphere(bulge * -log(rand(0.05, 1)))
        color = curve(radius, 0: #ffd8a0 * 3, 0.5: #ffa070, 1.3: #a080ff, 2.2: #4090ff, 3.2: #000010)
        // The same light in all, however many stars share it and however large they are on screen.
        alpha = 2.4 / (stars * pixel * pixel)
    }
}

emitter core {
    count = 1

    draw sprite {
        position.y += 2
        size = 6
        shade { color = #ffc890 * pow(disc(), 24) * 0.5 + #4838a0 * pow(disc(), 2) * 0.25 }
    }
}

emitter giants {
    count = 300
    space = local

    draw sprite {
        position = orbit(rand(0.8, 2.9), rand(0, tau))
        size = mix(0.04, 0.25, pow(rand(), 8))
        color = pick(#9fc8ff, #9fc8ff, #ff6aa0) * 3
        shade { alpha = glint(0.1) }
    }
}
