// `blend = nearest`. A pixel keeps only the depth and rank of its nearest point, and a count of its
// points. The winner is shaded again when the pixel is resolved, so colour takes no bits from
// depth.

// #import draw/pixel
// #import params
// #import points/disc
// #import points/fragment
// #import points/framebuffer
// #import points/primitive/point
// #import points/resolve
// #import workgroup_table
// #expect draw/generated
// #expect draw/source
// #expect points/blend/nearest
// #expect points/generated
// #provide points/blend
// #provide workgroup_table

// The plane that counts points, for `density_glow`.
const COUNTS = 1u;

var<workgroup> bucket_keys: array<atomic<Word>, BUCKETS>;
var<workgroup> bucket_counts: array<atomic<u32>, BUCKETS>;

fn clear_bucket(bucket: u32) {
    atomicStore(&bucket_keys[bucket], Word());
    atomicStore(&bucket_counts[bucket], 0u);
}

// An atomic max that reads first: most points lose, and a read costs less than an atomic.
fn store_max(plane: u32, address: u32, key: Word) {
    let before = atomicLoad(&planes[word_of(plane, address)]);
    if before < key {
        atomicMax(&planes[word_of(plane, address)], key);
        mark_tile(address, before);
    }
}

fn blend_fragment(frag: Fragment, second_pass: bool) {
    let key = key_of(frag, second_pass);
    if key == Word() {
        return;
    }
    let bucket = bucket_for(frag.address);
    if bucket == BUCKETS {
        submit_key(frag.address, key, 1u, second_pass);
        return;
    }
    atomicAdd(&bucket_counts[bucket], 1u);
    if atomicLoad(&bucket_keys[bucket]) < key {
        atomicMax(&bucket_keys[bucket], key);
    }
}

fn flush_bucket(bucket: u32, address: u32, second_pass: bool) {
    submit_key(address, atomicLoad(&bucket_keys[bucket]), atomicLoad(&bucket_counts[bucket]), second_pass);
}

// Each page of particles resolves the pixels that it has won. The first page also resolves the
// empty pixels.
fn resolve_pixel(pixel: vec2u, address: u32) -> Resolved {
    let winner = winner_at(address);
    let element = ~winner.rank - params.earlier_elements;
    if winner.rank == 0u || element >= params.elements {
        return Resolved(winner.rank == 0u && params.earlier_elements == band.first_element, vec4f(), 0u, 0.0);
    }
    forget_winner(address);
    let it = particle(slot_of(element), vec2f());
    var shown = point_color(it);
    if SOFT {
        shown *= visibility(pixel, winner.depth);
    }
    if GLOWS {
        let gain = 1.0 + it.density_glow * log2(f32(u32(take_word(COUNTS, address))));
        shown = vec4f(clamp_light(shown.rgb * gain), shown.a);
    }
    return Resolved(true, shown, blur_steps(it.blur), winner.depth);
}

struct Winner {
    depth: f32,
    rank: u32,
}
