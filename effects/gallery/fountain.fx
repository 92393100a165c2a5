// The plainest effect: a stream that rises, falls and bounces.
param height = 3 in 0.5..6
param tint = #66ccff

emitter water {
    rate = tier(ultra: 3000, medium: 280, low: 140)

    born {
        life = 2.1
        velocity = cone((0, 1, 0), 12deg) * sqrt(2 * 9.81 * height) * rand(0.9, 1)
    }

    update {
        gravity()
        collide(ground(), bounce: rand(0.15, 0.35))
    }

    draw streak {
        // Fewer drops are each larger.
        size = tier(ultra: 0.015, medium: 0.035, low: 0.045)
        stretch = tier(ultra: 35ms, medium: 80ms, low: 110ms)
        color = tint * rand(0.2, 1.4)
        alpha = fade(t, 0.08, 0.3)
    }
}
