// The picture in squares, so that the passes after the rasterizer skip what is empty.

const TILE = 32u;
// A workgroup covers one tile, each thread a pixel in every eighth row.
const GROUP_ROWS = 8u;

struct Tile {
    // A bit for each column and each row that has light.
    columns: atomic<u32>,
    rows: atomic<u32>,
    // Of its blurred pixels: the bits of the brightest channel, and how far the widest disc reaches.
    peak: atomic<u32>,
    reach: atomic<u32>,
    // Whether any point fell in it. If none did, it is not developed, and its texels are stale.
    touched: atomic<u32>,
}

fn tile_index(tile: vec2u, size: vec2u) -> u32 {
    return tile.y * ((size.x + TILE - 1u) / TILE) + tile.x;
}
