// Soap bubbles, painted by `shade`, that pop when they grow old or touch the floor.

emitter bubbles {
    rate = 11
    prewarm = 5

    born {
        position = in_disc(0.3) + (0, 0.6, 0)
        velocity = cone((0, 1, 0), 75deg) * rand(1, 2.2)
        size = mix(0.12, 0.75, pow(rand(), 2.5))
        life = rand(2.5, 5)
    }

    update {
        drag(0.6)
        gravity(-0.2)
        turbulence(0.6, scale: 1.5)
        if ground() < size / 2 { die() }
    }

    died { emit(spray, size * 40) }

    draw sprite {
        blend = translucent
        size *= ease_out_back(age / 1.2)
        let seed = rand(0, 100)
        shade {
            let r = length(uv)
            let inside = smoothstep(1, 1 - 3 * pixel / size, r)
            // The film's thickness gives its hue, and it reflects most where it is seen edge on.
            let film = hsv(r * r * 0.6 + 0.5 * noise(uv * 1.2 + (seed, age * 0.4)) + seed, 0.85)
            let window = disc((uv - (-0.42, 0.48)) * 5) + 0.3 * disc((uv - (0.45, -0.5)) * 6)
            glow = (film * (0.015 + 0.7 * pow(r, 7)) + window) * inside
            alpha = 0.01 * inside
        }
    }
}

emitter spray {
    born {
        position = on_sphere(parent.size / 2)
        velocity = parent.velocity + normalize(position) * rand(0.4, 1)
        life = rand(0.2, 0.4)
    }

    update { gravity(4) }

    draw streak {
        size = 0.014
        color = #cfe8ff
        alpha = 1 - t
    }
}
