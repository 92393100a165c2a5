// #import draw/view
// #expect draw/generated

// A flat shape is lit as a ball or a tube: `in.normal` lies in its plane and grows towards its edge.
fn normal_of(in: Varyings) -> vec3f {
    let outward = towards_eye(in.world);
    if FACED {
        let normal = direction_or(in.normal, outward);
        return select(-normal, normal, dot(normal, outward) >= 0.0);
    }
    return direction_or(in.normal + outward * sqrt(max(1.0 - dot(in.normal, in.normal), 0.0)), outward);
}
