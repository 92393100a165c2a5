// #import draw/view
// #import layers/composite_bindings
// #expect draw/generated
// #provide layers/gather

fn gather_layer_depths(first: vec2i) -> vec4f {
    let middle = vec2f(first + 1) / ceil(view.size / PIXEL_SCALE);
    return bitcast<vec4f>(textureGather(0, layer_scene, nearest, middle)).wzxy;
}
