// A stream that holds `live` particles, each for about two seconds.
param live = 1000 in 0..100_000_000

emitter drops {
    rate = live / 2

    born {
        life = rand(1.5, 2.5)
        position = (0, 0.5, 0) + in_sphere(0.2)
        velocity = (0, 7, 0) + on_sphere(rand(0, 3))
    }

    update {
        gravity(9.81)
        drag(0.5)
    }

    draw sprite {
        size = 0.02
        color = mix((4, 1.6, 0.3), (1, 0, 0), t)
        alpha = 1 - t
        shade {}
    }
}
