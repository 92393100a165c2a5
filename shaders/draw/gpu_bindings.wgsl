// Group 0 of a draw of GPU particles: the simulation's buffers, read-only.

// #provide storage

@group(0) @binding(1) var<storage> table: array<vec4u>;
@group(0) @binding(2) var<storage> state: array<u32>;
@group(0) @binding(3) var<storage> counters: array<u32>;
@group(0) @binding(4) var<storage> data: array<f32>;
// For a sorted draw, the (key, element) pairs in order.
@group(0) @binding(5) var<storage> pairs: array<vec2u>;

fn counter(at: u32) -> u32 {
    return counters[at];
}
