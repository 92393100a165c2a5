// A one-shot, which the game fires with the event "pop".

param power = 1 in 0.2..3
param tint = #33ccff

emitter sparks {
    burst = 70 * power * tier(ultra: 2, low: 1)

    born {
        velocity = on_sphere() * rand(1.5, 7) * sqrt(power)
        life = rand(0.6, 1.4)
        size = 0.025
    }

    // Forces first, then what the particle can hit.
    update {
        gravity(6)
        drag(1.8)
        collide(ground(), bounce: 0.45)
    }

    draw streak {
        stretch = 50ms
        color = curve(t, 0: #ffffff * 8, 0.2: tint * 6, 1: tint)
        alpha = 1 - t * t
    }
}

// One particle, drawn three ways.
emitter flash {
    burst = 1

    born { life = 0.4 }

    draw sprite {
        size = 1.4 * sqrt(power)
        color = mix(tint, #ffffff, 0.1) * 3
        alpha = 1 - ease_out(t * 1.5)
    }

    draw ring {
        size = 2.6 * sqrt(power) * ease_out(t)
        thickness = 0.08 * (1 - t)
        color = tint * 3
        alpha = 1 - t
    }

    draw light {
        size = 9
        color = tint * 6 * (1 - t)
    }
}
