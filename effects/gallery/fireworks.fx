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

    died { emit(stars, tier(ultra: 170, medium: 90, low: 50)); emit(flash) }

    draw trail {
        history = 0.35
        size = 0.035 * along
        color = incandescent(0.8 * along)
    }
}

// The burst lights up the air around it.
emitter flash {
    born { life = 1; color = parent.color }

    draw sprite {
        size = 3 + 4 * ease_out(t)
        alpha = 0.2 * (1 - t) * (1 - t)
        shade { alpha *= pow(disc(), 3) }
    }
}

emitter stars {
    born {
        // A child starts where its parent is, and may read what the parent had.
        velocity = parent.velocity * 0.25 + on_sphere(pick(6.5, 6.5, 3.5) * rand(0.9, 1))
        color = parent.color
        life = rand(1, 1.4)
    }

    update {
        gravity(1.2)
        drag(2)
    }

    died { emit(crackle, tier(ultra: 4, medium: 2)) }

    draw trail {
        history = 0.7
        size = 0.035 * along
        color = mix(#ff9a40, color * 7 + 0.3, pow(along, 3)) * smoothstep(-0.1, 0.3, t)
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
