// Chips that fall, slow and bounce.
param live = 1500 in 0..100_000_000

emitter chips {
    burst = live

    born {
        life = 1000
        position.y = 1.2
        velocity = cone((0, 1, 0), 70deg) * rand(3, 9)
    }

    update {
        gravity(7)
        drag(1.5)
        collide(ground(), bounce: 0.35)
    }

    draw sprite {
        alpha = 1 - t
    }
}
