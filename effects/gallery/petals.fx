// Cherry petals that flutter down: a texture on sprites that `face` their own way.
param wind = (0.7, 0, 0.1)

emitter petals {
    count = tier(ultra: 500, low: 250)

    let phase = rand(0, tau)
    let pace = rand(2, 4)

    born {
        life = 8
        // The first petals start part-way through their fall.
        age = if index == nth { rand(0, life) } else { 0 }
        position = in_box((3, 0, 2.5)) + (0, max(4.6 - 0.7 * age, 0.02), 0) + wind * (min(age, 6.5) - 3.5)
    }

    update {
        let sway = (sin(age * pace + phase), 0, cos(age * pace * 0.7 + phase)) * 0.45
        velocity = (wind + sway - (0, 0.7, 0)) * smoothstep(0.01, 0.1, position.y)
    }

    draw sprite {
        blend = over
        lit = true
        size = rand(0.1, 0.17)
        let aloft = smoothstep(0.02, 0.3, position.y)
        face = mix((0, 1, 0), rotate(on_sphere(), age * pace, on_sphere()), aloft)
        angle = phase + position.y * 2
        alpha = fade(t, 0.06, 0.1)
        shade {
            color = sample("art/petal.png", uv)
            alpha *= sample_alpha("art/petal.png", uv)
            // Light comes through a petal, so its dark side is never black.
            glow = color * color * 0.1 * alpha
        }
    }
}
