// An `emit` hands its children over in planes of the scratch buffer. A plane has one word for each
// lane of the parents' dispatch. Plane 0 holds the child counts, plane 1 the total of each block of
// lanes, and the rest the payload.

// #import sim/bindings

const SCAN_BLOCK = 1024u;

// The number of children of all lanes before `lane`, once `scan.wgsl` has run. `site` is the first
// word of the planes.
fn children_before(site: u32, lanes: u32, lane: u32) -> u32 {
    if lane == 0u {
        return 0u;
    }
    return scratch[site + lane - 1u] + scratch[site + lanes + (lane - 1u) / SCAN_BLOCK];
}
