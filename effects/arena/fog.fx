// Low wisps that curl across the roof.
param density = 1 in 0..3

let reach = 13

emitter wisps {
    count = budget.fog

    born {
        // A wisp fades and is reborn somewhere new, so the fog can neither clump nor drain away.
        life = 12
        age = if index == nth { rand(0, life) } else { 0 }
        position = in_disc(reach) + (0, 0.1 + 2.4 * pow(rand(), 4), 0)
    }

    update {
        velocity.xz = curl(position.xz * 0.16 + time * 0.02) * 0.3 + (0.2, 0.05)
    }

    draw sprite {
        blend = translucent
        resolution = 0.25
        soft = 0.6
        lit = true

        // Wisps show only along the winding crests of a slow noise, with clear air between.
        let crest = noise((position.x * 0.17 - time * 0.03, position.z * 0.24, time * 0.025))
        let bank = smoothstep(0.3, 0, abs(crest))
        let thin = smoothstep(reach, reach - 3, length(position.xz)) / (1 + position.y * position.y)
        let clear_of_lens = smoothstep(2, 6, distance(position, camera.position))
        let share = bank * thin * clear_of_lens * fade(t, 0.3, 0.3)
        visible = share > 0.02

        size = rand(2.4, 4.4)
        angle = rand(-0.2, 0.2)
        color = mix(#4f78c0, #9a4fa8, smoothstep(-7, 7, position.x))
        // More wisps are each fainter, so the fog is as bright on any budget.
        alpha = (share - 0.02) * density * 110 / budget.fog
        let seed = rand(0, 100)
        let drift = age * rand(-0.12, 0.12)

        shade {
            let bend = noise(uv * (1.3, 2.2) + (seed + drift, 0))
            let across = uv.y * 2.6 + bend * 0.9
            alpha *= disc() * smoothstep(1, 0, abs(across))
        }
    }
}
