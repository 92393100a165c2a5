// Every construct of the language.
use "common.fx"

param power = 10 in -5..45 // set by the game
param tint = #FFb347
param direction = (1, -.5, 8_000)
param body = points("pose.glb")

let spread = 40deg

/* Fades in, then out. */
fn pulse(x, width = 0.5) {
    let rise = smoothstep(0, width, x)
    if x > 1 || !(x >= 0) { 0 } else if x == 0.5 { 1 } else { rise * (1 - x) }
}

grid flow { cells = (64, 36, 28); low = (-8, 0, -4); high = (8, 9, 4) }

// 火花
emitter sparks {
    burst = (8 + power) * tier(ultra: 3, medium: 1.5, low: 1)
    space = local
    attr heat = 0
    let spin = rand(-1, 1)

    born {
        // Short, so that hits do not pile up.
        life = rand(0.28, 0.55)
        position = body[index].position
        velocity = cone(direction, spread) * rand(3, 9) +
            flow.mean(position)
    }

    update {
        gravity(7) // lighter than earth
        velocity.xz *= 1 - 1e-3
        for i in 0..4 {
            heat += i % 2
        }
        if collide(ground(), bounce: 0.35) > 2 {
            emit(dust, 3)
        } else {
            heat = 0
        }
    }

    draw streak {
        size = 0.03
        stretch = 55ms
        color = curve(
            t,
            0: #fff * 8, // white hot
            0.3: tint * 4,
            1: tint,
        )
    }

    draw mesh {
        shape = "chip.glb"
        lit = true
        shade { alpha *= sample_alpha("a.png", uv) }
    }
}

emitter dust { born { life = 2 } draw sprite { } }
