// Low cloud, lit from below by the city.

// #import stage/air
// #import stage/pattern
// #import stage/uniforms

struct Sky {
    @builtin(position) clip: vec4f,
    @location(0) ray: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Sky {
    let corner = quad_corner(index);
    let ray = uniforms.world_from_view * vec4f(corner * uniforms.extent * uniforms.perspective, -1.0, 0.0);
    return Sky(vec4f(corner, 1.0, 1.0), ray.xyz);
}

@fragment
fn fragment(in: Sky) -> @location(0) vec4f {
    let direction = normalize(in.ray);
    let overhead = direction.xz / (abs(direction.y) + 0.16);
    let broad = noise(overhead * 1.3);
    let cloud = broad.x + 0.5 * noise(overhead * 3.4 + broad.yz).x;
    let shade = 1.0 + cloud * 1.25 * smoothstep(0.02, 0.2, direction.y);
    return vec4f(air_glow(direction) * shade, 1.0);
}
