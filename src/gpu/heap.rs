//! One emitter's particles on the GPU: pages of slots, in which each instance owns a ring.

use std::ops::Range;

use range_alloc::RangeAllocator;
use smallvec::SmallVec;

use super::{Buffers, ComputeContext, DispatchParams, Job, Kernels, Recorder};

/// The slots whose columns are interleaved.
pub const TILE: u32 = 32;
/// The words of `counters` that are tallies, and those of each header after them.
const TALLY_WORDS: u32 = 4;
const HEADER_WORDS: u32 = 10;
/// A page up to this size grows by being copied, and is kept when it is empty.
const SMALL_PAGE_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy)]
struct Part {
    page: usize,
    base: u32,
    len: u32,
}

/// Slots that particles take in turn. One that is too long for a page has several parts.
#[derive(Default)]
pub struct Ring {
    parts: SmallVec<[Part; 1]>,
    len: u32,
    /// The index of a particle that is in the first slot.
    origin: u64,
    /// Where its windows are among the counters, if `emit` fills it.
    header: u32,
}

impl Ring {
    pub fn len(&self) -> u32 {
        self.len
    }

    /// The page and job of each stretch of these particles, in their order. A ring with a header
    /// gives its live window instead.
    pub fn jobs(&self, particles: Range<u64>) -> impl Iterator<Item = (usize, Job)> {
        let mut left = if self.header == 0 { particles } else { 0..self.len.into() };
        std::iter::from_fn(move || {
            let mut start =
                (left.start.checked_sub(self.origin)?.checked_rem(self.len.into())?) as u32;
            let &Part { page, base, len } = self.parts.iter().find(|part| {
                let inside = start < part.len;
                start -= if inside { 0 } else { part.len };
                inside
            })?;
            // A shader wraps around a ring of one part by itself.
            let reach = if len == self.len { len } else { len - start };
            let lanes = left.end.saturating_sub(left.start).min(reach.into()) as u32;
            let job = Job {
                lanes,
                base,
                len,
                start,
                index: left.start as u32,
                window: self.header,
                ..Job::default()
            };
            left.start += u64::from(lanes);
            (lanes > 0).then_some((page, job))
        })
    }
}

struct Page {
    buffer: wgpu::Buffer,
    slots: RangeAllocator<u32>,
}

pub struct Heap {
    columns: u32,
    page_slots: u32,
    emitted: bool,
    pages: Vec<Option<Page>>,
    pub counters: wgpu::Buffer,
    headers: u32,
    free_headers: Vec<u32>,
}

impl Heap {
    /// A dispatch over a page may need `scratch_words` for each of its slots.
    pub fn new(
        compute: &ComputeContext,
        columns: usize,
        scratch_words: usize,
        emitted: bool,
    ) -> Result<Self, String> {
        let slot_bytes = 4 * columns.max(scratch_words + scratch_words / 8).max(1) as u64;
        Ok(Self {
            columns: columns as u32,
            page_slots: (compute.binding_bytes / slot_bytes) as u32 / TILE * TILE,
            emitted,
            pages: Vec::new(),
            counters: compute.buffer("mizzle counters", TALLY_WORDS.into())?,
            headers: 0,
            free_headers: Vec::new(),
        })
    }

    /// Takes over the tallies and headers of the heap that it replaces.
    pub fn succeed(&mut self, old: &mut Heap) {
        (self.counters, self.headers) = (old.counters.clone(), old.headers);
        self.free_headers = std::mem::take(&mut old.free_headers);
    }

    pub fn bytes(&self) -> u64 {
        self.pages.iter().flatten().map(|page| page.buffer.size()).sum::<u64>()
            + self.counters.size()
    }

    /// What a kernel binds to work on one page.
    pub fn buffers(&self, page: usize) -> Buffers {
        let state = self.pages[page].as_ref().map(|page| page.buffer.clone());
        Buffers { state, counters: Some(self.counters.clone()), ..Buffers::default() }
    }

    /// Makes a ring at least `len` long, keeping these particles.
    pub fn resize(
        &mut self,
        ring: &mut Ring,
        len: u32,
        particles: Range<u64>,
        kernels: &Kernels,
        recorder: &mut Recorder,
    ) -> Result<(), String> {
        let mut new = self.allocate(len, particles.start, ring, kernels, recorder)?;
        let unchanged: Vec<_> =
            if ring.len == 0 { Vec::new() } else { (0..self.columns as u16).map(Some).collect() };
        self.carry((self, ring), &new, particles, &unchanged, kernels, recorder);
        std::mem::swap(ring, &mut new);
        new.header = 0;
        self.free(&mut new);
        Ok(())
    }

    /// A ring whose first slot is for the particle `origin`. It shares the header of `old`.
    pub fn allocate(
        &mut self,
        len: u32,
        origin: u64,
        old: &Ring,
        kernels: &Kernels,
        recorder: &mut Recorder,
    ) -> Result<Ring, String> {
        if self.emitted && len > self.page_slots {
            return Err(format!(
                "it needs {len} slots, and on this device `emit` can fill at most {}",
                self.page_slots
            ));
        }
        let mut ring = Ring {
            origin: if self.emitted { 0 } else { origin },
            header: old.header,
            ..Ring::default()
        };
        while ring.len < len {
            let part = self.allocate_part((len - ring.len).min(self.page_slots), recorder)?;
            ring.len += part.len;
            ring.parts.push(part);
        }
        if self.emitted && ring.header == 0 {
            ring.header = self.allocate_header(recorder)?;
            self.rewind(&ring, true, kernels, recorder);
        }
        Ok(ring)
    }

    fn allocate_part(&mut self, len: u32, recorder: &mut Recorder) -> Result<Part, String> {
        let columns = u64::from(self.columns);
        let buffer = |recorder: &Recorder, slots| {
            recorder.compute.buffer("mizzle particles", u64::from(slots) * columns)
        };
        for grow in [false, true] {
            for (index, page) in
                self.pages.iter_mut().enumerate().filter_map(|(i, page)| Some((i, page.as_mut()?)))
            {
                let slots = page.slots.initial_range().end;
                let grown = (slots + len.max(slots)).next_multiple_of(TILE);
                if grow && grown <= self.page_slots && page.buffer.size() <= SMALL_PAGE_BYTES {
                    let larger = buffer(recorder, grown)?;
                    recorder.copy(&page.buffer, &larger, 0, page.buffer.size());
                    page.buffer = larger;
                    page.slots.grow_to(grown);
                }
                if let Ok(range) = page.slots.allocate_range(len) {
                    return Ok(Part { page: index, base: range.start, len });
                }
            }
        }
        // Growing with what is there keeps the number of pages, and so of dispatches, small.
        let held: u64 =
            self.pages.iter().flatten().map(|page| u64::from(page.slots.initial_range().end)).sum();
        let slots =
            u64::from(len).max(held / 4).min(self.page_slots.into()).next_multiple_of(TILE.into())
                as u32;
        let mut page =
            Page { buffer: buffer(recorder, slots)?, slots: RangeAllocator::new(0..slots) };
        page.slots.allocate_range(len).ok();
        let index = self.pages.iter().position(Option::is_none).unwrap_or(self.pages.len());
        self.pages.resize_with(self.pages.len().max(index + 1), || None);
        self.pages[index] = Some(page);
        Ok(Part { page: index, base: 0, len })
    }

    fn allocate_header(&mut self, recorder: &mut Recorder) -> Result<u32, String> {
        if let Some(header) = self.free_headers.pop() {
            return Ok(header);
        }
        let header = TALLY_WORDS + self.headers * HEADER_WORDS;
        if u64::from(header + HEADER_WORDS) * 4 > self.counters.size() {
            let larger =
                recorder.compute.buffer("mizzle counters", u64::from(header + HEADER_WORDS) * 4)?;
            recorder.copy(&self.counters, &larger, 0, self.counters.size());
            self.counters = larger;
        }
        self.headers += 1;
        Ok(header)
    }

    pub fn free(&mut self, ring: &mut Ring) {
        let Ring { parts, header, .. } = std::mem::take(ring);
        self.free_headers.extend((header != 0).then_some(header));
        for Part { page, base, len } in parts {
            self.pages[page].take_if(|page| {
                page.slots.free_range(base..base + len);
                page.slots.is_empty() && page.buffer.size() > SMALL_PAGE_BYTES
            });
        }
    }

    /// Moves the live window of a ring with a header to its first slot, and may empty it.
    pub fn rewind(&self, ring: &Ring, empty: bool, kernels: &Kernels, recorder: &mut Recorder) {
        if let Some(children) = kernels.children.as_ref().filter(|_| ring.header != 0) {
            let call =
                recorder.table.jobs(&[Job { window: ring.header, lanes: 1, ..Job::default() }]);
            let buffers = Buffers { counters: Some(self.counters.clone()), ..Buffers::default() };
            recorder.run(
                &children.rewind,
                buffers,
                DispatchParams { empties: empty.into(), ..call },
                &[],
                1,
            );
        }
    }

    /// Copies particles into a new ring of this heap. `sources` gives each column's old one.
    pub fn carry(
        &self,
        (heap, old): (&Heap, &Ring),
        new: &Ring,
        particles: Range<u64>,
        sources: &[Option<u16>],
        kernels: &Kernels,
        recorder: &mut Recorder,
    ) {
        let sources: Vec<_> =
            sources.iter().map(|source| source.map_or(0, |column| u32::from(column) + 1)).collect();
        let mut left = if old.header == 0 { particles } else { 0..old.len.into() };
        while let Some(((from_page, from), (to_page, to))) =
            old.jobs(left.clone()).next().zip(new.jobs(left.clone()).next())
        {
            let most = if old.header == 0 { (1 << 22) / heap.columns.max(1) } else { u32::MAX };
            let lanes = from.lanes.min(to.lanes).min(most);
            recorder.reserve_scratch(u64::from(lanes) * u64::from(heap.columns));
            let call = DispatchParams {
                columns: heap.columns,
                ..recorder.table.jobs(&[Job { lanes, ..from }])
            };
            recorder.run(&kernels.gather, heap.buffers(from_page), call, &[], lanes);
            self.rewind(new, false, kernels, recorder);
            let call = DispatchParams {
                columns: self.columns,
                ..recorder.table.jobs(&[Job { lanes, ..to }])
            };
            recorder.run(&kernels.scatter, self.buffers(to_page), call, &sources, lanes);
            left.start += u64::from(lanes);
            if old.header != 0 {
                break;
            }
        }
    }
}
