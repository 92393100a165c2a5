//! The storage of one emitter's particles, for all of its owners.
//!
//! An owner with many particles has blocks of its own, which recipes run on in place. An owner
//! with few has a small ring in memory that all owners share, because a block would be mostly
//! empty; see [`packing`](super::packing).

use std::{collections::VecDeque, mem, ops::Range};

use bytemuck::Zeroable;

use super::interpreter::{LANES, Row};

pub(super) const BLOCK: u64 = LANES as u64;
/// The most particles of a ring. Above this, packing costs more than it saves.
const MAX_RING: u64 = 32;
/// Rings have a power of two of slots, from 1 to [`MAX_RING`].
const RING_SIZES: usize = MAX_RING.ilog2() as usize + 1;
/// The most bytes of unused blocks that are kept for reuse.
const MAX_SPARE_BYTES: usize = 1 << 20;

/// One row for each column.
type Block = Box<[Row]>;

/// Particle `i` is lane `i % 256` of block `i / 256`, so no particle ever moves.
#[derive(Default)]
pub(super) struct Blocks {
    pub blocks: VecDeque<Block>,
    /// The number of the block at the front.
    pub first: u64,
}

/// Particle `i` is in slot `base + (i & mask)`, with its columns side by side.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    pub base: u32,
    pub mask: u32,
}

/// Where one owner's particles are.
#[derive(Default)]
pub(super) enum Store {
    #[default]
    Empty,
    Ring(Ring),
    Blocks(Box<Blocks>),
}

#[derive(Default)]
pub struct Pool {
    pub(super) columns: usize,
    /// By owner.
    pub(super) stores: Vec<Store>,
    /// The slots of all rings.
    pub(super) rings: Vec<u32>,
    ring_slots: u32,
    /// The bases of unused rings, by the logarithm of their size.
    free_rings: [Vec<u32>; RING_SIZES],
    spare_blocks: Vec<Block>,
    /// Empty lists of blocks, kept so that a burst does not allocate.
    #[expect(clippy::vec_box, reason = "the boxes themselves are reused")]
    spare_lists: Vec<Box<Blocks>>,
    block_bytes: u64,
}

impl Pool {
    pub fn new(columns: usize) -> Self {
        Self { columns, ..Self::default() }
    }

    pub fn bytes(&self) -> u64 {
        self.block_bytes + size_of_val(&*self.rings) as u64
    }

    /// Gives `owner` storage for exactly the particles of `window`. Those before `kept_end` exist
    /// already, and keep their values.
    #[inline]
    pub fn cover(&mut self, owner: u32, window: Range<u64>, kept_end: u64) {
        match self.stores.get(owner as usize) {
            Some(Store::Ring(ring)) if window.end - window.start <= u64::from(ring.mask) + 1 => {}
            _ => self.resize(owner, window, kept_end),
        }
    }

    /// Whether an owner has any storage.
    #[inline]
    pub fn has_storage(&self, owner: u32) -> bool {
        !matches!(self.stores.get(owner as usize), None | Some(Store::Empty))
    }

    /// Gives an owner that has no storage a ring for `particles`, if they fit one, so that it need not
    /// grow through the smaller sizes.
    pub fn reserve(&mut self, owner: u32, particles: u64) {
        if particles <= MAX_RING {
            self.resize(owner, 0..particles, 0);
        }
    }

    fn resize(&mut self, owner: u32, window: Range<u64>, kept_end: u64) {
        if window.is_empty() {
            return self.release(owner);
        }
        if self.stores.len() <= owner as usize {
            self.stores.resize_with(owner as usize + 1, Store::default);
        }
        let (old, len) = (mem::take(&mut self.stores[owner as usize]), window.end - window.start);
        let (old_ring, mut blocks) = match old {
            Store::Empty => (None, None),
            Store::Ring(ring) => (Some(ring), None),
            Store::Blocks(blocks) => (None, Some(blocks)),
        };
        if len > MAX_RING && blocks.is_none() {
            blocks = Some(self.spare_lists.pop().unwrap_or_default());
        }
        self.stores[owner as usize] = match blocks {
            Some(mut blocks) => {
                self.fit_blocks(&mut blocks, window.start / BLOCK..window.end.div_ceil(BLOCK));
                Store::Blocks(blocks)
            }
            None => Store::Ring(self.allocate_ring(len.next_power_of_two() as u32)),
        };
        if let Some(ring) = old_ring {
            for index in window.start..kept_end.min(window.end) {
                for column in 0..self.columns {
                    let word = self.rings[self.address(ring, index as u32) + column];
                    *self.word_mut(owner, index, column) = word;
                }
            }
            self.free_ring(ring);
        }
    }

    /// Takes back all of an owner's storage.
    pub fn release(&mut self, owner: u32) {
        match self.stores.get_mut(owner as usize).map(mem::take) {
            Some(Store::Ring(ring)) => self.free_ring(ring),
            Some(Store::Blocks(mut blocks)) => {
                self.fit_blocks(&mut blocks, 0..0);
                self.spare_lists.push(blocks);
            }
            Some(Store::Empty) | None => {}
        }
    }

    fn allocate_ring(&mut self, slots: u32) -> Ring {
        let base = self.free_rings[slots.ilog2() as usize].pop().unwrap_or_else(|| {
            self.ring_slots += slots;
            let needed = self.ring_slots as usize * self.columns;
            if needed > self.rings.len() {
                // Doubling, as a `Vec` does by itself, would leave up to half of the memory unused.
                let words = (needed + needed / 8).next_multiple_of(LANES * self.columns);
                self.rings.reserve_exact(words - self.rings.len());
                self.rings.resize(words, 0);
            }
            self.ring_slots - slots
        });
        Ring { base, mask: slots - 1 }
    }

    fn free_ring(&mut self, ring: Ring) {
        self.free_rings[ring.mask.count_ones() as usize].push(ring.base);
    }

    /// Makes `list` hold the blocks numbered `wanted`, keeping those that it has.
    fn fit_blocks(&mut self, list: &mut Blocks, wanted: Range<u64>) {
        let passed = wanted.start.saturating_sub(list.first).min(list.blocks.len() as u64);
        list.blocks.drain(..passed as usize).for_each(|block| self.free_block(block));
        list.first = wanted.start;
        let count = (wanted.end - wanted.start) as usize;
        list.blocks.drain(count.min(list.blocks.len())..).for_each(|block| self.free_block(block));
        list.blocks.resize_with(count, || self.allocate_block());
    }

    fn allocate_block(&mut self) -> Block {
        self.spare_blocks.pop().unwrap_or_else(|| {
            self.block_bytes += (self.columns * size_of::<Row>()) as u64;
            vec![Row::zeroed(); self.columns].into()
        })
    }

    fn free_block(&mut self, block: Block) {
        let size = size_of_val(&*block);
        if self.spare_blocks.len() * size.max(size_of::<Row>()) < MAX_SPARE_BYTES {
            self.spare_blocks.push(block);
        } else {
            self.block_bytes -= size as u64;
        }
    }

    /// Where a particle's first column is in `rings`.
    #[inline]
    pub(super) fn address(&self, ring: Ring, index: u32) -> usize {
        (ring.base + (index & ring.mask)) as usize * self.columns
    }

    /// One column of one particle, which its owner's storage must cover.
    pub(super) fn word_mut(&mut self, owner: u32, index: u64, column: usize) -> &mut u32 {
        if let Store::Ring(ring) = self.stores[owner as usize] {
            let address = self.address(ring, index as u32);
            return &mut self.rings[address + column];
        }
        let Store::Blocks(list) = &mut self.stores[owner as usize] else {
            unreachable!("an owner with particles has storage");
        };
        let block = &mut list.blocks[(index / BLOCK - list.first) as usize];
        &mut block[column].words_mut()[(index % BLOCK) as usize]
    }

    /// Copies columns of an owner's `particles` from another pool. `sources` gives, for each
    /// column of this pool, the column of `old` to take, if any.
    pub fn copy_columns(
        &mut self,
        old: &mut Pool,
        owner: u32,
        particles: Range<u64>,
        sources: &[Option<u16>],
    ) {
        let sources = sources.iter().enumerate();
        let pairs = sources.filter_map(|(to, from)| Some((to, usize::from((*from)?))));
        if let (Store::Blocks(list), Store::Blocks(old)) =
            (&mut self.stores[owner as usize], &old.stores[owner as usize])
        {
            let old_blocks = old.blocks.iter().skip((list.first - old.first) as usize);
            for (block, old) in list.blocks.iter_mut().zip(old_blocks) {
                for (to, from) in pairs.clone() {
                    block[to] = old[from];
                }
            }
            return;
        }
        for index in particles {
            for (to, from) in pairs.clone() {
                *self.word_mut(owner, index, to) = *old.word_mut(owner, index, from);
            }
        }
    }
}
