// A pipe that lets off steam in gusts. Each puff plays a flipbook, and the puffs are sorted.
param pressure = 1 in 0..2

emitter pipe {
    count = 2

    // A stub, and the flange on top of it.
    draw mesh {
        shape = cylinder
        lit = true
        position.y += 0.15 + 0.16 * nth
        size = 0.3 + 0.12 * nth
        scale.y = 1 - 0.88 * nth
        color = #56606e
    }
}

emitter steam {
    rate = tier(ultra: 45, low: 25) * pressure
    prewarm = 2.5

    born {
        position.y = 0.36
        velocity = cone((0, 1, 0), 11deg) * (4 + 1.2 * sin(time * 3))
        life = rand(1.6, 2.5)
    }

    update {
        drag(2)
        accelerate((0.9 * t, 0.9, 0))
        turbulence(1.5 * t)
    }

    draw sprite {
        blend = over
        resolution = tier(ultra: 1, medium: 0.5)
        soft = 0.15
        lit = true
        size = 0.25 + rand(1.2, 1.9) * pow(t, 0.75)
        angle = rand(-0.7, 0.7) + age * rand(-0.4, 0.4)
        color = #c4d2e6 * rand(0.45, 0.7)
        alpha = 0.55 * fade(t, 0.02, 0.8)
        shade { flipbook("art/steam.png", (4, 4), t * 15) }
    }
}
