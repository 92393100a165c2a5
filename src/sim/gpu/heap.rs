//! One emitter's particles on the GPU: pages of slots, in which each instance owns a ring.

use std::ops::Range;

use range_alloc::RangeAllocator;

use super::{Job, Recorder};
use crate::{
    compiled::EmitterRef,
    frame::{Buffer, Buffers, DispatchParams, KernelKind},
};

/// The slots whose columns are interleaved.
pub const TILE: u32 = 32;
/// The counters start with the emitter's totals. A header for each ring that `emit` fills follows.
const TOTALS_WORDS: u32 = 4;
const HEADER_WORDS: u32 = 10;
/// A page up to this size grows by being copied, and is kept when it is empty.
const SMALL_PAGE_BYTES: u64 = 16 << 20;
/// The most words that one dispatch moves through the scratch buffer.
const COPY_WORDS: u32 = 1 << 22;

#[derive(Clone, Copy, Default)]
struct Part {
    page: u32,
    base: u32,
    len: u32,
}

/// Slots that an instance's particles take in turn. A ring too long for a page has several parts.
#[derive(Default)]
pub struct Ring {
    first: Part,
    /// The other parts, which few rings have.
    #[expect(clippy::box_collection, reason = "a box is smaller than a list")]
    rest: Option<Box<Vec<Part>>>,
    len: u32,
    /// If `emit` fills the ring, the word of the counters at which its windows are; otherwise 0.
    header: u32,
    /// The index of a particle that is in the first slot.
    origin: u64,
}

impl Ring {
    #[inline]
    pub fn len(&self) -> u32 {
        self.len
    }

    /// The page and job of each stretch of these particles, in their order. A ring with a header
    /// gives its live window instead.
    pub fn jobs(&self, particles: Range<u64>) -> impl Iterator<Item = (usize, Job)> {
        let mut left = self.to_visit(particles);
        std::iter::from_fn(move || self.next_job(&mut left))
    }

    /// What jobs for `particles` must cover: all of a ring whose window only the GPU knows.
    #[inline]
    pub(super) fn to_visit(&self, particles: Range<u64>) -> Range<u64> {
        if self.header == 0 { particles } else { 0..self.len.into() }
    }

    /// Takes the first of [`jobs`](Self::jobs) from the front of `left`.
    #[inline(always)]
    pub(super) fn next_job(&self, left: &mut Range<u64>) -> Option<(usize, Job)> {
        if left.is_empty() {
            return None;
        }
        let mut start = (left.start.checked_sub(self.origin)?.checked_rem(self.len.into())?) as u32;
        // A shader wraps around a ring of one part by itself.
        let (mut part, mut contiguous) = (self.first, self.len);
        if let Some(rest) = &self.rest {
            for next in rest.iter() {
                if start < part.len {
                    break;
                }
                start -= part.len;
                part = *next;
            }
            contiguous = part.len - start;
        }
        let Part { page, base, len } = part;
        let lanes = (left.end - left.start).min(contiguous.into()) as u32;
        let (index, window) = (left.start as u32, self.header);
        left.start += u64::from(lanes);
        Some((page as usize, Job { lanes, base, len, start, index, window, ..Job::default() }))
    }
}

struct Page {
    buffer: Buffer,
    slots: RangeAllocator<u32>,
}

/// A ring that `emit` fills must fit one page, and this one does not.
#[derive(Debug, thiserror::Error)]
#[error("it needs {needed} slots, and on this device `emit` can fill at most {max}")]
pub struct RingTooLong {
    needed: u32,
    max: u32,
}

pub struct Heap {
    pub emitter: EmitterRef,
    columns: u32,
    max_page_slots: u32,
    has_headers: bool,
    pages: Vec<Option<Page>>,
    pub counters: Buffer,
    headers: u32,
    free_headers: Vec<u32>,
}

impl Heap {
    pub fn new(emitter: EmitterRef, recorder: &Recorder) -> Self {
        let planned = &emitter.effect.ir.emitters[emitter.index];
        // A dispatch over a whole page must also be able to bind its scratch words.
        let scratch_words = emitter.effect.scratch_words(planned.group);
        let slot_words = planned.columns.len().max(scratch_words + scratch_words / 8).max(1);
        Self {
            columns: planned.columns.len() as u32,
            max_page_slots: (recorder.limits.binding_bytes / 4 / slot_words as u64) as u32 / TILE
                * TILE,
            has_headers: planned.payload().is_some(),
            pages: Vec::new(),
            counters: Buffer::new(format!("{} counters", emitter.label()), TOTALS_WORDS.into()),
            headers: 0,
            free_headers: Vec::new(),
            emitter,
        }
    }

    /// Takes over the totals and headers of the heap that it replaces.
    pub fn take_counters(&mut self, old: &mut Heap) {
        self.counters = old.counters.clone();
        self.headers = old.headers;
        self.free_headers = std::mem::take(&mut old.free_headers);
    }

    pub fn bytes(&self) -> u64 {
        self.pages.iter().flatten().map(|page| page.buffer.bytes()).sum::<u64>()
            + self.counters.bytes()
    }

    /// What a kernel binds to work on one page.
    pub fn buffers(&self, page: usize) -> Buffers {
        let state = self.pages[page].as_ref().map(|page| page.buffer.clone());
        Buffers { state, ..self.counters_alone() }
    }

    /// What a kernel binds to work on the rings' headers.
    pub fn counters_alone(&self) -> Buffers {
        Buffers { counters: Some(self.counters.clone()), ..Buffers::default() }
    }

    /// Gives a ring `len` slots, keeping these particles.
    pub fn resize(
        &mut self,
        ring: &mut Ring,
        len: u32,
        particles: Range<u64>,
        recorder: &mut Recorder,
    ) -> Result<(), RingTooLong> {
        let new = self.allocate(len, particles.start, ring, recorder)?;
        if ring.len > 0 {
            let unchanged = Vec::from_iter((0..self.columns as u16).map(Some));
            self.copy_particles((self, ring), &new, particles, &unchanged, recorder);
        }
        // The new ring has taken over the header.
        let old = std::mem::replace(ring, new);
        self.free(&mut Ring { header: 0, ..old });
        Ok(())
    }

    /// A ring whose first slot is for the particle `origin`. It shares the header of `old`.
    pub fn allocate(
        &mut self,
        len: u32,
        origin: u64,
        old: &Ring,
        recorder: &mut Recorder,
    ) -> Result<Ring, RingTooLong> {
        if self.has_headers && len > self.max_page_slots {
            return Err(RingTooLong { needed: len, max: self.max_page_slots });
        }
        let origin = if self.has_headers { 0 } else { origin };
        let mut ring = Ring { origin, header: old.header, ..Ring::default() };
        while ring.len < len {
            let part = self.allocate_part((len - ring.len).min(self.max_page_slots), recorder);
            if ring.len == 0 {
                ring.first = part;
            } else {
                ring.rest.get_or_insert_default().push(part);
            }
            ring.len += part.len;
        }
        if self.has_headers && ring.header == 0 {
            ring.header = self.allocate_header(recorder);
            self.rewind(&ring, true, recorder);
        }
        Ok(ring)
    }

    fn allocate_part(&mut self, len: u32, recorder: &mut Recorder) -> Part {
        let (label, columns) = (self.emitter.label(), u64::from(self.columns));
        let buffer = |slots| Buffer::new(format!("{label} particles"), u64::from(slots) * columns);
        for may_grow in [false, true] {
            for (page, number) in self.pages.iter_mut().zip(0..) {
                let Some(page) = page else { continue };
                let slots = page.slots.initial_range().end;
                let grown = (slots + len.max(slots)).next_multiple_of(TILE);
                if may_grow
                    && grown <= self.max_page_slots
                    && page.buffer.bytes() <= SMALL_PAGE_BYTES
                {
                    let larger = buffer(grown);
                    recorder.copy(&page.buffer, &larger, 0, page.buffer.bytes());
                    page.buffer = larger;
                    page.slots.grow_to(grown);
                }
                if let Ok(range) = page.slots.allocate_range(len) {
                    return Part { page: number, base: range.start, len };
                }
            }
        }
        // A new page is in proportion to the heap, which keeps the number of dispatches small.
        let held: u64 =
            self.pages.iter().flatten().map(|page| u64::from(page.slots.initial_range().end)).sum();
        let slots = u64::from(len).max(held / 4).min(self.max_page_slots.into()) as u32;
        let slots = slots.next_multiple_of(TILE);
        let mut page = Page { buffer: buffer(slots), slots: RangeAllocator::new(0..slots) };
        page.slots.allocate_range(len).ok();
        let number = self.pages.iter().position(Option::is_none).unwrap_or(self.pages.len());
        self.pages.resize_with(self.pages.len().max(number + 1), || None);
        self.pages[number] = Some(page);
        Part { page: number as u32, base: 0, len }
    }

    fn allocate_header(&mut self, recorder: &mut Recorder) -> u32 {
        if let Some(header) = self.free_headers.pop() {
            return header;
        }
        let header = TOTALS_WORDS + self.headers * HEADER_WORDS;
        let end = u64::from(header + HEADER_WORDS);
        if end > self.counters.words() {
            let larger = Buffer::new(self.counters.label().into(), end * 4);
            recorder.copy(&self.counters, &larger, 0, self.counters.bytes());
            self.counters = larger;
        }
        self.headers += 1;
        header
    }

    pub fn free(&mut self, ring: &mut Ring) {
        let Ring { first, rest, header, .. } = std::mem::take(ring);
        self.free_headers.extend((header != 0).then_some(header));
        let parts = [first].into_iter().chain(rest.into_iter().flat_map(|rest| *rest));
        for Part { page, base, len } in parts.filter(|part| part.len > 0) {
            self.pages[page as usize].take_if(|page| {
                page.slots.free_range(base..base + len);
                page.slots.is_empty() && page.buffer.bytes() > SMALL_PAGE_BYTES
            });
        }
    }

    /// Moves the live window of a ring with a header to its first slot, and may empty it.
    pub fn rewind(&self, ring: &Ring, empties: bool, recorder: &mut Recorder) {
        if ring.header != 0 {
            let job = Job { window: ring.header, lanes: 1, ..Job::default() };
            let params = DispatchParams {
                empties: empties.into(),
                ..recorder.write_plain_jobs(&[job], &[])
            };
            recorder.dispatch(
                (&self.emitter, KernelKind::Rewind),
                self.counters_alone(),
                params,
                [],
                1,
            );
        }
    }

    /// Copies particles from an old ring into a new ring of this heap. `sources` gives, for each new
    /// column, the old column to take, if any.
    pub fn copy_particles(
        &self,
        (old_heap, old): (&Heap, &Ring),
        new: &Ring,
        particles: Range<u64>,
        sources: &[Option<u16>],
        recorder: &mut Recorder,
    ) {
        let sources: Vec<_> =
            sources.iter().map(|source| source.map_or(0, |column| u32::from(column) + 1)).collect();
        let mut left = old.to_visit(particles);
        while let Some(((from_page, from), (to_page, to))) =
            old.jobs(left.clone()).next().zip(new.jobs(left.clone()).next())
        {
            let max = if old.header == 0 { COPY_WORDS / old_heap.columns.max(1) } else { u32::MAX };
            let lanes = from.lanes.min(to.lanes).min(max);
            recorder.reserve_scratch(u64::from(lanes) * u64::from(old_heap.columns));

            let params = recorder.write_plain_jobs(&[Job { lanes, ..from }], &[]);
            let params = DispatchParams { columns: old_heap.columns, ..params };
            let gather = (&self.emitter, KernelKind::Gather);
            recorder.dispatch(gather, old_heap.buffers(from_page), params, [], lanes);

            self.rewind(new, false, recorder);
            let params = recorder.write_plain_jobs(&[Job { lanes, ..to }], &[]);
            let params = DispatchParams { columns: self.columns, ..params };
            let scatter = (&self.emitter, KernelKind::Scatter);
            recorder.dispatch(scatter, self.buffers(to_page), params, [&sources[..]], lanes);

            left.start += u64::from(lanes);
            if old.header != 0 {
                break;
            }
        }
    }
}
