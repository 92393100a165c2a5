// Curtains of light. `place` puts each corner of a sprite on a winding line, and `shade` paints the rays.

let panels = tier(ultra: 96, low: 32)

emitter curtains {
    count = panels * 3
    space = local

    draw sprite {
        resolution = 0.5
        let curtain = floor(nth / panels)
        // From -1 to 1 along the curtain, at a place from -1 to 1 across this panel.
        let start = mod(nth, panels) / panels * 2 - 1

        place {
            let x = start + (corner.x + 1) / panels
            let fold = (x * 2.4 + curtain * 7.3, time * 0.12)
            let foot = (x * 5 + 0.7 * noise(fold + 40), 1.2 + 0.7 * curtain, 1.3 * noise(fold) - 2 * curtain)
            position = foot + (0, 0.35 * noise(fold * 0.7 + 9) + (corner.y + 1) * 1.4, 0)
        }

        shade {
            let x = start + (uv.x + 1) / panels
            let rays = 0.55 + 0.6 * fbm((x * 16 + curtain * 31, time * 0.5), 3, 0.7)
            let up = uv.y * 0.5 + 0.5
            color = curve(up, 0: #b0ffd0, 0.12: #20ff90, 0.4: #10a0b0, 0.75: #a030ff)
            alpha = rays * smoothstep(0, 0.06, up) * pow(1 - up, 3.5 - 2 * rays) * pow(1 - x * x, 2) * 0.5
        }
    }
}
