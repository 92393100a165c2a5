// A spring that spills down three steps and against a log. A `for` loop joins their boxes into one solid.

let half = (0.35, 0.25, 0.9)
let log_middle = (1.05, 0.12, 0)

fn tread(which) { (which * 0.7 - 1.3, 1.25 - which * 0.5, 0) }

fn stairs() {
    let solid = min(ground(), capsule(log_middle - (0, 0, 0.8), log_middle + (0, 0, 0.8), 0.14))
    for which in 0..3 { solid = min(solid, box(tread(which), half)) }
    solid
}

emitter stones {
    count = 3
    space = local

    draw mesh {
        lit = true
        // Each reaches down to the floor.
        position = tread(nth) * (1, 0.5, 1) + (0, half.y / 2, 0)
        size = 1
        scale = (half.x, position.y, half.z) * 2
        shade {
            // A mesh's `uv` is its own X and Y, so the bricks go on the sides that face Z.
            let bricks = sample("art/bricks.png", (uv + 1) * scale.xy / 0.7, tile: true)
            color = if abs(normal.z) > 0.5 { bricks * 0.5 } else { #30343c }
        }
    }

    draw mesh {
        shape = cylinder
        lit = true
        visible = nth == 0
        position = log_middle
        rotation = (90deg, 0, 0)
        size = 0.28
        scale.y = 6
        shade { color = #4a3424 * (1 + 0.6 * noise(uv * (14, 3))) }
    }
}

emitter water {
    rate = tier(ultra: 6000, medium: 240, low: 120)
    prewarm = 2.5
    space = local
    // The game's own kernels may pour in more.
    inlet = 256

    born {
        position = (-1.5, 1.52, rand(-0.45, 0.45))
        velocity = (0.45, rand(3, 4), position.z * 0.3) + in_sphere(0.2)
        life = rand(2, 2.8)
        size = 0.02
    }

    update {
        gravity()
        accelerate((0.7, 0, 0))
        let impact = collide(stairs(), bounce: rand(0, 0.3), friction: 0.02)
        velocity += in_disc(impact * 0.12)
    }

    draw streak {
        size = tier(ultra: 0.014, medium: 0.04, low: 0.055)
        stretch = tier(ultra: 40ms, medium: 120ms)
        color = mix(#2070c0, #c0ecff, rand() * rand())
        alpha = 0.45 * fade(t, 0.08, 0.3)
    }
}
