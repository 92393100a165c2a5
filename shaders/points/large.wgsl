// The quads that the kernel has left to the raster hardware.
fn shape(element: u32, corner: vec2f) -> Varyings {
    let it = shown_particle(spot_of(element), corner);
    if !footprint_of(it).large {
        return nothing();
    }
    return corner_of(it, corner);
}
