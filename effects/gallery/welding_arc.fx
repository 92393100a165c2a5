// An arc between a rod and a bar, and sparks that split when they hit the floor.

let weld = (0, 1, 0)
let tip = (0.22, 1.38, 0)
let flicker = 0.6 + 0.4 * hash(floor(time * 30))

emitter metal {
    count = 1

    draw mesh {
        lit = true
        position += weld - (0, 0.52, 0)
        size = 0.12
        scale = (1, 8, 1)
        color = #30343c
        shade { glow = incandescent(0.6 * smoothstep(0.6, 1.1, uv.y)) }
    }

    draw mesh {
        shape = cylinder
        lit = true
        position += tip + normalize(tip - weld) * 0.5
        rotation = (0, 0, -30deg)
        size = 0.04
        scale = (1, 25, 1)
        color = #50545c
    }

    draw sprite {
        position += weld
        bring_forward(0.2)
        size = 1.3 * flicker
        color = #7fb8ff * 5
        shade { alpha = glint(0.03) + 0.1 * pow(disc(), 4) }
    }

    draw light {
        position += weld + (0, 0.2, 0.3)
        size = 7
        color = #7fb8ff * 4 * flicker
    }
}

emitter arc {
    // Three strands of twelve points, each of which jumps thirty times a second.
    count = 36

    draw ribbon {
        strand = floor(nth / 12)
        let share = mod(nth, 12) / 11
        let at = (share * 4, strand * 9 + floor(time * 30) * 3.7)
        let jag = (fbm(at, 2), 0, fbm(at + 50, 2)) * 0.2 * sin(share * pi)
        position += mix(weld, tip, share) + jag
        size = 0.02 / (1 + strand)
        color = #8fb0ff * 8
    }
}

emitter sparks {
    rate = tier(ultra: 320, medium: 150, low: 70)
    prewarm = 1

    born {
        position = weld
        velocity = cone((-0.3, 1, 0), 100deg) * rand(1, 4.5)
        life = rand(0.6, 1.5)
    }

    update {
        gravity()
        drag(0.6)
        if collide(ground(), bounce: 0.35, friction: 0.2) > 3 { emit(splinters, 2) }
    }

    draw trail {
        history = 0.09
        size = 0.014
        color = incandescent(mix(0.9, 0.35, t) * mix(0.5, 1, along))
        alpha = fade(t, 0.15, 0.2) * along
    }
}

emitter splinters {
    // An `emit` under a condition has no bound of its own.
    capacity = 400

    born {
        velocity = cone((0, 1, 0), 80deg) * rand(1, 2.5)
        life = rand(0.1, 0.25)
    }

    draw streak {
        size = 0.008
        color = incandescent(1 - 0.6 * t)
    }
}
