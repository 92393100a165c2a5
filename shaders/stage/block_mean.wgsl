// The mean of each block of 16 by 16 pixels, so that little has to be read back.

// #import stage/fullscreen

@fragment
fn fragment(in: Fullscreen) -> @location(0) vec4f {
    let first = vec2u(in.pixel.xy) * 16u;
    let last = min(first + 16u, textureDimensions(source));
    var sum = 0.0;
    for (var y = first.y; y < last.y; y++) {
        for (var x = first.x; x < last.x; x++) {
            sum += textureLoad(source, vec2u(x, y), 0).r;
        }
    }
    return vec4f(sum / 256.0);
}
