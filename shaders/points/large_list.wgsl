// The list of the quads that are too large for the compute rasterizer, and are left to the raster
// hardware. They keep their order, since blending in another order would round differently.
//
// Each page has a list in `depths_and_lists`: the five arguments of an indirect draw, the number of
// quads, and then an entry for each workgroup of the rasterizer. An entry is a count, then a bit
// mask of that workgroup's elements.

// #import draw/view
// #import params
// #import points/tiles

// The word of a list that holds its number of quads.
const TOTAL = 5u;
const GROUP_ELEMENTS = 1024u;
const MASKS = GROUP_ELEMENTS / 32u;

fn list_start() -> u32 {
    let counts = (vec2u(view.size) + TILE - 1u) / TILE;
    return counts.x * counts.y + params.scratch;
}

fn entry_count() -> u32 {
    return (params.elements + GROUP_ELEMENTS - 1u) / GROUP_ELEMENTS;
}

fn entry_of(group: u32) -> u32 {
    return list_start() + TOTAL + 1u + group * (MASKS + 1u);
}
