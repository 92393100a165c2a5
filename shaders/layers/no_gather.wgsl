// WebGL2 has no `textureGather`.
fn square_of_layer(first: vec2i) -> vec4f {
    return loaded_square(layer_scene, first);
}
