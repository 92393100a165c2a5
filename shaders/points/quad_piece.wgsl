// Rasterizes a piece of a small quad as the hardware would: at the centre of each pixel, in perspective.

// #import draw/pixel
// #import draw/view
// #import points/footprint
// #import points/fragment
// #import points/framebuffer
// #expect points/blend

// A corner as a homogeneous point, measured from a pixel near it so that little is rounded away.
fn from_origin(clip: vec4f, origin: vec2f) -> vec3f {
    return vec3f(screen_position(clip) - origin, 1.0) * clip.w;
}

fn draw_piece(quad: Footprint, nth: u32, element: u32) {
    // All of a quad's pieces compute the same mapping, so that each pixel falls in exactly one of
    // them.
    let origin = floor(screen_position(quad.first.clip)) + 0.5;
    let first = from_origin(quad.first.clip, origin);
    let along = from_origin(quad.along.clip, origin) - first;
    let across = from_origin(quad.across.clip, origin) - first;
    // Maps a screen position to the quad's own coordinates, up to a homogeneous factor.
    let to_quad = mat3x3f(cross(across, first), cross(first, along), cross(along, across));

    let pieces = vec2f(quad.pieces);
    let piece = vec2f(vec2u(nth % quad.pieces.x, nth / quad.pieces.x));
    let sides = mat2x3f(along / pieces.x, across / pieces.y);
    let corner = first + sides * piece;
    let corners = transpose(mat4x3f(corner, corner + sides[0], corner + sides[1], corner + sides[0] + sides[1]));
    let x = corners[0] / corners[2];
    let y = corners[1] / corners[2];
    let top_left = vec2f(0.0, f32(band.top)) + 0.5 - origin;
    let bottom_right = vec2f(view.size.x, min(view.size.y, f32(band.top + band.rows))) - 0.5 - origin;
    let low = max(ceil(vec2f(min_of(x), min_of(y)) - 0.01), top_left);
    let high = min(floor(vec2f(max_of(x), max_of(y)) + 0.01), bottom_right);

    let extent = clamp(high - low + 1.0, vec2f(), vec2f(256.0));
    var left = u32(extent.x * extent.y);
    var next = low;
    while left > 0u {
        // Each thread first finds its next pixel, so that all of a warp then shade together.
        var in_quad = vec2f();
        var offset = vec2f();
        var covered = false;
        for (; left > 0u && !covered; left--) {
            offset = next;
            next = select(next + vec2f(1.0, 0.0), vec2f(low.x, next.y + 1.0), next.x >= high.x);
            let weights = vec3f(offset, 1.0) * to_quad;
            in_quad = weights.xy / weights.z;
            covered = weights.z != 0.0 && all(floor(in_quad * pieces) == piece);
        }
        if covered {
            draw_pixel(quad, in_quad, vec2u(origin + offset), element);
        }
    }
}

fn draw_pixel(quad: Footprint, in_quad: vec2f, pixel: vec2u, element: u32) {
    let weights = vec3f(1.0 - in_quad.x - in_quad.y, in_quad);
    var in = quad.first;
    in.at = vec4f(in_quad * 2.0 - 1.0, in.at.zw);
    in.world += (quad.along.world - in.world) * in_quad.x + (quad.across.world - in.world) * in_quad.y;
    in.normal = mat3x3f(in.normal, quad.along.normal, quad.across.normal) * weights;
    let surface = surface_at(in);
    let depth = depth_of(in.world);
    let shown = clamp_light(surface.color * surface.alpha + surface.glow) * visibility(pixel, depth);
    if any(shown > vec3f()) {
        let address = (pixel.y - band.top) * u32(view.size.x) + pixel.x;
        blend_fragment(Fragment(true, address, depth, element + address, vec4f(shown, 0.0), 0u), false);
    }
}
