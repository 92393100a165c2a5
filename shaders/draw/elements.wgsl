// On the GPU, an element is a lane or, for a trail, one of a lane's points.

fn spot_of(element: u32) -> Spot {
    var spot = locate(element / POINTS);
    spot.point = element % POINTS;
    return spot;
}
