// Particles that the CPU has fed. They come in a texture, since WebGL2 has no storage buffers.

@group(0) @binding(0) var<uniform> params: DispatchParams;
@group(0) @binding(1) var feed: texture_2d<u32>;

struct Spot {
    live: bool,
    lane: u32,
    point: u32,
    job: u32,
}

// Both textures are 2,048 texels wide.
fn texel_of(word: u32) -> vec2u {
    return vec2u((word >> 2u) & 2047u, word >> 13u);
}

fn spot_of(element: u32) -> Spot {
    return Spot(element / POINTS < params.lanes, element / POINTS, element % POINTS, 0u);
}

fn fed(spot: Spot, plane: u32) -> u32 {
    let word = params.scratch + (plane * POINTS + spot.point) * params.lanes + spot.lane;
    return textureLoad(feed, texel_of(word), 0)[word & 3u];
}

fn sorted(place: u32) -> u32 {
    let word = params.first_sorted + place;
    return textureLoad(sorted_on_cpu, texel_of(word), 0)[word & 3u];
}
