// A gate that opens, swirls, and shrinks away when the game stops it.
param tint = #33ff99

let middle = (0, 1.7, 0)
let radius = 1.35 * ease_out_back(time / 0.6) * (1 - ease_in(since_stop / 0.4))

emitter gate {
    count = 1
    linger = 0.4
    space = local
    born { position = middle }

    draw sprite {
        blend = over
        face = (0, 0, 1)
        size = radius * 2.2
        shade {
            let r = length(uv) * 1.1
            let swirl = fbm((rotate(uv, time * 0.8 - r * 4) * 2.2, r * 2 + time * 0.6))
            let inside = smoothstep(1.04, 0.97, r + swirl * 0.05)
            color = #020610
            alpha = inside
            glow = mix(#1040ff, tint, r * r) * inside * (pow(0.45 + 0.8 * swirl, 4) * r * 2 + pow(r, 24))
        }
    }

    draw ring {
        face = (0, 0, 1)
        size = radius * 2
        thickness = 0.02
        color = tint * 3
    }

    draw light {
        size = 8
        color = tint * radius
    }
}

emitter sparks {
    rate = tier(ultra: 700, medium: 250, low: 130)

    born {
        let outward = on_ring_xy()
        position = middle + outward * radius
        velocity = cross(outward, (0, 0, 1)) * rand(1.5, 5) + in_sphere(0.3)
        life = rand(0.25, 0.7)
    }

    update {
        drag(1)
        gravity(1.5)
        collide(ground(), bounce: 0.4)
    }

    draw streak {
        size = 0.012
        stretch = 60ms
        color = mix(tint * 3 + 1, #1060ff, t)
        alpha = 1 - t
    }
}
