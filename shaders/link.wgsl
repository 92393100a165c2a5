// One emitter of one instance, as the game's own kernels see it.

// A particle's attributes, in world space.
struct MizzleParticle {
    position: vec3f,
    velocity: vec3f,
    life: f32,
    size: f32,
    color: vec3f,
    alpha: f32,
    angle: f32,
    age: f32,
}

struct MizzleQueue {
    length: atomic<u32>,
    // For each particle, 1 and then its attributes.
    records: array<array<f32, 15>>,
}

struct MizzleSlots {
    to_world: mat4x4f,
    // The number of slots in `rows`.
    span: u32,
    row_words: u32,
    // The seconds from the last step to the moment of display.
    lead: f32,
    // For each slot, whether it is alive, its `index` and then its attributes.
    rows: array<u32>,
}

// A particle with the language's defaults.
fn mizzle_particle_at(position: vec3f) -> MizzleParticle {
    return MizzleParticle(position, vec3f(), 1.0, 0.1, vec3f(1.0), 1.0, 0.0, 0.0);
}

// Emits one particle, whose `born` reads `it` as its `parent`. False if the `inlet` is full.
fn mizzle_emit(it: MizzleParticle) -> bool {
    let index = atomicAdd(&mizzle_queue.length, 1u);
    // The last record is spare, so that an emitter with no inlet has a queue too.
    if index >= arrayLength(&mizzle_queue.records) - 1u {
        return false;
    }
    mizzle_queue.records[index] = array(
        1.0, it.position.x, it.position.y, it.position.z, it.velocity.x, it.velocity.y, it.velocity.z,
        it.life, it.size, it.color.r, it.color.g, it.color.b, it.alpha, it.angle, it.age,
    );
    return true;
}

// The number of slots. Every live particle is in a slot below this.
fn mizzle_span() -> u32 {
    return mizzle_slots.span;
}

fn mizzle_word(slot: u32, word: u32) -> u32 {
    return mizzle_slots.rows[slot * mizzle_slots.row_words + word];
}

fn mizzle_number(slot: u32, nth: u32) -> f32 {
    return bitcast<f32>(mizzle_word(slot, 2u + nth));
}

fn mizzle_vector(slot: u32, first: u32) -> vec3f {
    return vec3f(mizzle_number(slot, first), mizzle_number(slot, first + 1u), mizzle_number(slot, first + 2u));
}

fn mizzle_is_alive(slot: u32) -> bool {
    return slot < mizzle_span() && mizzle_word(slot, 0u) != 0u;
}

// The particle's `index`, which stays the same while its slot may change from frame to frame.
fn mizzle_index(slot: u32) -> u32 {
    return mizzle_word(slot, 1u);
}

// A live particle, as the last step left it.
fn mizzle_particle(slot: u32) -> MizzleParticle {
    return MizzleParticle(
        (mizzle_slots.to_world * vec4f(mizzle_vector(slot, 0u), 1.0)).xyz,
        (mizzle_slots.to_world * vec4f(mizzle_vector(slot, 3u), 0.0)).xyz,
        mizzle_number(slot, 6u),
        mizzle_number(slot, 7u),
        mizzle_vector(slot, 8u),
        mizzle_number(slot, 11u),
        mizzle_number(slot, 12u),
        mizzle_number(slot, 13u),
    );
}

// One component of the particle's `attr`s, numbered from 0 in the order of their declaration.
fn mizzle_attribute(slot: u32, component: u32) -> f32 {
    return mizzle_number(slot, 14u + component);
}

// The particle's position, extrapolated to the moment of display.
fn mizzle_drawn_at(slot: u32) -> vec3f {
    let it = mizzle_particle(slot);
    return it.position + it.velocity * mizzle_slots.lead;
}
