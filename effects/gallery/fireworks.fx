// A shell climbs and bursts into stars, and each star ends in a crackle: `emit`, two deep.

emitter shells {
    burst = 1
    every = 0.6

    born {
        velocity = cone((0, 1, 0), 28deg) * rand(6.5, 8)
        life = rand(0.75, 0.95)
        color = hsv(0.5 + 0.58 * fract(index * 0.618), 0.96)
    }

    update { gravity(5) }

    died { emit(stars, tier(ultra: 110, medium: 70, low: 36)) }

    draw trail {
        history = 0.35
        size = 0.035 * along
        color = incandescent(0.8 * along)
    }
}

emitter stars {
    born {
        // A child starts where its parent is, and may read what the parent had.
        velocity = parent.velocity * 0.25 + on_sphere(rand(4.2, 5))
        color = parent.color
        life = rand(1, 1.4)
    }

    update {
        gravity(1.2)
        drag(2)
    }

    died { emit(crackle, 4) }

    draw trail {
        history = 0.45
        size = 0.03 * along
        color = mix(#ff8a30 * 0.5, color * 6, along * along) * smoothstep(-0.1, 0.3, t)
        alpha = along * fade(t, 0, 0.35)
    }
}

emitter crackle {
    born {
        velocity = on_sphere(rand(0.3, 1))
        life = rand(0.15, 0.45)
    }

    draw sprite {
        size = 0.16
        color = #ffe2b0 * 6
        // Dark for most of its life, and then one wink.
        alpha = fade(t * 2 - 1, 0.2, 0.6)
        shade { alpha *= glint(0.12) }
    }
}
