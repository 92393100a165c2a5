// #import layers/composite_bindings
// #import layers/depth_block
// #provide layers/gather

// WebGL2 has no `textureGather`.
fn gather_layer_depths(first: vec2i) -> vec4f {
    return load_block(layer_scene, first);
}
