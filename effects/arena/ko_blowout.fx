// The knockout. Its first fifth of a second plays in slow motion, and its embers hang for three.

// The storm takes most of the tier's room. Write 200_000 here and it moves to the GPU.
let streaks = budget.burst_cap * 0.7

let gold = #ff9a18
let white = #fff1d6
let floor_below = (instance.position.x, 0.02, instance.position.z)

emitter flash {
    burst = 1
    priority = 5

    born { life = 1.4 }

    draw sprite {
        order = 2
        bring_forward(1)
        let left = saturate(1 - age / 0.2)
        visible = left > 0
        size = 5.5 - 1.5 * left
        angle = 0.3
        alpha = left * left
        shade {
            let star = max(glint(0.018), 0.7 * glint(0.028, rotate(uv, 45deg) * 1.8))
            let core = exp(dot(uv, uv) * -700)
            color = gold * (star * 2 + pow(disc(), 4) * 0.06) + white * (pow(star, 3) * 3 + core * 3)
        }
    }

    // The city goes dark behind the blow, so that the gold has something to stand against.
    draw sprite {
        blend = over
        order = -2
        resolution = 0.25
        soft = 3
        bring_forward(-0.3)
        size = 44
        color = #05000c
        alpha = 0.76 * smoothstep(1.4, 0.6, age)
    }

    // The flare that a wide lens draws across the picture.
    draw sprite {
        order = 2
        bring_forward(1)
        size = 14
        color = #4fb8ff * 1.5
        alpha = smoothstep(0.2, 0, age)
        place {
            position += cross(camera.forward, (0, 1, 0)) * corner.x * 7 + (0, corner.y * 0.09, 0)
        }
        shade { alpha *= pow(1 - abs(uv.x), 3) * pow(1 - abs(uv.y), 4) }
    }

    draw light {
        position.y += 0.8
        size = 17
        color = curve(age, 0: #ffd9a0 * 2.4, 0.1: gold * 2.4, 0.35: #ff6633, 1: #000000)
    }
}

emitter shock {
    burst = 1
    priority = 5

    born { life = 0.85 }

    draw sprite {
        position = floor_below
        face = (0, 1, 0)
        size = 10 * mix(0.15, 1, ease_out(t))
        alpha = (1 - t) * (1 - t)
        shade {
            let r = length(uv)
            let spray = 0.55 + 0.5 * noise(normalize(uv) * 14) + 0.3 * noise(normalize(uv) * 3)
            color = gold * pow(r, 45) * 14 * spray + #ff4a2a * pow(r, 8) * spray * 0.8
            alpha *= pow(smoothstep(1, 0.95, r), 2)
        }
    }

    draw sprite {
        soft = 0.5
        let grown = ease_out(age / 0.34)
        visible = grown < 0.96
        size = mix(2.2, 8, grown)
        alpha = (1 - grown) * (1 - grown)
        shade {
            let r = length(uv)
            let torn = smoothstep(-0.4, 0.7, noise(normalize(uv) * 2.5 + 7))
            color = gold * pow(r, 50) * 5 * torn + #ff3366 * pow(r, 14) * 0.35
            alpha *= smoothstep(1, 0.975, r)
        }
    }
}

// Shafts of light that give the first frames their shape.
emitter rays {
    burst = 26
    priority = 4

    born {
        life = rand(0.12, 0.26)
        velocity = rotate((1, 0, 0), nth * 137.5deg) * rand(10, 24)
        velocity.y = mix(-5, 17, pow(nth / 26, 2))
        position = velocity * 0.1 + normalize(velocity) * rand(0.6, 1.4)
    }

    update { drag(7) }

    draw streak {
        soft = 0.3
        size = rand(0.06, 0.16) * (1 - t)
        stretch = 0.1
        color = pick(gold, gold, #ff4a3a) * 3
        shade {
            let width = (1 - uv.x * uv.x) * (0.6 - 0.4 * uv.x)
            alpha *= smoothstep(width + 0.3, 0, abs(uv.y)) * width
        }
    }
}

emitter storm {
    burst = streaks
    priority = 1

    // Any beyond the first 1,200 are fine dust, so that no storm burns out to white.
    let is_dust = nth >= 1200

    born {
        life = rand(1, 3.6)
        size = 0.03
        // Many leave in jets, which gives the burst a ragged outline.
        let jet = floor(rand(0, if is_dust { 70 } else { 14 }))
        let aim = (hash(jet, 1) - 0.5, hash(jet, 2) * 0.55, hash(jet, 3) - 0.5)
        let in_jet = is_dust || chance(0.35)
        let heading = if in_jet { cone(aim, rand(0, 9deg)) } else { cone((0, 1, 0), 105deg) }
        velocity = heading * rand(4, 20)
        position = velocity * rand(0.04, 0.12) + heading * 0.35
    }

    update {
        gravity(2.4)
        drag(3)
        // Three sines swirl embers as well as `turbulence` would, for far less work.
        accelerate(sin(position.yzx * 1.9 + position.zxy * 0.8 + time * 1.3) * 2.8)
        collide(ground(), bounce: 0.4, friction: 0.1)
    }

    draw streak {
        size = if is_dust { 0.01 } else { mix(0.022, 0.065, pow(rand(), 4)) }
        size *= tier(ultra: 1, high: 1.1, medium: 1.25, low: 1.4)
        // A longer exposure as they slow keeps them from turning into beads.
        stretch = mix(55ms, 100ms, smoothstep(0.2, 0.8, age))
        let twinkle = 1 + smoothstep(0.3, 0.8, age) * 0.6 * sin(age * rand(10, 22) + rand(0, tau))
        color = incandescent(mix(rand(0.5, 1), 0.68, t)) * twinkle
        alpha = fade(t, 0, 0.4) * mix(0.05, 1.8, smoothstep(0, 0.55, age))
        if is_dust { alpha *= min(14_000 / streaks, 1) * mix(0.05, 1, smoothstep(0, 0.8, age)) }
        // An ember at the lens would be a blot.
        size *= min(distance(position, camera.position) / 6, 1.3)
        shade {
            // A gold head, and a tail that has cooled to red.
            let head = 0.55 + 0.45 * uv.x
            color *= (1, 0.5 + 0.85 * head, head)
            alpha *= disc() * head * 1.5
        }
    }
}

emitter debris {
    burst = budget.burst_cap * 0.03 + 8
    priority = 2
    attr turn = 0

    born {
        life = rand(3, 4)
        size = mix(0.018, 0.05, rand() * rand())
        velocity = cone((0, 1, 0), 100deg) * rand(3, 8)
        position = velocity * 0.14
        turn = rand(0, tau)
    }

    update {
        gravity(12)
        collide(ground(), bounce: 0.4, friction: 0.25)
        // It tumbles while it flies, and settles on a flat side.
        let speed = length(velocity)
        turn += (speed * 3 + (round(turn / pi) * pi - turn) * 14 * smoothstep(1, 0, speed)) * dt
    }

    draw mesh {
        shape = cube
        lit = true
        scale = (rand(2.5, 4.5), 1, rand(1.5, 3)) * fade(t, 0, 0.12)
        rotation = on_ring() * turn
        color = #3a3a4c
        // One end is still red-hot.
        let heat = rand(0.4, 0.75) * smoothstep(3, 0, age)
        shade { glow = incandescent(heat * smoothstep(0, 1.1, uv.x + 0.3 * uv.y)) }
    }
}

emitter smoke {
    burst = budget.burst_cap * 0.016 + 8
    priority = 3

    born {
        life = rand(1.8, 3)
        velocity = on_ring(rand(4, 8)) + (0, rand(-1, 1.5), 0)
        position = velocity * 0.12 - (0, 0.6, 0)
    }

    update {
        drag(2.2)
        gravity(-1.2)
    }

    draw sprite {
        blend = over
        resolution = 0.25
        order = -1
        soft = 0.6
        lit = true
        // The sprite leaves out the cloud's rim, which wears away to nothing.
        let crop = mix(0.86, 0.68, t)
        size = (rand(1.4, 2.4) + 0.6 * age) * crop
        angle = rand(0, tau) + age * rand(-0.5, 0.5)
        color = #384064 * rand(0.6, 1.2)
        // It gathers after the slow motion, which leaves the fighters clear.
        alpha = 0.8 * smoothstep(0.08, 0.5, age) * fade(t, 0, 0.65)
        let fire = incandescent(rand(0.25, 0.5) * smoothstep(1.2, 0.1, age))
        let seed = rand()
        let wear = 0.1 + t * 0.6
        shade {
            let body = cloud(seed, wear, uv * crop)
            // A billow with less smoke above it catches the sky, and one with more, the fire.
            let above = cloud(seed, wear, uv * crop + rotate((0, 0.16), -angle))
            let relief = clamp((body - above) * 2.6, -1, 1)
            color *= 0.8 + 0.8 * relief
            alpha *= smoothstep(0, 0.75, body)
            glow = fire * pow(0.5 - 0.5 * relief, 3) * alpha
        }
    }
}
