// #import draw/view
// #expect draw/generated

// Lights a flat shape as if it were a ball or a tube. `in.normal` lies in the shape's plane and
// grows towards its edge. A `FACED` shape is lit as flat, from either side.
fn normal_of(in: Varyings) -> vec3f {
    let outward = towards_eye(in.world);
    if FACED {
        let normal = direction_or(in.normal, outward);
        return select(-normal, normal, dot(normal, outward) >= 0.0);
    }
    return direction_or(in.normal + outward * sqrt(max(1.0 - dot(in.normal, in.normal), 0.0)), outward);
}
