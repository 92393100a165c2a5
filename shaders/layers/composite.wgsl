// Lays an off-screen layer over the picture. Each pixel takes its colour from the layer's nearest
// texels that lie at its own depth, so nothing bleeds across an edge.

@group(0) @binding(0) var layer: texture_2d<f32>;
@group(0) @binding(1) var plain_sums: texture_2d<f32>;
@group(0) @binding(2) var layer_scene: texture_2d<u32>;

fn layer_at(texel: vec2i) -> vec4f {
    let first = min(textureLoad(layer, texel, 0), vec4f(65000.0));
    if !TRANSLUCENT {
        return first;
    }
    let plain = min(textureLoad(plain_sums, texel, 0), vec4f(65000.0));
    let alpha = 1.0 - exp(-plain.a);
    return vec4f(first.rgb / max(first.a, 1e-6) * alpha + plain.rgb, alpha);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    if PIXEL_SCALE == 1.0 {
        return for_target(layer_at(vec2i(pixel.xy)), false);
    }
    let at = pixel.xy / PIXEL_SCALE - 0.5;
    let last = vec2i(ceil(view.size / PIXEL_SCALE)) - 1;
    var sum = vec4f();
    var total = 0.0;
    for (var i = 0; i < 4; i++) {
        let corner = vec2i(i & 1, i >> 1u);
        let texel = clamp(vec2i(floor(at)) + corner, vec2i(), last);
        let shares = select(1.0 - fract(at), fract(at), corner == vec2i(1));
        var weight = shares.x * shares.y;
        if view.has_scene != 0u {
            let own = scene_depth(vec2i(pixel.xy));
            let other = bitcast<f32>(textureLoad(layer_scene, texel, 0).x);
            let apart = min(abs(other - own) / max(min(other, own), 0.01) * 16.0, 100.0);
            weight /= 1.0 + apart * apart * apart;
        }
        sum += layer_at(texel) * weight;
        total += weight;
    }
    return for_target(sum / total, false);
}
