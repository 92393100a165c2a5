// Shades a pixel: the draw's own code, then coverage, soft fading, lighting and haze.

// #import draw/light
// #import draw/particle
// #import draw/view
// #import operations
// #import params
// #expect draw/generated
// #expect draw/geometry
// #expect draw/host_light

// Clamps colour to what a half float holds, and turns negative numbers, infinity and NaN into 0. It
// compares bits: positive floats sort as their bits do, and the rest have greater bits.
fn clamp_light(light: vec3f) -> vec3f {
    let bits = bitcast<vec3u>(light);
    // WebGL2 cannot select among integers by a vector.
    return bitcast<vec3f>(min(bits, bitcast<vec3u>(vec3f(65000.0))) * vec3u(bits < vec3u(0x7f800000u)));
}

fn surface_at(in: Varyings) -> Surface {
    let normal = normal_of(in);
    var surface = shade(in, in.at.xy, normal);
    var fade = in.at.z;
    if !SHADED {
        fade *= coverage(in.at.xy, in.at.w);
    }
    if READS_SCENE && view.has_scene != 0u {
        let ahead = scene_depth(vec2i(in.clip.xy)) - depth_of(in.world);
        fade *= saturate(ahead / max(params.soft, 1e-5));
    }
    if TINTED {
        surface.color *= in.tint;
    }
    if LIT {
        let haze = haze_at(in.world);
        let light = host_light(in.world, normal, built_in_light(in.world, normal));
        surface.color = mix(surface.color * light, select(view.haze_color, vec3f(), ADDS), haze);
        surface.glow *= 1.0 - haze;
    }
    let alpha = clamp(bitcast<f32>(finite(surface.alpha)), 0.0, select(1.0, 65000.0, ADDS));
    return Surface(clamp_light(surface.color), alpha * fade, clamp_light(surface.glow * fade));
}
