//! Running a recipe on scattered particles: they are gathered into one block, with their uniforms
//! as further columns, and the results are scattered back.
//!
//! A run over a block has a fixed cost, which 64 instances of four particles then share.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::{Mat4, Vec4};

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
    /// Where each particle's uniforms start among the run's records.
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
                let ring = ring.unwrap_or(Ring { base: 0, mask: 0 });
                for lane in new.clone() {
                    let index = (start as u32).wrapping_add((lane - new.start) as u32);
                    lanes.owners[lane] = owner;
                    lanes.records[lane] = record * run.record_words as u32;
                    lanes.indices[lane] = index;
                    lanes.addresses[lane] = self.address(ring, index) as u32;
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
        if lanes.has_blocks {
            for &column in &recipe.reads {
                for (lane, word) in
                    block[usize::from(column)].words_mut()[..lanes.len].iter_mut().enumerate()
                {
                    *word = *self.word_of(lanes, lane, column);
                }
            }
        } else if let Some((&first, &last)) =
            recipe.reads.iter().min().zip(recipe.reads.iter().max())
        {
            let (first, last) = (usize::from(first), usize::from(last));
            gather(&self.rings[first..], &lanes.addresses[..lanes.len], &mut block[first..=last]);
        }
        gather(run.records, records, &mut block[self.columns..]);
        let span = Span {
            recipe: if shares_uniforms { &recipe.shared } else { &recipe.per_lane },
            block,
            environment: run.environment(records[0] as usize),
            particles: Particles { lanes: 0..lanes.len, layout: Layout::Packed(lanes) },
        };
        work(span, vm);
        for &column in &recipe.writes {
            let row = &block[usize::from(column)].words()[..lanes.len];
            if lanes.has_blocks {
                for (lane, &word) in row.iter().enumerate() {
                    *self.word_of(lanes, lane, column) = word;
                }
            } else {
                let words = &mut self.rings[usize::from(column)..];
                for (&word, &address) in row.iter().zip(&lanes.addresses) {
                    words[address as usize] = word;
                }
            }
        }
        lanes.parts.clear();
        lanes.len = 0;
        lanes.has_blocks = false;
    }

    fn word_of(&mut self, lanes: &Lanes, lane: usize, column: u16) -> &mut u32 {
        self.word_mut(lanes.owners[lane], lanes.indices[lane].into(), column.into())
    }
}

/// Copies the words that start at each of `addresses` into one lane of `rows`.
fn gather(words: &[u32], addresses: &[u32], rows: &mut [Row]) {
    let (quads, rest) = addresses.as_chunks::<4>();
    let done = if rows.len() < 4 { 0 } else { quads.len() * 4 };
    for first in (0..rows.len()).step_by(4).take_while(|_| done > 0) {
        // The last four rows may overlap the four before them.
        let first = first.min(rows.len() - 4);
        let (words, rows) = (&words[first..], &mut rows[first..first + 4]);
        for (nth, quad) in quads.iter().enumerate().take(LANES / 4) {
            let read = |address: u32| {
                Vec4::from_slice(bytemuck::cast_slice(&words[address as usize..][..4]))
            };
            // A matrix's transpose is a few vector shuffles, which leave every bit as it is.
            let columns =
                Mat4::from_cols(read(quad[0]), read(quad[1]), read(quad[2]), read(quad[3]))
                    .transpose();
            for (row, column) in rows.iter_mut().zip(bytemuck::cast::<_, [[u32; 4]; 4]>(columns)) {
                row.words_mut()[nth * 4..][..4].copy_from_slice(&column);
            }
        }
    }
    let rest = if done == 0 { addresses } else { rest };
    for (nth, row) in rows.iter_mut().enumerate() {
        for (word, &address) in row.words_mut()[done..].iter_mut().zip(rest) {
            *word = words[address as usize + nth];
        }
    }
}
