// Atomics on one address take turns, so a crowd in one pixel or cell would hold up the whole device.
// A workgroup therefore adds up what it can in its own memory first. Each of its threads looks
// after one seat, which goes to the first address that asks for it.

const SEATS = 256u;

// Each seat's address, counted from 1.
var<workgroup> seated: array<atomic<u32>, SEATS>;

// Every thread of the workgroup calls this first.
fn clear_seats(place: u32) {
    atomicStore(&seated[place], 0u);
    clear_seat(place);
    workgroupBarrier();
}

// Gives `SEATS` if another address has the seat.
fn seat_for(address: u32) -> u32 {
    let seat = (address * 0x9e3779b1u) >> 24u;
    var holder = atomicLoad(&seated[seat]);
    if holder == 0u {
        let claim = atomicCompareExchangeWeak(&seated[seat], 0u, address + 1u);
        holder = select(claim.old_value, address + 1u, claim.exchanged);
    }
    return select(SEATS, seat, holder == address + 1u);
}
