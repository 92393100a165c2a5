//! Running a recipe on scattered particles: they are gathered into one block, with their uniforms
//! as further columns, and the results are scattered back.
//!
//! A run over a block has a fixed cost, which 64 instances of four particles then share.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{
    Pool, Run, Segment, Vm,
    interpreter::{LANES, Row},
    pool::{Ring, Store},
    recipe::Variants,
    span::{Layout, Particles, Span},
};

/// Which particle is in each lane of a packed block.
pub(super) struct Lanes {
    pub owners: [u32; LANES],
    pub indices: [u32; LANES],
    /// Ranges of lanes whose [offsets](Segment::offset) are consecutive, with the first offset.
    pub parts: Vec<(Range<usize>, usize)>,
    records: [u32; LANES],
    /// Where each particle's first column is among the pool's rings.
    addresses: [u32; LANES],
    len: usize,
    /// Whether some particle is in a block, and so has no address.
    has_blocks: bool,
}

/// A block that is being filled.
pub(super) struct Packing {
    lanes: Lanes,
    block: Vec<Row>,
}

impl Packing {
    fn new() -> Box<Self> {
        let lanes = Lanes {
            owners: [0; LANES],
            indices: [0; LANES],
            parts: Vec::new(),
            records: [0; LANES],
            addresses: [0; LANES],
            len: 0,
            has_blocks: false,
        };
        Box::new(Self { lanes, block: Vec::new() })
    }
}

impl Pool {
    /// Packs the segments of the owners that have rings. Returns whether there were no others.
    pub(super) fn pack_rings(
        &mut self,
        run: Run,
        recipe: &Variants,
        vm: &mut Vm,
        work: impl FnMut(Span, &mut Vm),
    ) -> bool {
        self.pack(run, recipe, false, vm, work)
    }

    /// Packs the run's segments, passing over those in blocks unless `with_blocks`. Returns whether
    /// none was passed over.
    pub(super) fn pack(
        &mut self,
        run: Run,
        recipe: &Variants,
        with_blocks: bool,
        vm: &mut Vm,
        mut work: impl FnMut(Span, &mut Vm),
    ) -> bool {
        let mut packing = vm.packing.take().unwrap_or_else(Packing::new);
        let mut is_complete = true;
        for &Segment { owner, record, particles: Range { mut start, end }, mut offset } in
            run.segments
        {
            let ring = match self.stores.get(owner as usize) {
                Some(Store::Ring(ring)) => Some(*ring),
                _ if with_blocks => None,
                _ => {
                    is_complete = false;
                    continue;
                }
            };
            while start < end {
                let lanes = &mut packing.lanes;
                let new = lanes.len..LANES.min(lanes.len + (end - start) as usize);
                lanes.has_blocks |= ring.is_none();
                for (lane, index) in new.clone().zip(start..) {
                    lanes.owners[lane] = owner;
                    lanes.records[lane] = record;
                    lanes.indices[lane] = index as u32;
                    lanes.addresses[lane] = self
                        .address(ring.unwrap_or(Ring { base: 0, mask: 0 }), index as u32)
                        as u32;
                }
                match lanes.parts.last_mut() {
                    Some((last, first)) if *first + last.len() == offset => last.end = new.end,
                    _ => lanes.parts.push((new.clone(), offset)),
                }
                lanes.len = new.end;
                start += new.len() as u64;
                offset += new.len();
                if new.end == LANES {
                    self.run_packed(run, recipe, &mut packing, vm, &mut work);
                }
            }
        }
        if packing.lanes.len > 0 {
            self.run_packed(run, recipe, &mut packing, vm, &mut work);
        }
        vm.packing = Some(packing);
        is_complete
    }

    fn run_packed(
        &mut self,
        run: Run,
        recipe: &Variants,
        Packing { lanes, block }: &mut Packing,
        vm: &mut Vm,
        work: &mut impl FnMut(Span, &mut Vm),
    ) {
        let records = &lanes.records[..lanes.len];
        let shares_uniforms = records[0] == records[lanes.len - 1];
        let rows = self.columns + if shares_uniforms { 0 } else { run.record_words };
        block.resize(block.len().max(rows), Row::zeroed());
        let block = &mut block[..rows];
        for &column in &recipe.reads {
            let row = block[usize::from(column)].words_mut();
            self.zip_column(lanes, column, row, |stored, packed| *packed = *stored);
        }
        for (uniform, row) in block[self.columns..].iter_mut().enumerate() {
            let words = &run.records[uniform..];
            for (word, &record) in row.words_mut().iter_mut().zip(records) {
                *word = words[record as usize * run.record_words];
            }
        }
        let span = Span {
            recipe: if shares_uniforms { &recipe.shared } else { &recipe.per_lane },
            block,
            environment: run.environment(records[0]),
            particles: Particles { lanes: 0..lanes.len, layout: Layout::Packed(lanes) },
        };
        work(span, vm);
        for &column in &recipe.writes {
            let row = block[usize::from(column)].words_mut();
            self.zip_column(lanes, column, row, |stored, packed| *stored = *packed);
        }
        lanes.parts.clear();
        lanes.len = 0;
        lanes.has_blocks = false;
    }

    /// Calls `copy` for each lane, with its particle's stored word of `column` and its word of `row`.
    #[inline(always)]
    fn zip_column(
        &mut self,
        lanes: &Lanes,
        column: u16,
        row: &mut [u32; LANES],
        copy: impl Fn(&mut u32, &mut u32),
    ) {
        let (row, column) = (&mut row[..lanes.len], usize::from(column));
        if lanes.has_blocks {
            for (lane, packed) in row.iter_mut().enumerate() {
                copy(self.word_mut(lanes.owners[lane], lanes.indices[lane].into(), column), packed);
            }
            return;
        }
        let words = &mut self.rings[column..];
        for (packed, &address) in row.iter_mut().zip(&lanes.addresses) {
            copy(&mut words[address as usize], packed);
        }
    }
}
