// What `develop` wrote. `canvas.wgsl` says what each of these holds.

@group(0) @binding(0) var light: texture_2d<f32>;
@group(0) @binding(1) var detail: texture_2d<u32>;
// Each tile's peak and reach.
@group(0) @binding(2) var<storage> tiles: array<vec2u>;

// The greatest peak and reach of a tile and of the neighbours whose blur may spill into it.
fn around(tile: vec2u) -> vec2u {
    let size = textureDimensions(light);
    var most = tiles[tile_index(tile, size)];
    for (var i = 0u; BLURRED && i < 9u; i++) {
        let other = tile + vec2u(i % 3u, i / 3u) - 1u;
        if all(other * TILE < size) {
            let found = tiles[tile_index(other, size)];
            most = max(most, select(vec2u(), found, found.y > 1u));
        }
    }
    return most;
}
