// Blends an off-screen layer into the target, with depth-aware upsampling. Each pixel favours the
// nearby texels that are at its own depth, so that colour does not bleed across an edge.

// #import draw/encode
// #import draw/view
// #import layers/composite_bindings
// #import layers/fullscreen
// #expect draw/generated
// #expect layers/gather
// #expect layers/generated

// Depths that differ by less than this factor belong to one surface.
const SAME_SURFACE = 1.03;
const BRIGHTEST = 65000.0;

// A layer's colour, from the texels of its one or two textures.
fn premultiplied(first: vec4f, plain: vec4f) -> vec4f {
    if !TRANSLUCENT {
        return first;
    }
    let alpha = 1.0 - exp(-plain.a);
    return vec4f(first.rgb / max(first.a, 1e-6) * alpha + plain.rgb, alpha);
}

fn layer_at(texel: vec2i) -> vec4f {
    let most = vec4f(BRIGHTEST);
    return premultiplied(min(textureLoad(layer, texel, 0), most), min(textureLoad(plain_sums, texel, 0), most));
}

// Bilinear interpolation in which a texel weighs less the further its depth is from the pixel's.
fn bilateral(pixel: vec2f, at: vec2f, depths: vec4f) -> vec4f {
    let low = vec2i(max(floor(at), vec2f()));
    let high = vec2i(min(floor(at) + 1.0, ceil(view.size / PIXEL_SCALE) - 1.0));
    let past = fract(at);
    var weights = vec2f(1.0 - past.x, past.x).xyxy * vec2f(1.0 - past.y, past.y).xxyy;
    let own = vec4f(scene_depth(vec2i(pixel)));
    let apart = min(abs(depths - own) / max(min(depths, own), vec4f(0.01)) * 16.0, vec4f(100.0));
    weights /= select(vec4f(1.0), 1.0 + apart * apart * apart, view.has_scene != 0u);
    let texels = mat4x4f(layer_at(low), layer_at(vec2i(high.x, low.y)), layer_at(vec2i(low.x, high.y)), layer_at(high));
    return texels * weights / dot(weights, vec4f(1.0));
}

fn upsampled(pixel: vec2f) -> vec4f {
    let at = pixel / PIXEL_SCALE - 0.5;
    let uv = (at + 0.5) / ceil(view.size / PIXEL_SCALE);
    let first = textureSampleLevel(layer, linear, uv, 0.0);
    let plain = select(vec4f(), textureSampleLevel(plain_sums, linear, uv, 0.0), TRANSLUCENT);
    // A sum that has overflowed is NaN after filtering. Sums are never negative, so comparing bits
    // finds both NaN and zero.
    let greatest = max(bitcast<vec4u>(first), bitcast<vec4u>(plain));
    let peak = max(max(greatest.x, greatest.y), max(greatest.z, greatest.w));
    if peak == 0u {
        return vec4f();
    }
    let depths = gather_layer_depths(vec2i(floor(at)));
    if peak < bitcast<u32>(BRIGHTEST) && (view.has_scene == 0u || max_of(depths) <= min_of(depths) * SAME_SURFACE) {
        return premultiplied(first, plain);
    }
    return bilateral(pixel, at, depths);
}

@fragment
fn fragment(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    var light: vec4f;
    if PIXEL_SCALE == 1.0 {
        light = layer_at(vec2i(pixel.xy));
    } else {
        light = upsampled(pixel.xy);
    }
    if all(light == vec4f()) {
        discard;
    }
    return encode_for_target(light, false);
}
