// A lash of light: a `ribbon` through a standing row of particles, which sheds sparks from its tip.
param tint = #cc33ff

let links = tier(ultra: 160, low: 64)

// The point that is `share` of the way to the tip. Each part repeats the handle's swing a little later.
fn lash(share, moment) {
    let swing = moment * 4.5 - share * 9
    let reach = share * (1.3 - 0.3 * share)
    (4.4 * share - 2.2, 1.5, 0) + (0, sin(swing), 0.8 * cos(swing)) * reach * 1.2
}

emitter cord {
    count = links
    space = local

    update { position = lash(nth / (links - 1), time) }

    draw ribbon {
        size = mix(0.3, 0.1, along)
        let hue = mix(tint, #33ccff, along * along)
        shade {
            // A white core in a coloured halo.
            color = hue * 2.5 * pow(1 - abs(uv.y), 3) + 2 * smoothstep(0.14, 0, abs(uv.y))
            alpha = fade(along, 0.03, 0.02)
        }
    }

    // The sheet of light that it leaves in the air.
    draw trail {
        history = 0.22
        size = 12 / links
        color = mix(tint, #33ccff, pow(nth / links, 2))
        alpha = 0.35 * along * along * fade(nth / links, 0.1, 0.12)
    }
}

emitter sparks {
    rate = tier(ultra: 260, low: 80)

    born {
        let share = sqrt(sqrt(rand()))
        position = lash(share, time)
        velocity = (lash(share, time + dt) - position) / dt * 0.3 + in_sphere(0.7)
        life = rand(0.3, 0.9)
    }

    update {
        gravity(2)
        drag(2)
    }

    draw streak {
        size = 0.016
        color = mix(#33ccff * 5, tint * 2, t)
        alpha = 1 - t
    }
}
