// A salvo that fans out and homes in. The game moves `target`, which is in the instance's frame.
param target = (2, 1.2, 0)

emitter rockets {
    burst = 7
    every = 0.8
    // So few gain nothing from a kernel.
    run = cpu

    born {
        position = (-2.2, 0.3, 0)
        velocity = cone((0.25, 1, 0), 55deg) * rand(4, 10)
        inherit_velocity()
        life = 2.5
    }

    update {
        attract(to_world(target), strength: 32 * age)
        drag(1.5 + 2 * age)
        turbulence(10)
        emit(smoke, tier(ultra: 60, medium: 30, low: 12) * dt)
        if distance(position, to_world(target)) < 0.45 { die() }
    }

    died { emit(blast, tier(ultra: 40, low: 12)) }

    draw mesh {
        shape = cone
        lit = true
        rotation = aim(velocity)
        position += normalize(velocity) * 0.14
        scale = (0.9, 2.8, 0.9)
        color = #d8dce8
    }

    draw trail {
        history = 0.22
        size = 0.1 * along
        color = incandescent(along * along)
    }
}

emitter smoke {
    born { life = rand(0.6, 1); velocity = in_sphere(0.15) }

    draw sprite {
        blend = translucent
        size = (0.14 + 0.4 * t) * tier(ultra: 1, medium: 1.3, low: 1.8)
        color = mix(#c07850, #606878, saturate(t * 4))
        alpha = 0.4 * fade(t, 0.1, 0.9)
        let seed = rand()
        shade { alpha *= cloud(seed, t * 0.6) }
    }
}

emitter blast {
    born { life = rand(0.25, 0.6); velocity = on_sphere(rand(2, 7)) }
    update { drag(5); gravity(3) }

    let is_flame = chance(0.25)

    draw streak {
        visible = !is_flame
        size = 0.02
        color = incandescent(1 - 0.8 * t)
    }

    draw sprite {
        visible = is_flame
        size = 0.4 + 0.5 * t
        let seed = rand()
        shade { color = incandescent(0.5 * (1 - t) * cloud(seed, t)) * 0.7 }
    }
}
