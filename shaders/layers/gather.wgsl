fn square_of_layer(first: vec2i) -> vec4f {
    let middle = vec2f(first + 1) / ceil(view.size / PIXEL_SCALE);
    return bitcast<vec4f>(textureGather(0, layer_scene, nearest, middle)).wzxy;
}
