// Low wisps that curl across the roof. Each is a line of particles, which the flow winds up until
// it fades and is laid again, so the fog can neither clump nor drain away.
param density = 1 in 0..3

let reach = 13
let strands = 110

fn swirl(p) {
    let level = curl(p.xz * 0.3 + time * 0.01) * 0.26 + (0.16, 0.04)
    (level.x, 0, level.y)
}

fn lift(p) { (0, 0.13 * pow(saturate(0.4 + noise(p.xz * 0.5)), 3), 0) }

emitter wisps {
    count = budget.fog

    let strand = mod(nth, strands)
    // From one end of its strand to the other.
    let place_in_line = rand(-1, 1)

    born {
        life = 12
        // The first strands start part-way through their lives.
        age = if index == nth { life * hash(strand) } else { 0 }
        // Strands are spread like a sunflower's seeds, and lie a new way each time.
        let home = rotate((reach * sqrt((strand + 0.5) / strands), 0, 0), strand * 137.5deg)
        let turn = hash(strand, index - nth) * tau
        position = home + rotate((place_in_line * 2, 0, 0), turn) + in_disc(0.14) - (1, 0, 0)
        position.y = rand(0.1, 0.2)
        // Catch up with the flow, in a few long steps.
        for i in 0..4 {
            position += swirl(position) * age / 4
        }
        position += lift(position) * min(age, 6)
    }

    update { velocity = swirl(position) + lift(position) }

    draw streak {
        blend = translucent
        order = -4
        resolution = 0.25
        soft = 0.35
        lit = true

        // Mostly fine threads, inside a few wide veils.
        size = mix(0.3, 3.2, pow(rand(), 7)) * (0.7 + 0.7 * t)
        stretch = 1.4
        color = mix(#6f9be0, #9080d8, smoothstep(-7, 7, position.x))

        let taper = 1 - place_in_line * place_in_line
        let clear_of_lens = smoothstep(2, 5, distance(position, camera.position))
        // More particles are each fainter, so the fog is as bright on any budget.
        alpha = density * 125 / budget.fog / size * taper * clear_of_lens * fade(t, 0.35, 0.45)
        alpha *= smoothstep(reach, reach - 4, length(position.xz))
    }
}
