// A file with no emitter is a library: another effect brings in its functions with `use`.

// The point that is `share` of the way along a jagged bolt. Each `seed` gives another bolt.
fn bolt(from, to, share, seed, jag = 0.15) {
    let offset = (0, 0, 0)
    for octave in 0..3 {
        let at = (share * 3 * exp2(octave), seed + octave * 17)
        offset += (noise(at), noise(at + 40), noise(at + 80)) * pow(0.6, octave)
    }
    mix(from, to, share) + offset * jag * distance(from, to) * sin(share * pi)
}
