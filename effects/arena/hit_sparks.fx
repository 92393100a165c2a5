// A landed punch. The fight freezes on its first frame, so everything is born already in flight.
param power = 10 in 0..45
param tint = #ffb347
param direction = (1, 0, 0)

// A jab weighs about 0.35, and the heaviest blow 1.
let weight = sqrt(power / 45)
let plenty = tier(ultra: 3, high: 2.4, medium: 1.5, low: 1)
let hot = mix(tint, #ffffff, 0.45)
let deep = tint * tint

emitter flash {
    burst = 1
    priority = 3

    born { life = 0.12 }

    draw sprite {
        order = 2
        bring_forward(0.7)
        // It grows a little for a far camera, so that a jab never shrinks to a dot.
        let far = clamp(distance(position, camera.position) / 8, 1, 1.8)
        size = mix(0.7, 2.8, weight) * (1 + 0.3 * t) * far
        angle = rand(0.15, 0.6)
        alpha = (1 - t) * (1 - t)
        shade {
            let star = max(glint(0.028), 0.7 * glint(0.045, rotate(uv, 45deg) * 2))
            let core = exp(dot(uv, uv) * -400)
            color = deep * (star * 2.4 + pow(disc(), 3) * 0.1) + hot * (pow(star, 3) * 2 + core * 2)
        }
    }

    // A shadow behind the flash, which makes it read against a bright sign.
    draw sprite {
        blend = over
        order = -2
        soft = 1
        bring_forward(-0.4)
        size = mix(1, 6, weight)
        color = #05000c
        alpha = 0.85 * weight * (1 - t)
    }

    draw light {
        position.y += 0.5
        size = mix(4, 10, weight)
        color = tint * mix(1, 1.6, weight) * (1 - t)
    }
}

// The air that the blow pushes ahead of it, and the wave that it sends over the wet floor.
emitter shock {
    burst = 1
    priority = 3

    born {
        life = mix(0.3, 0.5, weight)
        velocity = normalize(direction)
    }

    draw sprite {
        soft = 0.15
        let grown = ease_out(t * 2)
        // Turned part-way to the camera, so that it is never seen edge on.
        let to_camera = normalize(camera.position - position)
        face = velocity * (if dot(velocity, to_camera) < 0 { -1 } else { 1 }) + to_camera * 0.7
        size = mix(0.5, 1.5, weight) * (1 + 0.9 * grown)
        color = tint * 2
        alpha = (1 - grown) * weight
        let seed = rand(0, 100)
        shade {
            let r = length(uv)
            let torn = smoothstep(-0.5, 0.6, noise(normalize(uv) * 2 + seed))
            alpha *= pow(r, 14) * smoothstep(1, 0.93, r) * torn * 2
        }
    }

    draw sprite {
        position = (instance.position.x, 0.02, instance.position.z)
        face = (0, 1, 0)
        size = 2 * mix(1.3, 3.1, power / 45) * mix(0.2, 1, ease_out(t))
        color = mix(tint, deep, 0.6) * 1.4
        alpha = (1 - t) * (1 - t) * weight
        let seed = rand(0, 100)
        shade {
            let r = length(uv)
            let spray = 0.6 + 0.5 * noise(normalize(uv) * 9 + seed)
            alpha *= (pow(r, 35) * 5 + pow(r, 7) * 0.3) * spray * pow(smoothstep(1, 0.94, r), 2)
        }
    }
}

// Long needles that give the hit its shape and its direction.
emitter needles {
    burst = 5 + 9 * weight
    priority = 2

    born {
        life = rand(0.1, 0.18)
        let spread = if nth < 3 { 100deg } else { 34deg }
        velocity = cone(direction, spread) * rand(7, 22) * weight
        position = velocity * 0.1 + normalize(velocity) * rand(0.2, 0.6) * weight
    }

    update { drag(9) }

    draw streak {
        bring_forward(0.3)
        size = mix(0.03, 0.075, weight) * rand(0.5, 1.1) * (1 - t)
        stretch = 0.1
        color = mix(tint, deep, 0.5 + 0.5 * t) * 3.5
        shade {
            let width = (1 - uv.x * uv.x) * (0.6 - 0.4 * uv.x)
            alpha *= smoothstep(0.6 + 0.55 * width, 0, abs(uv.y)) * width * 0.9
        }
    }
}

emitter sparks {
    burst = (6 + power) * plenty
    priority = 1

    born {
        life = rand(0.3, 0.55)
        let spread = if chance(0.75) { 36deg } else { 110deg }
        velocity = cone(normalize(direction) + (0, 0.2, 0), spread) * rand(3, mix(6, 12, weight))
        position = velocity * rand(0.07, 0.16)
    }

    update {
        gravity(7)
        drag(2.5)
        collide(ground(), bounce: 0.35)
    }

    draw streak {
        size = mix(0.018, 0.05, rand() * rand()) * tier(ultra: 1, medium: 1.2, low: 1.4)
        stretch = 50ms
        // Dim while they are still bunched, or a heavy hit would burn out to white.
        let bunched = mix(tint, deep, 0.6) * mix(4, 0.5, weight)
        color = curve(t, 0: bunched, 0.15: tint * 6, 1: deep * 5) * rand(0.3, 1)
        alpha = fade(t, 0, 0.6)
        shade { alpha *= disc() * (0.7 + 0.6 * uv.x) }
    }
}

emitter chips {
    burst = (1 + power * 0.15) * plenty

    born {
        life = rand(0.9, 1.5)
        size = rand(0.025, 0.045)
        velocity = cone(normalize(direction) + (0, 0.6, 0), 55deg) * rand(2, 5)
    }

    update {
        gravity(13)
        collide(ground(), bounce: 0.45, friction: 0.25)
    }

    draw streak {
        stretch = 16ms
        color = mix(tint * 4, deep, t)
        alpha = fade(t, 0.03, 0.4)
    }
}

emitter puff {
    burst = (2 + 3 * weight) * tier(ultra: 1.5, medium: 1, low: 0.6)

    born {
        life = rand(0.45, 0.8)
        velocity = cone(direction, 50deg) * rand(1, 4) * weight
        position = velocity * 0.1
    }

    update {
        drag(4)
        gravity(-0.6)
    }

    draw sprite {
        blend = translucent
        resolution = 0.5
        order = -1
        soft = 0.3
        lit = true
        size = mix(0.6, 1.3, weight) * (0.5 + ease_out(t))
        angle = rand(0, tau) + age * rand(-1, 1)
        color = mix(tint, #8f88b8, saturate(0.4 + t * 2))
        alpha = 0.3 * fade(t, 0.05, 0.8)
        let seed = rand()
        shade { alpha *= cloud(seed, t) }
    }
}
