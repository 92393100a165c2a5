// For something that the game moves: `per_meter` lays an even tail at any speed. The scene `orbit` shows it.
param tint = #ff7a20

emitter head {
    count = 1
    linger = 0.3
    space = local

    draw sprite {
        size = 1 - since_stop / 0.3
        angle = time
        color = tint * 3 + 1
        shade { alpha = glint(0.06) + pow(disc(), 12) }
    }

    draw light {
        size = 6
        color = tint * 3 * (1 - since_stop / 0.3)
    }
}

emitter tail {
    per_meter = 14
    born { life = 1 }

    draw ribbon {
        size = 0.3 * (1 - t)
        color = mix(tint * 3, #6020ff, sqrt(t))
        alpha = (1 - t) * (1 - t)
    }
}

emitter dust {
    // The `rate` keeps it alive when it stands still.
    rate = 60
    per_meter = tier(ultra: 90, medium: 30, low: 14)

    born {
        position = in_sphere(0.08)
        velocity = instance.velocity * 0.15 + in_sphere(1.3)
        life = rand(0.4, 1.4)
    }

    update {
        drag(2)
        turbulence(1.5, scale: 0.6)
    }

    draw streak {
        size = rand(0.01, 0.03)
        color = mix(tint * 4, #8040ff * 2, t)
        alpha = fade(t, 0.05, 0.7)
    }
}
