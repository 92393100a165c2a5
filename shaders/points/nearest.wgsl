// `blend = nearest`. A pixel keeps only who its nearest point is, and how many it has. The winner's
// colour is worked out afterwards, so it loses no bits to the depth.

const COUNTS = 1u;

var<workgroup> best: array<atomic<Word>, SEATS>;
var<workgroup> met: array<atomic<u32>, SEATS>;

fn clear_seat(seat: u32) {
    atomicStore(&best[seat], Word());
    atomicStore(&met[seat], 0u);
}

// Most points lose, and to read costs less than an atomic that changes nothing.
fn raise(plane: u32, address: u32, key: Word) {
    let before = atomicLoad(&planes[word_of(plane, address)]);
    if before < key {
        atomicMax(&planes[word_of(plane, address)], key);
        touch(address, before);
    }
}

fn land(hit: Hit, again: bool) {
    let key = key_of(hit, again);
    if key == Word() {
        return;
    }
    let seat = seat_for(hit.address);
    if seat == SEATS {
        contend(hit.address, key, 1u, again);
        return;
    }
    atomicAdd(&met[seat], 1u);
    if atomicLoad(&best[seat]) < key {
        atomicMax(&best[seat], key);
    }
}

fn empty_seat(seat: u32, address: u32, again: bool) {
    contend(address, atomicLoad(&best[seat]), atomicLoad(&met[seat]), again);
}

// Each page of particles develops the pixels that it has won, and the first also the empty ones.
fn developed(pixel: vec2u, address: u32) -> Developed {
    let winner = winner_at(address);
    let element = ~winner.rank - params.earlier_elements;
    if winner.rank == 0u || element >= params.elements {
        return Developed(winner.rank == 0u && params.earlier_elements == band.first_element, vec4f(), 0u, 0.0);
    }
    forget_winner(address);
    let it = particle(spot_of(element), vec2f());
    var shown = light_of(it);
    if SOFT {
        shown *= unhidden(pixel, winner.depth);
    }
    if GLOWS {
        let gain = 1.0 + it.density_glow * log2(f32(u32(take(COUNTS, address))));
        shown = vec4f(storable(shown.rgb * gain), shown.a);
    }
    return Developed(true, shown, blur_steps(it.blur), winner.depth);
}

struct Winner {
    depth: f32,
    rank: u32,
}
