// The buffers of every kernel.

// #provide storage

@group(0) @binding(1) var<storage> table: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> state: array<u32>;
// An emitter's particle counts, then the window headers of the rings that `emit` fills.
@group(0) @binding(3) var<storage, read_write> counters: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> scratch: array<u32>;
// An effect's lists and grids.
@group(0) @binding(5) var<storage, read_write> data: array<f32>;
// This step's deposits: a low and a high word for each word of `data`.
@group(0) @binding(6) var<storage, read_write> sums: array<atomic<u32>>;

// Indices in `counters`.
const BORN = 1u;
const DROPPED = 2u;

fn counter(at: u32) -> u32 {
    return atomicLoad(&counters[at]);
}
