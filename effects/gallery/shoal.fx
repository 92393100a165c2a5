// Fish that feel each other through a `grid`: they swim as their neighbours do, and avoid a crush.

let fish = tier(ultra: 2000, medium: 500, low: 250)
let middle = (0, 2, 0)

grid water {
    cells = (16, 10, 16)
    low = (-4, -0.5, -4)
    high = (4, 4.5, 4)
}

emitter school {
    count = fish
    space = local

    born {
        position = middle + on_ring(1.6) + in_sphere(0.8)
        velocity = cross((0, 1, 0), position - middle)
    }

    update {
        deposit(water, velocity)
        accelerate((water.mean(position) - velocity) * 2)
        accelerate(gradient(water.density(position)) * -60 / fish)
        accelerate((middle - position) * (1.2, 0.9, 1.2))
        vortex(middle, strength: 0.6)
        turbulence(1.6, scale: 2)
        velocity = normalize(velocity) * (1.5 + 0.4 * hash(nth))
    }

    draw streak {
        blend = opaque
        size = tier(ultra: 0.05, medium: 0.07)
        stretch = size * 1.5
        // A flank flashes as it turns to the light.
        let flash = pow(abs(dot(normalize(velocity), (0.9, 0.3, 0.3))), 8)
        shade {
            let outline = max(sqrt(1 - pow((uv.x - 0.2) / 0.8, 2)), (-0.5 - uv.x) * 1.8)
            visible = abs(uv.y) < outline
            color = mix(#0f4a78, #b8f0ff, flash + 0.08) * rand(0.3, 1.4) * (0.9 - 0.7 * abs(uv.y))
        }
    }
}
