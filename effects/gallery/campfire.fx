// Flames, embers, and smoke that the fire's own `light` shines on.
param wind = (0.25, 0, 0)

emitter logs {
    count = 7

    draw mesh {
        shape = cylinder
        lit = true
        let outward = rotate((1, 0, 0), nth * tau / 7 + rand(0, 0.4))
        position += outward * 0.36 + (0, 0.2, 0)
        rotation = cross(outward, (0, 1, 0)) * rand(58deg, 72deg)
        size = rand(0.12, 0.16)
        scale = (1, 5.5, 1)
        shade {
            // Charred and glowing at the end that lies in the fire.
            let bark = noise(uv * (5, 7))
            color = #4a3020 * (1 + 0.5 * bark) * smoothstep(0.8, -0.6, uv.y)
            glow = incandescent(smoothstep(-0.5, 0.7, uv.y) * (0.25 + 0.2 * bark))
        }
    }
}

emitter firelight {
    count = 1
    born { position.y = 0.9 }

    draw light {
        size = 4.6
        color = #ff8a3a * (5 + 1.5 * noise(time * 7))
    }
}

emitter flames {
    rate = tier(ultra: 60, low: 40)
    prewarm = 1

    born {
        position = in_disc(0.38) + (0, 0.3, 0)
        velocity = (0, rand(0.4, 1), 0) - position * (0.9, 0, 0.9)
        life = rand(0.6, 1)
    }

    update { accelerate((0, 1.8, 0) + wind) }

    draw sprite {
        soft = 0.1
        size = curve(t, 0: 0.55, 0.3: 0.9, 1: 0.5)
        let heat = fade(t, 0.15, 0.9)
        let seed = rand(0, 100)
        shade {
            // Noise that climbs through the sprite bends it into a tongue.
            let lick = fbm(uv * (1.6, 1) + (seed, age * -2.5), 2)
            let tongue = disc((uv.x * (1.7 + 0.7 * uv.y) + lick * 0.7, uv.y)) * smoothstep(1, 0.6, abs(uv.x))
            color = incandescent(0.62 * sqrt(heat) * smoothstep(0.05, 0.7, tongue * (0.8 + lick)))
            alpha = 0.26
        }
    }
}

emitter smoke {
    rate = 6
    prewarm = 4

    born {
        position = in_disc(0.25) + (0, 1.1, 0)
        velocity.y = rand(0.7, 1)
        life = rand(3, 4)
    }

    update {
        accelerate(wind * 0.6)
        turbulence(0.5)
    }

    draw sprite {
        blend = over
        order = -1
        resolution = 0.5
        lit = true
        size = 0.7 + 1.6 * t
        angle = rand(0, tau) + age * rand(-0.4, 0.4)
        color = #464c58 * rand(0.5, 1.2)
        alpha = 0.7 * fade(t, 0.2, 0.7)
        let seed = rand()
        shade { alpha *= cloud(seed, 0.25 + t * 0.5) }
    }
}

emitter embers {
    rate = tier(ultra: 30, low: 12)
    prewarm = 2

    born {
        position = in_disc(0.3) + (0, 0.4, 0)
        velocity = cone((0, 1, 0), 25deg) * rand(1, 2.5)
        life = rand(1, 2.2)
    }

    update {
        accelerate((0, 1, 0) + wind)
        turbulence(4, scale: 0.6)
        drag(1)
    }

    draw streak {
        size = 0.014
        color = incandescent(1 - 0.8 * t)
    }
}
