// Depth of field: spreads each pixel's light over a disc. The work depends on the number of pixels,
// not of points. Only the two ends of each row of a disc are marked, and a prefix sum along the row
// fills in between. The sums are integers, so they return to exactly black after a disc.

// #import points/disc
// #import points/tiles
// #expect draw/generated

// `framebuffer.wgsl` says what the first two hold.
@group(0) @binding(0) var light: texture_2d<f32>;
@group(0) @binding(1) var detail: texture_2d<u32>;
@group(0) @binding(2) var<storage, read_write> tiles: array<Tile>;
@group(0) @binding(3) var blurred: texture_storage_2d<rgba16float, write>;

// The fixed-point value of the brightest source: 2^29. The sum of all discs over a pixel is under
// eight times that, so it fits 32 bits.
const RANGE = 536870912.0;
const THREADS = TILE * GROUP_ROWS;
const CHANNELS = 4u - u32(ADDS);

var<workgroup> marks: array<atomic<u32>, TILE * TILE * CHANNELS>;

// The greatest `Tile.peak` and `Tile.radius` among a tile and its eight neighbours.
struct Neighbourhood {
    peak: u32,
    radius: u32,
    // A bit for each of the nine tiles that is touched, row by row.
    touched: u32,
}

fn neighbourhood(tile: vec2u) -> Neighbourhood {
    let size = textureDimensions(light);
    var found = Neighbourhood();
    for (var i = 0u; i < 9u; i++) {
        let other = tile + vec2u(i % 3u, i / 3u) - 1u;
        if all(other * TILE < size) {
            let index = tile_index(other, size);
            found.peak = max(found.peak, atomicLoad(&tiles[index].peak));
            found.radius = max(found.radius, atomicLoad(&tiles[index].radius));
            found.touched |= atomicLoad(&tiles[index].touched) << i;
        }
    }
    return found;
}

// Whether a pixel's texels are from this draw. `in_tile` is relative to the tile's corner.
fn is_resolved(near: Neighbourhood, in_tile: vec2i) -> bool {
    let tile = vec2u(in_tile + i32(TILE)) / TILE;
    return ((near.touched >> (tile.y * 3u + tile.x)) & 1u) != 0u;
}

// Each row is rotated by its number, so that threads on different rows use different memory banks.
fn mark_of(column: u32, row: u32) -> u32 {
    return row * TILE + ((column + row) % TILE);
}

fn mark(column: i32, row: i32, amounts: vec4u) {
    let at = mark_of(u32(column), u32(row));
    atomicAdd(&marks[at], amounts.r);
    atomicAdd(&marks[at + TILE * TILE], amounts.g);
    atomicAdd(&marks[at + 2u * TILE * TILE], amounts.b);
    if !ADDS {
        atomicAdd(&marks[at + (CHANNELS - 1u) * TILE * TILE], amounts.a);
    }
}

fn steps_of(word: u32) -> u32 {
    return word & 0xffffu;
}

// Marks the rows of one pixel's disc. `centre` is relative to the tile's corner.
fn mark_disc(corner: vec2i, centre: vec2i, scale: vec4f) {
    let word = textureLoad(detail, corner + centre, 0).x;
    let share = spread_share(steps_of(word)) / f32(word >> 16u);
    let amounts = vec4u(round(textureLoad(light, corner + centre, 0) * share * scale));
    let limit = disc_limit(steps_of(word));
    let radius = half_row(limit, 0);
    for (var row = max(centre.y - radius, 0); row <= min(centre.y + radius, i32(TILE) - 1); row++) {
        let half = half_row(limit, row - centre.y);
        let start = max(centre.x - half, 0);
        let end = centre.x + half + 1;
        if start < min(end, i32(TILE)) {
            mark(start, row, amounts);
            if end < i32(TILE) {
                mark(end, row, vec4u() - amounts);
            }
        }
    }
}

// Enumerates the pixels within `radius` of the tile, row by row.
fn source_of(nth: u32, radius: u32) -> vec2i {
    let side = TILE + 2u * radius;
    return vec2i(vec2u(nth % side, nth / side)) - i32(radius);
}

// A thread lists its sources before it marks any, so that it does not idle at empty pixels while
// the rest of its warp works.
fn mark_sources(corner: vec2i, local: u32, near: Neighbourhood, scale: vec4f) {
    let side = TILE + 2u * near.radius;
    var sources = 0u;
    for (var turn = 0u; turn * THREADS + local < side * side; turn++) {
        let centre = source_of(turn * THREADS + local, near.radius);
        if is_resolved(near, centre) && all(vec2u(corner + centre) < textureDimensions(light)) {
            let steps = steps_of(textureLoad(detail, corner + centre, 0).x);
            let gap = max(max(-centre, centre - i32(TILE - 1u)), vec2i());
            sources |= u32(steps != 0u && dot(gap, gap) <= disc_limit(steps)) << turn;
        }
    }
    for (; sources != 0u; sources &= sources - 1u) {
        mark_disc(corner, source_of(firstTrailingBit(sources) * THREADS + local, near.radius), scale);
    }
}

fn fill_row(tile: u32, channel: u32, row: u32) {
    var sum = 0u;
    var columns = 0u;
    for (var column = 0u; column < TILE; column++) {
        let at = channel * TILE * TILE + mark_of(column, row);
        sum += atomicLoad(&marks[at]);
        atomicStore(&marks[at], sum);
        columns |= u32(sum != 0u) << column;
    }
    if columns != 0u {
        atomicOr(&tiles[tile].columns, columns);
        atomicOr(&tiles[tile].rows, 1u << row);
    }
}

fn blurred_at(corner: vec2u, in_tile: vec2u, near: Neighbourhood, scale: vec4f) -> vec4f {
    var sums = vec4f();
    for (var channel = 0u; near.radius != 0u && channel < CHANNELS; channel++) {
        let sum = f32(atomicLoad(&marks[channel * TILE * TILE + mark_of(in_tile.x, in_tile.y)]));
        // FXC cannot store to `sums[channel]`.
        sums = select(sums, vec4f(sum), vec4u(0u, 1u, 2u, 3u) == vec4u(channel));
    }
    sums /= scale;
    if is_resolved(near, vec2i()) {
        let kept = 1.0 - spread_share(steps_of(textureLoad(detail, corner + in_tile, 0).x));
        sums += textureLoad(light, corner + in_tile, 0) * kept;
    }
    return min(sums, vec4f(vec3f(65000.0), 1.0));
}

@compute @workgroup_size(TILE, GROUP_ROWS)
fn blur_tile(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    let near = neighbourhood(tile.xy);
    let index = tile_index(tile.xy, textureDimensions(light));
    let is_lit = near.radius != 0u || is_resolved(near, vec2i());
    let corner = tile.xy * TILE;
    let scale = RANGE / vec4f(vec3f(max(bitcast<f32>(near.peak), 1e-4)), 1.0);
    let nth = thread.y * TILE + thread.x;
    for (var at = nth; near.radius != 0u && at < TILE * TILE * CHANNELS; at += THREADS) {
        atomicStore(&marks[at], 0u);
    }
    workgroupBarrier();
    if near.radius != 0u {
        mark_sources(vec2i(corner), nth, near, scale);
    }
    workgroupBarrier();
    if near.radius != 0u && thread.y < CHANNELS {
        fill_row(index, thread.y, thread.x);
    }
    workgroupBarrier();
    for (var row = thread.y; is_lit && row < TILE; row += GROUP_ROWS) {
        let in_tile = vec2u(thread.x, row);
        if all(corner + in_tile < textureDimensions(light)) {
            textureStore(blurred, corner + in_tile, blurred_at(corner, in_tile, near, scale));
        }
    }
}
