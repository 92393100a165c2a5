// A blow taken on the gloves: small, soft and cold, so that it is never mistaken for a hit.
let ice = #bfe9ff
let deep = #2f8cff

emitter shield {
    burst = 1
    priority = 3

    born { life = 0.24 }

    // A bubble of hexagonal cells, brightest at its rim.
    draw sprite {
        bring_forward(0.6)
        size = mix(0.7, 1.05, ease_out(t))
        color = mix(ice, deep, 0.85 + 0.15 * t)
        alpha = 0.8 * (1 - t) * (1 - t)
        shade {
            let r = length(uv)
            let tile = (1, sqrt(3))
            let at = uv * 3.2 / (1 + 0.5 * sqrt(1 - r * r))
            let a = abs(mod(at, tile) - tile / 2)
            let b = abs(mod(at + tile / 2, tile) - tile / 2)
            let cell = if dot(a, a) < dot(b, b) { a } else { b }
            let seam = smoothstep(0.38, 0.5, max(cell.x, dot(cell, tile / 2)))
            alpha *= (pow(r, 12) * 2.5 + r * r * (0.1 + 0.6 * seam)) * smoothstep(1, 0.92, r)
        }
    }

    draw sprite {
        bring_forward(0.6)
        size = 1.1 * (1 - t)
        color = mix(ice, deep, 0.6) * 3
        alpha = smoothstep(0.5, 0, t)
        shade { alpha *= glint(0.035) }
    }

    draw light {
        position.y += 0.5
        size = 4.5
        color = mix(ice, deep, 0.7) * 1.8 * (1 - t) * (1 - t)
    }
}

emitter fan {
    burst = tier(ultra: 40, high: 32, medium: 22, low: 14)
    priority = 1

    born {
        life = rand(0.2, 0.35)
        velocity = cone((0, 1, 0), 85deg) * rand(2.5, 5)
        position = velocity * rand(0.12, 0.2)
    }

    update {
        gravity(6)
        drag(5)
    }

    draw streak {
        size = rand(0.02, 0.04)
        stretch = 50ms
        color = mix(ice, deep, 0.8 + 0.2 * t) * 3.2
        alpha = fade(t, 0, 0.7)
        shade { alpha *= disc() }
    }
}
