// Gives each element a key that sorts it from far to near.

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let element = lane_of(thread);
    if element >= params.elements {
        return;
    }
    let spot = spot_of(element);
    var key = 0u;
    if spot.live {
        key = ~bitcast<u32>(max(depth_of(particle(spot, vec2f()).place), 1e-9));
    }
    scratch[element * 2u] = key;
    scratch[element * 2u + 1u] = element;
}
