// The buffers and textures that the compute rasterizer draws into.

// #import draw/view
// #import points/tiles
// #expect points/generated

// The rows of the picture that `planes` holds. A picture too large for one binding takes several
// bands.
struct Band {
    top: u32,
    rows: u32,
    // `params.earlier_elements` of the first page that the view draws.
    first_element: u32,
}

@group(3) @binding(0) var<uniform> band: Band;
// Each plane has a word for each pixel of the band. Between draws, all are zero.
@group(3) @binding(1) var<storage, read_write> planes: array<atomic<Word>>;
// The scene's nearest depth in each tile, then the lists of `large_list.wgsl`. One buffer holds
// both, since WebGPU guarantees a kernel only eight.
@group(3) @binding(2) var<storage, read_write> depths_and_lists: array<u32>;
@group(3) @binding(3) var<storage, read_write> tiles: array<Tile>;
// The resolved colour, premultiplied.
@group(3) @binding(4) var light: texture_storage_2d<rgba16float, write>;
// For a solid draw, the depth buffer's value with the top bit set. For a blurred draw, the steps of
// blur in the low half and the disc's area in the high half.
@group(3) @binding(5) var detail: texture_storage_2d<r32uint, write>;
@group(3) @binding(6) var host_depth: Depth;

fn word_of(plane: u32, address: u32) -> u32 {
    return plane * band.rows * u32(view.size.x) + address;
}

// Marks a pixel's tile as touched. `before` is the pixel's word before this thread wrote to it; if
// that is not zero, an earlier thread has marked the tile.
fn mark_tile(address: u32, before: Word) {
    if before == Word() {
        let size = vec2u(view.size);
        let pixel = vec2u(address % size.x, address / size.x + band.top);
        atomicStore(&tiles[tile_index(pixel / TILE, size)].touched, 1u);
    }
}

// Reads a word and leaves it clear for the next draw.
fn take_word(plane: u32, address: u32) -> Word {
    let word = atomicLoad(&planes[word_of(plane, address)]);
    if word != Word() {
        atomicStore(&planes[word_of(plane, address)], Word());
    }
    return word;
}

// The scene's depth in metres, pushed back by a few units of rounding, so that a point is not
// hidden by the depth that it wrote itself.
fn scene_depth_at(pixel: vec2u) -> f32 {
    if !HAS_DEPTH {
        return 1e30;
    }
    let stored = textureLoad(host_depth, pixel, 0).x;
    return max(linear_depth(stored * 1.0000004), linear_depth(stored * 0.9999996));
}

// Maps a depth in metres to a word that is greater for nearer, and never 0. Negative depths work
// too, since an orthographic camera can see them.
fn depth_key(depth: f32) -> u32 {
    let bits = bitcast<u32>(depth);
    return select(bits ^ 0x7fffffffu, bits, bits >= 0x80000000u);
}

fn depth_from_key(near: u32) -> f32 {
    return bitcast<f32>(select(near ^ 0x7fffffffu, near, near >= 0x80000000u));
}
