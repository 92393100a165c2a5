// Bolts that wander over the inside of a glass ball. Their shape comes from another file, through `use`.
use "shared/jagged.fx"

let core = (0, 1.7, 0)
let radius = 1.15
let bolts = tier(ultra: 14, low: 9)

// Where a bolt meets the glass.
fn foot(which) {
    let even = rotate((1, 0, 0), which * 137.5deg) + (0, 2.2 * (which + 0.5) / bolts - 0.9, 0)
    core + normalize(even + curl((which * 7, time * 0.25, 0)) * 0.4) * radius
}

emitter globe {
    burst = 1
    space = local
    born { position = core; life = forever }

    draw mesh {
        shape = sphere
        size = 0.3
        shade { color = #ff40b0 * (0.4 + 3 * pow(1 - abs(dot(normal, camera.forward)), 2)) }
    }

    draw mesh {
        shape = cone
        lit = true
        position.y /= 2
        size = 0.7
        scale.y = core.y / size
        color = #404050
    }

    draw sprite {
        size = radius * 2.06
        shade {
            let r = length(uv)
            color = mix(#300c70 * 0.5, #8070ff, pow(r, 14)) + #ff40b0 * pow(disc(), 10)
            alpha = 0.6 * smoothstep(1, 0.985, r)
        }
    }

    draw light {
        size = 6
        color = #b060ff * 3
    }
}

emitter arcs {
    count = bolts * 32
    space = local

    draw ribbon {
        strand = floor(nth / 32)
        let share = mod(nth, 32) / 31
        position = bolt(core, foot(strand), share, strand * 9 + time * 5)
        size = 0.05 + 0.16 * pow(share, 20)
        color = curve(share, 0: #ff50c0, 0.3: #6050ff, 0.85: #7090ff, 1: #ff4090) * 5
        shade { alpha = pow(1 - abs(uv.y), 4) * smoothstep(1, 0.96, share) }
    }
}

emitter ions {
    count = tier(ultra: 60, low: 30)
    space = local
    born { position = core + in_sphere(radius) }

    update {
        velocity = normalize(position - core) * 0.6 + curl(position * 2) * 0.3
        if distance(position, core) > radius {
            position = core + on_sphere(0.15)
            cut_trail() // Or the trail would be drawn along the jump.
        }
    }

    draw trail {
        size = 0.012
        color = #ff70d0
        alpha = along * smoothstep(radius, radius * 0.8, distance(position, core))
    }
}
