// Immortal particles, stirred by a field that varies with position and time.
param live = 1000 in 0..100_000_000

emitter motes {
    count = live

    born {
        position = in_sphere(4)
    }

    update {
        accelerate(2 * sin(position.yzx * (1.3, 1.7, 1.1) + time) - 0.5 * position)
        drag(0.3)
    }

    draw sprite {
        size = 0.01
        color = (0.3, 0.8, 2)
        shade {}
    }
}
