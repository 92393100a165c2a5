// Lays the points' light over the target, with a quad for each tile that has any.

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> @builtin(position) vec4f {
    let size = textureDimensions(light);
    let columns = (size.x + TILE - 1u) / TILE;
    let index = batch * 256u + (vertex >> 2u);
    let tile = vec2u(index % columns, index / columns);
    if tile.y * TILE >= size.y || around(tile).y == 0u {
        return vec4f(2.0, 2.0, 2.0, 1.0);
    }
    let corner = min((tile + vec2u(vertex & 1u, (vertex >> 1u) & 1u)) * TILE, size);
    return vec4f((vec2f(corner) / vec2f(size) - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0);
}
