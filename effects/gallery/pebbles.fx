// Pebbles that rattle down a boulder: glTF meshes, a solid made of two, and a cue for the game's sound.

let center = (0, 0.55, 0)
let radius = 0.9

emitter boulder {
    count = 1

    draw mesh {
        shape = "art/stone.glb"
        lit = true
        position += center
        size = radius * 2
        shade {
            let grain = fbm(normal * 5, 4, 0.7)
            let moss = smoothstep(0.1, 0.35, fbm(normal * 2 + 9, 2) + grain * 0.5)
            // Darker underneath, where little light reaches.
            color = mix(#8a8478, #566a34, moss) * (0.8 + 0.8 * grain) * smoothstep(-0.9, 0.5, normal.y)
        }
    }
}

emitter pebbles {
    rate = tier(ultra: 60, low: 30)
    prewarm = 4
    // The solids below are then in the instance's frame, wherever the game puts it.
    space = local
    attr turn = 0

    born {
        position = in_disc(0.3) + (0, 3.4, 0)
        size = mix(0.06, 0.18, rand() * rand())
        life = 6
    }

    update {
        gravity()
        let impact = collide(min(ground(), sphere(center, radius)), bounce: 0.35, friction: 0.12)
        if impact > 3 && size > 0.12 { signal("clack") }
        turn += length(velocity.xz) / size * dt
    }

    draw mesh {
        shape = "art/stone.glb"
        lit = true
        rotation = on_sphere() * turn
        scale = rand((0.9, 0.8, 0.9), (1.5, 1, 1.2)) * fade(t, 0.02, 0.1)
        color = pick(#c9b79c, #a8643c, #8a97a6, #e0d8cc, #6d5a4a)
    }
}
