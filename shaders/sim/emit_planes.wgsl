// An `emit` keeps planes in the scratch buffer, each with a word for every lane of the parents'
// dispatch: how many children, then the total of each block of lanes, then the payload.

// #import sim/bindings

const SCAN_BLOCK = 1024u;

// The children of all lanes before `lane`, once the counts have been scanned.
fn children_before(site: u32, lanes: u32, lane: u32) -> u32 {
    if lane == 0u {
        return 0u;
    }
    return scratch[site + lane - 1u] + scratch[site + lanes + (lane - 1u) / SCAN_BLOCK];
}
