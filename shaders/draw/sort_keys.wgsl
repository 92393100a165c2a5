// Writes a (key, element) pair for each element. Ascending keys go from far to near.

// #import draw/elements
// #import draw/view
// #import params
// #import sim/bindings
// #import thread
// #expect draw/generated

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let element = lane_of(thread);
    if element >= params.elements {
        return;
    }
    let slot = slot_of(element);
    var key = 0u;
    if slot.live {
        key = ~bitcast<u32>(max(depth_of(particle(slot, vec2f()).center), 1e-9));
    }
    scratch[element * 2u] = key;
    scratch[element * 2u + 1u] = element;
}
