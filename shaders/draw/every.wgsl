fn shape(element: u32, corner: vec2f) -> Varyings {
    let it = shown_particle(spot_of(element), corner);
    if it.shown == 0.0 {
        return nothing();
    }
    return corner_of(it, corner);
}
