// Converts a band's planes to colour, and zeroes them for the next draw.

// #import draw/view
// #import points/disc
// #import points/framebuffer
// #import points/tiles
// #expect draw/generated
// #expect points/blend
// #expect points/generated

struct Resolved {
    // Whether this dispatch writes the pixel. If not, the dispatch of another page does.
    owned: bool,
    light: vec4f,
    blur: u32,
    depth: f32,
}

// The depth buffer's value for `depth` metres, pushed back by a few units of rounding, so that the
// quad that writes the point's motion vector passes the depth test.
fn stored_depth(depth: f32) -> f32 {
    let stored = (view.unproject.y - depth * view.unproject.w) / (depth * view.unproject.z - view.unproject.x);
    return saturate(stored * select(0.9999997, 1.0000003, linear_depth(0.5) > linear_depth(0.25)));
}

fn detail_of(it: Resolved) -> u32 {
    if SOLID {
        return bitcast<u32>(stored_depth(it.depth)) | 0x80000000u;
    }
    return select(0u, it.blur | (disc_area(it.blur) << 16u), BLURRED && it.blur != 0u);
}

// The workgroup's values for the `columns`, `rows`, `peak` and `radius` of its `Tile`.
var<workgroup> found: array<atomic<u32>, 4>;

@compute @workgroup_size(TILE, GROUP_ROWS)
fn resolve(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    if thread.y == 0u && thread.x < 4u {
        atomicStore(&found[thread.x], 0u);
    }
    workgroupBarrier();
    let size = vec2u(view.size);
    let tile = &tiles[tile_index(group.xy + vec2u(0u, band.top / TILE), size)];
    let is_touched = atomicLoad(&(*tile).touched) != 0u;
    var rows = 0u;
    var peak = 0.0;
    var radius = 0u;
    for (var row = 0u; is_touched && row < TILE; row += GROUP_ROWS) {
        let in_band = group.xy * TILE + thread.xy + vec2u(0u, row);
        let pixel = in_band + vec2u(0u, band.top);
        if any(pixel >= size) {
            break;
        }
        let it = resolve_pixel(pixel, in_band.y * size.x + in_band.x);
        if !it.owned {
            continue;
        }
        let lit = any(it.light > vec4f());
        textureStore(light, pixel, it.light);
        if SOLID || BLURRED {
            textureStore(detail, pixel, vec4u(select(0u, detail_of(it), lit)));
        }
        rows |= u32(lit) << (thread.y + row);
        if BLURRED && lit && it.blur != 0u {
            peak = max(max(peak, it.light.r), max(it.light.g, it.light.b));
            radius = max(radius, u32(half_row(disc_limit(it.blur), 0)));
        }
    }
    if rows != 0u {
        atomicOr(&found[0], 1u << thread.x);
        atomicOr(&found[1], rows);
    }
    if radius != 0u {
        atomicMax(&found[2], bitcast<u32>(abs(peak)));
        atomicMax(&found[3], radius);
    }
    workgroupBarrier();
    if is_touched && all(thread == vec3u()) {
        atomicOr(&(*tile).columns, atomicLoad(&found[0]));
        atomicOr(&(*tile).rows, atomicLoad(&found[1]));
        atomicMax(&(*tile).peak, atomicLoad(&found[2]));
        atomicMax(&(*tile).radius, atomicLoad(&found[3]));
    }
}
