// The vertex shader for quads. It draws 256 to an instance, because GPUs are slow at instances of
// four vertices.

// #import draw/vertex
// #expect draw/generated
// #expect draw/quads

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> Varyings {
    let corner = vec2f(f32(vertex & 1u), f32((vertex >> 1u) & 1u)) * 2.0 - 1.0;
    return quad_vertex(element_at(batch * 256u + (vertex >> 2u)), corner);
}
