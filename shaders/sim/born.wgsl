// Each child finds its own parent, so the work is even however many children one parent has.
// `params.extra` holds where the `emit`'s planes are, and how long.
fn origin_of(spot: Spot) -> Origin {
    let parents = table[spot.job + 2u];
    if !EMITTED || parents.y == 0u {
        return Origin();
    }
    let skipped = counter(table[spot.job + 1u].z + 3u);
    let earlier = children_before(params.parent_planes, params.parent_lanes, parents.x);
    let child = skipped + spot.offset;
    var low = parents.x;
    var high = parents.y;
    var first_sibling = 0u;
    while high - low > 1u {
        let middle = (low + high) >> 1u;
        let before = children_before(params.parent_planes, params.parent_lanes, middle) - earlier;
        if before <= child {
            low = middle;
            first_sibling = before;
        } else {
            high = middle;
        }
    }
    return Origin(0u, child - first_sibling, low, true);
}

fn visit(spot: Spot) {
    born(spot, origin_of(spot));
}
