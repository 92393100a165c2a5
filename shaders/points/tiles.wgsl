// The picture in squares, so that the passes after the rasterizer skip what is empty.

const TILE = 32u;
// A workgroup covers one tile, each thread a pixel in every eighth row.
const GROUP_ROWS = 8u;

fn tile_index(tile: vec2u, size: vec2u) -> u32 {
    return tile.y * ((size.x + TILE - 1u) / TILE) + tile.x;
}
