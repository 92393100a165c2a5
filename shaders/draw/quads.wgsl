// Quads come 256 to an instance: GPUs are slow at instances of four vertices.

@vertex
fn vertex(@builtin(vertex_index) vertex: u32, @builtin(instance_index) batch: u32) -> Varyings {
    let corner = vec2f(f32(vertex & 1u), f32((vertex >> 1u) & 1u)) * 2.0 - 1.0;
    return shape(element_at(batch * 256u + (vertex >> 2u)), corner);
}

// A flat shape is lit as a ball or a tube: `in.normal` lies in its plane and grows towards its edge.
fn normal_of(in: Varyings) -> vec3f {
    let outward = towards_eye(in.world);
    if FACED {
        let normal = direction_or(in.normal, outward);
        return select(-normal, normal, dot(normal, outward) >= 0.0);
    }
    return direction_or(in.normal + outward * sqrt(max(1.0 - dot(in.normal, in.normal), 0.0)), outward);
}
