// Fine drizzle that catches the neon it falls past.
param wind = (1.6, 0.5)

let reach = 16
let height = 18

// Fewer drops are each wider and brighter, so the rain weighs the same on any budget.
let weight = sqrt(8000 / budget.rain)

emitter drops {
    count = budget.rain

    born {
        velocity = (wind.x, -rand(9, 15), wind.y)
        life = height / -velocity.y
        // The first drops start part-way down. Each is then reborn at the top, somewhere new.
        age = if index == nth { rand(0, life) } else { 0 }
        position = in_box((reach, 0, reach)) + (0, height + velocity.y * age, 0)
    }

    update {
        velocity.xz = wind
        wrap((-reach, -height, -reach), (reach, 2 * height, reach))
    }

    died {
        if length(position.xz) < 9 { emit(splashes, tier(ultra: 1, high: 0)) }
    }

    draw streak {
        order = -3
        lit = true
        size = 0.013 * weight
        stretch = 38ms
        // A few drops catch the light squarely, which gives the rain its depth.
        let sparkle = 0.22 + 1.2 * pow(rand(), 4)
        color = #b4dcff * sparkle
        // A drop at the lens would be a bar across the picture.
        let clear_of_lens = smoothstep(1.5, 5, distance(position, camera.position))
        alpha = 0.6 * weight * clear_of_lens * smoothstep(0, 0.4, position.y) * fade(t, 0.1, 0)
    }
}

emitter splashes {
    // Without this there would be room for every drop to land at once.
    capacity = budget.rain * 0.1 + 16

    born {
        position.y = 0.015 - parent.position.y
        life = rand(0.25, 0.4)
        emit(droplets, 2)
    }

    draw ring {
        order = -3
        lit = true
        face = (0, 1, 0)
        size = rand(0.16, 0.34) * sqrt(t)
        thickness = 0.012
        color = #9fdcff
        alpha = 0.22 * weight * weight * (1 - t) * (1 - t)
    }
}

emitter droplets {
    capacity = budget.rain * 0.15 + 32

    born {
        velocity = cone((0, 1, 0), 55deg) * rand(0.8, 1.6)
        life = velocity.y * 0.18
    }

    update { gravity() }

    draw streak {
        order = -3
        lit = true
        size = 0.012
        stretch = 20ms
        color = #bfe9ff
        alpha = 0.5 * weight * weight * fade(t, 0.4, 0.6)
    }
}
