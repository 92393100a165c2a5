// #import draw/view
// #import operations

// The pixel that a point falls in, or (-1, -1) if the point is out of view.
fn pixel_of(position: vec3f) -> vec2i {
    let clip = clip_of(position);
    let screen = (clip.xy / clip.w * vec2f(0.5, -0.5) + 0.5) * view.size;
    let depth = depth_of(position);
    let is_number = finite(depth) == bitcast<u32>(depth);
    let between_planes = (clip.w > 0.0) & (clip.z >= 0.0) & (clip.z <= clip.w);
    let inside = all(screen >= vec2f()) & all(screen < view.size);
    return select(vec2i(-1), vec2i(screen), is_number & between_planes & inside);
}
