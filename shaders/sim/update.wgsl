fn visit(spot: Spot) {
    update(spot);
}
