// Curtains of light. `place` puts each corner of a sprite on a winding line, and `shade` paints the rays.

let panels = tier(ultra: 192, low: 96)

// A point on a curtain's lower edge, along which `x` runs from -1 to 1.
fn hem(curtain, x) {
    let fold = x * 7 + curtain * 2.3 + time * 0.4
    let sway = (0.7 * sin(2 * fold), 0.3 * cos(fold), 1.2 * cos(fold) + 0.4 * noise(fold))
    sway + (x * 4.5, 2.2 - 0.9 * curtain, -2.5 * curtain)
}

emitter curtains {
    count = panels * 2
    space = local

    draw sprite {
        resolution = tier(ultra: 1, medium: 0.5)
        let curtain = floor(nth / panels)
        let middle = (mod(nth, panels) + 0.5) / panels * 2 - 1

        place { position = hem(curtain, middle + corner.x / panels) + (0, (corner.y + 1) * 1.5, 0) }

        shade {
            let x = middle + uv.x / panels
            let up = uv.y * 0.5 + 0.5
            let rays = 0.55 + 0.7 * fbm((x * 22 + curtain * 31, time * 0.5), 3, 0.7)
            // It fades where it turns edge on, so that a fold has no hard outline.
            let heading = normalize((hem(curtain, x + 0.01) - hem(curtain, x - 0.01)).xz)
            let sight = normalize((to_local(camera.position) - hem(curtain, x)).xz)
            let breadth = 1 - pow(dot(heading, sight), 8)
            color = curve(up, 0: #b0ffd0, 0.12: #20ff90, 0.35: #10a0b0, 0.65: #c030ff) * 0.55
            alpha = rays * breadth * smoothstep(0, 0.06, up) * pow(1 - up, 3.2 - 2 * rays) * pow(1 - x * x, 2)
        }
    }
}
