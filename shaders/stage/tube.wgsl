// Lines of any thickness with smooth edges. A line thinner than a pixel is drawn wider and fainter.

// #import stage/air
// #import stage/uniforms

struct Tube {
    // Four points, packed end to end.
    @location(0) a: vec4f,
    @location(1) b: vec4f,
    @location(2) c: vec4f,
    @location(3) color_radius: vec4f,
}

struct Ribbon {
    @builtin(position) clip: vec4f,
    // Across the line and past each rounded end, in pixels times `w`, to undo perspective.
    @location(0) offsets_w: vec4f,
    @location(1) color: vec3f,
    // In pixels: the line's radius, and how far to each side its edge is blurred.
    @location(2) radius_blur: vec2f,
}

fn to_pixels(world: vec3f) -> vec2f {
    let clip = project(world);
    return clip.xy / max(clip.w, 1e-3) * uniforms.size * 0.5;
}

@vertex
fn vertex(@builtin(vertex_index) index: u32, tube: Tube) -> Ribbon {
    let before = tube.a.xyz;
    let start = vec3f(tube.a.w, tube.b.xy);
    let end = vec3f(tube.b.zw, tube.c.x);
    let after = tube.c.yzw;
    let corner = quad_corner(index);
    let at_end = corner.x > 0.0;
    let world = select(start, end, at_end);
    let clip = project(world);
    let nearest = min(project(start).z, project(end).z);
    if nearest < 0.0 || min(start.y, end.y) < uniforms.clip_below_y {
        return Ribbon(vec4f(0.0, 0.0, -1.0, 1.0), vec4f(0.0), vec3f(0.0), vec2f(1.0));
    }

    // Neighbouring stretches agree on the tangent where they meet, so they leave no gap.
    let behind = to_pixels(select(before, start, at_end));
    let ahead = to_pixels(select(end, after, at_end));
    let tangent = normalize(ahead - behind + vec2f(1e-3, 0.0));
    let pixels_per_metre = uniforms.size.y * 0.5 / (uniforms.extent.y * clip.w);
    let radius = tube.color_radius.w * pixels_per_metre;
    let blur = max(defocus(world) * 0.7 * pixels_per_metre, 1.0);
    let half_width = radius + blur;
    let rounded = vec2<bool>(all(before == start), all(after == end));
    let cap = select(0.0, half_width, select(rounded.x, rounded.y, at_end));
    let shift = tangent * corner.x * cap + vec2f(-tangent.y, tangent.x) * corner.y * half_width;
    let span = distance(to_pixels(start), to_pixels(end));
    let own_first = vec2f(cap, -span - cap);
    let past = select(vec2f(0.0), select(own_first, own_first.yx, at_end), rounded);

    let air = haze(world);
    return Ribbon(
        vec4f(clip.xy + shift * 2.0 / uniforms.size * clip.w, clip.zw),
        vec4f(corner.y * half_width, past, 1.0) * clip.w,
        mix(tube.color_radius.rgb, air.rgb, air.a),
        vec2f(radius, blur),
    );
}

@fragment
fn fragment(in: Ribbon) -> @location(0) vec4f {
    let offsets = in.offsets_w.xyz / in.offsets_w.w;
    let from_axis = length(vec2f(offsets.x, max(max(offsets.y, offsets.z), 0.0)));
    let radius = in.radius_blur.x / in.radius_blur.y;
    let across = from_axis / in.radius_blur.y;
    let edges = smoothstep(vec2f(-1.0), vec2f(1.0), across + vec2f(radius, -radius));
    let cover = edges.x - edges.y;
    // The tone curve would make a bright tube's faint edge look solid, and so jagged.
    let bright = saturate(max(in.color.r, max(in.color.g, in.color.b)));
    let peak = 2.0 * smoothstep(-1.0, 1.0, radius) - 1.0;
    return vec4f(in.color, cover * mix(1.0, cover / max(peak, 1e-4), bright * 0.8));
}
