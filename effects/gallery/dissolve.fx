// A model that crumbles into sparks and forms again. The game may replace `body` with any pose.
param body = points("art/knot.glb", 60_000)

let grains = tier(ultra: 60_000, medium: 12_000, low: 5000)

emitter dust {
    count = grains
    space = local

    draw sprite {
        blend = opaque
        let home = body[nth]
        // A ragged front sweeps over the model and back.
        let front = home.position.x + 0.3 * noise(home.position * 2.5) - 1.9 * cos(time * 0.8)
        let loose = max(front, 0) * rand(0.2, 1)
        let blown = curl(home.position * 0.8 + loose * 0.5) * 0.55 + (1, 0.6, 0)
        position = home.position + blown * loose + (0, 1.7, 0)

        size = 7 / sqrt(grains) * mix(1.9, 0.5, saturate(loose * 6)) * smoothstep(rand(0.4, 2), 0, loose)
        color = home.color * (0.04 + 0.7 * pow(0.5 + 0.5 * dot(home.normal, (-0.4, 0.75, 0.5)), 3))
        glow = incandescent(smoothstep(-0.06, 0.02, front) * exp(-1.2 * loose) * rand(0.3, 0.8))
    }
}
