// Anti-aliasing in the manner of FXAA: find each edge's direction and blur along it.

// #import stage/fullscreen

// Roughly how bright a colour will look after tone mapping.
fn lightness(color: vec3f) -> f32 {
    let light = dot(color, vec3f(0.35, 0.45, 0.2));
    return sqrt(light / (light + 0.5));
}

fn lightness_at(uv: vec2f) -> f32 {
    return lightness(tap(uv));
}

// The mean of two taps, weighted so that a very bright side cannot swamp the other.
fn pair(uv: vec2f, offset: vec2f) -> vec3f {
    let a = tap(uv - offset);
    let b = tap(uv + offset);
    return mix(a, b, (1.0 + brightness(a)) / (2.0 + brightness(a) + brightness(b)));
}

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let center = textureLoad(source, vec2i(in.pixel.xy), 0).rgb;
    let d = texel() * 0.5;
    let e = vec2f(d.x, -d.y);
    let corners = vec4f(
        lightness_at(in.uv - d),
        lightness_at(in.uv + e),
        lightness_at(in.uv - e),
        lightness_at(in.uv + d),
    );
    let lowest = min(min(corners.x, corners.y), min(corners.z, corners.w));
    let highest = max(max(corners.x, corners.y), max(corners.z, corners.w));
    if highest - lowest < 0.025 {
        return vec4f(center, 1.0);
    }

    let edge = corners * mat2x4f(-1.0, -1.0, 1.0, 1.0, 1.0, -1.0, 1.0, -1.0);
    let along = edge / (length(edge) + 1e-6);
    let near = pair(in.uv, along * d);
    // An edge that is nearly vertical or horizontal has long stair steps, and needs a longer blur.
    let slant = min(abs(along.x), abs(along.y));
    let far_offset = clamp(along / (slant * 6.0 + 1e-3), vec2f(-2.0), vec2f(2.0));
    let wide = (near + pair(in.uv, far_offset * texel())) * 0.5;
    let strayed = lightness(wide) < lowest || lightness(wide) > highest;
    return vec4f(select(wide, near, strayed), 1.0);
}
