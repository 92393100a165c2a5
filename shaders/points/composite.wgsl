// The vertex shader that composites the rasterizer's colour into the target: one quad around the
// lit pixels of each tile.

// #import points/tiles

// `framebuffer.wgsl` says what these hold.
@group(0) @binding(0) var light: texture_2d<f32>;
@group(0) @binding(1) var detail: texture_2d<u32>;
// The `Tile`s as plain words, since a read-only buffer cannot hold atomics.
@group(0) @binding(2) var<storage> tiles: array<array<u32, 5>>;

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> @builtin(position) vec4f {
    let size = textureDimensions(light);
    let columns = (size.x + TILE - 1u) / TILE;
    let index = batch * 256u + (vertex >> 2u);
    let origin = vec2u(index % columns, index / columns) * TILE;
    if origin.y >= size.y || tiles[index][0] == 0u {
        return vec4f(2.0, 2.0, 2.0, 1.0);
    }
    let lit = vec2u(tiles[index][0], tiles[index][1]);
    let corner = origin + select(firstTrailingBit(lit), firstLeadingBit(lit) + 1u, (vec2u(vertex) & vec2u(1u, 2u)) != vec2u());
    return vec4f((vec2f(corner) / vec2f(size) - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0);
}
