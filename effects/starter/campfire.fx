// A steady stream. Change any number and save: a running editor shows it at once.

// The game may set a `param` for each instance, live.
param width = 0.4 in 0.1..2

emitter flames {
    rate = tier(ultra: 400, medium: 250, low: 100) // Particles a second; lesser machines get fewer.
    prewarm = 1 // It is already burning when it appears.

    // Runs once for each particle.
    born {
        position = in_disc(width) + (0, 0.1, 0)
        velocity = (0, rand(0.4, 1.2), 0) - position * (1.5, 0, 1.5)
        life = rand(0.45, 1)
    }

    // Runs every step.
    update {
        accelerate((0, 2.6, 0))
        turbulence(3, scale: 0.45, speed: -3)
    }

    // `t` runs from 0 at birth to 1 at death. Colours above 1 glow.
    draw streak {
        size = width * curve(t, 0: 0.5, 0.2: 0.7, 1: 0.06)
        stretch = 120ms
        color = curve(t, 0: #ff9838, 0.5: #ff6a14 * 1.6, 1: #ff3000 * 2)
        alpha = fade(t, 0.3, 0.3) * tier(ultra: 0.22, low: 0.8)
    }
}

emitter embers {
    rate = 22
    prewarm = 3

    born {
        position = in_disc(width) + (0, 0.3, 0)
        velocity = cone((0, 1, 0), 25deg) * rand(1, 3)
        life = rand(1.2, 2.6)
    }

    update {
        accelerate((0, 1, 0))
        turbulence(5, scale: 0.8)
        drag(1)
    }

    draw streak {
        size = 0.018
        stretch = 40ms
        color = #ff8a30 * 7
        alpha = 1 - t
    }
}

// A light is handed to the game, so that the fire lights what is near it.
emitter glow {
    count = 1

    born { position = (0, 0.6, 0) }

    draw light {
        size = width * 20
        color = #ff7020 * (1.6 + 0.5 * noise(time * 9))
    }
}
