// The picture is divided into square tiles, so that the passes after rasterizing can skip empty
// areas.

const TILE = 32u;
// A workgroup covers one tile, each thread a pixel in every eighth row.
const GROUP_ROWS = 8u;

struct Tile {
    // A bit for each column and each row that has light.
    columns: atomic<u32>,
    rows: atomic<u32>,
    // Over the tile's blurred pixels: the bits of the brightest channel, and the widest disc's
    // radius.
    peak: atomic<u32>,
    radius: atomic<u32>,
    // Whether any fragment fell in the tile. If none did, the tile is not resolved and its texels
    // are stale.
    touched: atomic<u32>,
}

fn tile_index(tile: vec2u, size: vec2u) -> u32 {
    return tile.y * ((size.x + TILE - 1u) / TILE) + tile.x;
}
