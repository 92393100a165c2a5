// Rasterizes a small quad as the hardware would: at the centre of each pixel, in perspective.

// A corner as a homogeneous point, measured from a pixel near it so that little is rounded away.
fn from_origin(clip: vec4f, origin: vec2f) -> vec3f {
    return vec3f(place_of(clip) - origin, 1.0) * clip.w;
}

// The workgroup's entry in the list of leftovers.
var<workgroup> entry: array<atomic<u32>, MASKS + 1u>;

fn begin_group(place: u32) {
    if place <= MASKS {
        atomicStore(&entry[place], 0u);
    }
}

fn end_group(group: u32, place: u32) {
    if place <= MASKS && group < entry_count() {
        notes[entry_of(group) + place] = atomicLoad(&entry[place]);
    }
}

fn draw_element(element: u32, again: bool) {
    let quad = footprint_of(shown_particle(spot_of(element), vec2f()));
    if quad.large {
        atomicAdd(&entry[0], 1u);
        atomicOr(&entry[1u + element / 32u % MASKS], 1u << (element % 32u));
    }
    if !quad.small {
        return;
    }
    let low = vec2i(max(ceil(quad.low - 0.5), vec2f(0.0, f32(band.top))));
    let end = vec2i(min(floor(quad.high - 0.5) + 1.0, vec2f(view.size.x, min(view.size.y, f32(band.top + band.rows)))));
    let origin = vec2f(low) + 0.5;
    let first = from_origin(quad.first.clip, origin);
    let along = from_origin(quad.along.clip, origin) - first;
    let across = from_origin(quad.across.clip, origin) - first;
    // The inverse of the map from the quad to the picture, up to a factor.
    let to_quad = mat3x3f(cross(across, first), cross(first, along), cross(along, across));
    let columns = max(end.x - low.x, 0);
    var offset = vec2i();
    var left = columns * (end.y - low.y);
    while left > 0 {
        // Each thread first finds its next pixel, so that all of a warp then shade together.
        var share = vec2f();
        var pixel = vec2i();
        var covered = false;
        for (; left > 0 && !covered; left--) {
            let weights = vec3f(vec2f(offset), 1.0) * to_quad;
            share = weights.xy / weights.z;
            pixel = low + offset;
            covered = weights.z != 0.0 && all(share >= vec2f()) && all(share < vec2f(1.0));
            offset = select(offset + vec2i(1, 0), vec2i(0, offset.y + 1), offset.x + 1 == columns);
        }
        if covered {
            draw_pixel(quad, share, vec2u(pixel), element);
        }
    }
}

fn draw_pixel(quad: Footprint, share: vec2f, pixel: vec2u, element: u32) {
    let weights = vec3f(1.0 - share.x - share.y, share);
    var in = quad.first;
    in.at = vec4f(share * 2.0 - 1.0, in.at.zw);
    in.world += (quad.along.world - in.world) * share.x + (quad.across.world - in.world) * share.y;
    in.normal = mat3x3f(in.normal, quad.along.normal, quad.across.normal) * weights;
    let surface = surface_at(in);
    let depth = depth_of(in.world);
    let shown = storable(surface.color * surface.alpha + surface.glow) * unhidden(pixel, depth);
    if any(shown > vec3f()) {
        let address = (pixel.y - band.top) * u32(view.size.x) + pixel.x;
        land(Hit(true, address, depth, element + address, vec4f(shown, 0.0), 0u), false);
    }
}
