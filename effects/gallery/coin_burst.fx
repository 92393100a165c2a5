// A reward for a 2D game. Everything stays in XY, for an orthographic camera.
param coins = 24 in 1..80

emitter pop {
    burst = 1
    priority = 1

    born {
        position.y = 1.2
        life = 0.6
    }

    draw ring {
        size = 2.3 * ease_out(t)
        thickness = 0.3 * (1 - ease_out(t))
        color = #ffd75e * 2
        alpha = (1 - t) * (1 - t)
    }

    // A sunburst behind the coins.
    draw sprite {
        order = -1
        size = 5 * ease_out(t * 2)
        color = #ffa030
        shade {
            let rays = smoothstep(-0.3, 0.6, sin(atan2(uv.y, uv.x) * 12 + age * 6))
            alpha = (1 - t) * pow(disc(), 2) * mix(1, rays, smoothstep(0, 0.25, length(uv)))
        }
    }
}

emitter money {
    burst = coins

    born {
        position.y = 1.2
        velocity = cone_xy((0, 1, 0), 50deg) * rand(4, 9)
        size = rand(0.32, 0.42)
        life = rand(1.8, 2.4)
    }

    update {
        gravity(15)
        collide(ground(), bounce: 0.5, friction: 0.2)
    }

    draw sprite {
        blend = over
        size *= ease_out_back(age / 0.2) * fade(t, 0, 0.1)
        angle = rand(-0.4, 0.4)
        let frame = floor(rand(0, 8) + age * rand(14, 22))
        shade { flipbook("art/coin.png", (4, 2), frame) }
    }
}

emitter twinkles {
    // A short stream that starts once the coins are up.
    rate = 60
    delay = 0.1
    duration = 0.6

    born {
        position = in_disc_xy(1.8) + (0, 2.2, 0)
        life = 0.35
    }

    draw sprite {
        size = rand(0.3, 0.7) * fade(t, 0.3, 0.7)
        color = #fff1c0 * 4
        shade { alpha = glint(0.1) }
    }
}
