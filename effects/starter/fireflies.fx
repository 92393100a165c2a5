// A standing population: `count` keeps this many alive, and the tier table sets how many.

emitter flies {
    count = budget.fireflies
    prewarm = 4

    // Each particle has its own, which every block sees.
    let blink_rate = rand(1.5, 4)

    born {
        position = in_disc(7) + (0, rand(0.3, 3), 0)
        life = rand(3, 7) // When it ends, the particle is born again somewhere else.
    }

    // `curl` is a swirling flow that neither gathers nor thins the swarm.
    update { velocity = curl(position * 0.4) * 0.4 }

    draw sprite {
        size = 0.05
        color = #b8ff60 * 6
        alpha = fade(t, 0.2, 0.2) * smoothstep(-0.3, 1, sin(age * blink_rate))
    }
}
