// Immortal streaks that fall through a box and wrap around its faces.
param live = 1000 in 0..100_000_000

emitter drops {
    count = live

    born {
        position = (0, 6, 0) + in_box((10, 6, 10))
        velocity = (1, rand(-13, -9), 0)
    }

    update {
        wrap((-10, 0, -10), (10, 12, 10))
    }

    draw streak {
        size = 0.01
        stretch = 0.24 / length(velocity)
        color = (0.5, 0.6, 0.8)
        alpha = 0.4
        shade {}
    }
}
