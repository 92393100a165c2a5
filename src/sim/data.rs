//! An effect's lists and grids: one array of numbers, with a copy on the GPU if an emitter is there.

use std::{collections::BTreeSet, ops::Range};

use range_alloc::RangeAllocator;

use super::{gpu::Recorder, instances::InstanceState};
use crate::{
    asset::Point,
    compiled::{CompiledEffect, Host},
    error::LimitError,
    frame::{Buffer, Buffers},
    ir::{Backend, Effect, Grid},
};

const MAX_BYTES: u64 = 1 << 30;

/// Where one of an instance's lists or grids is in its effect's data.
#[derive(Clone, Copy, Default)]
pub struct DataRange {
    pub address: u32,
    /// The words that the instance owns there; 0 while it shares the effect's default list.
    pub owned: u32,
    /// The length of a list.
    pub points: u32,
}

impl DataRange {
    pub fn words(&self) -> Range<u32> {
        self.address..self.address + self.owned
    }
}

pub struct Data {
    pub words: Vec<f32>,
    /// This step's deposits on the CPU, in fixed point.
    sums: Vec<i64>,
    ranges: RangeAllocator<u32>,
    default_lists: Vec<DataRange>,
    name: String,
    max_bytes: u64,
    is_on_gpu: bool,
    has_grids: bool,
    /// The GPU's copy, and the start and end of each range that has changed since it was written.
    mirror: Buffers,
    changed: BTreeSet<(u32, u32)>,
}

impl Data {
    pub fn new(effect: &CompiledEffect, host: &Host) -> Self {
        let is_on_gpu = effect.groups.iter().any(|group| group.backend == Backend::Gpu);
        let has_grids = effect.ir.grids.iter().any(|grid| grid.group.is_some());
        let mut max_bytes = MAX_BYTES;
        if let Some(limits) = host.compute.filter(|_| is_on_gpu) {
            // A grid's sums take two words for each of its own.
            max_bytes = max_bytes.min(limits.binding_bytes / if has_grids { 2 } else { 1 });
        }
        Self {
            words: Vec::new(),
            sums: Vec::new(),
            ranges: RangeAllocator::new(0..0),
            default_lists: Vec::new(),
            name: effect.name.clone(),
            max_bytes,
            is_on_gpu,
            has_grids,
            mirror: Buffers::default(),
            changed: BTreeSet::new(),
        }
    }

    pub fn bytes(&self) -> u64 {
        let gpu_copies = u64::from(self.is_on_gpu) * if self.has_grids { 3 } else { 1 };
        size_of_val(&*self.words) as u64 * (1 + gpu_copies) + size_of_val(&*self.sums) as u64
    }

    /// Adds the GPU's copy to an emitter's buffers. [`upload`](Self::upload) must come first.
    pub fn bind(&self, buffers: Buffers) -> Buffers {
        Buffers { data: self.mirror.data.clone(), sums: self.mirror.sums.clone(), ..buffers }
    }

    /// Records the commands that bring the GPU's copy up to date.
    pub fn upload(&mut self, recorder: &mut Recorder) {
        let words = self.words.len() as u64;
        if self.is_on_gpu && self.mirror.data.as_ref().map_or(0, Buffer::words) < words {
            let data = Buffer::new(format!("{} lists and grids", self.name), words);
            if let Some(old) = &self.mirror.data {
                recorder.copy(old, &data, 0, old.bytes());
            }
            let sums = || Buffer::new(format!("{} deposits", self.name), words * 2);
            self.mirror.sums = self.has_grids.then(sums);
            self.mirror.data = Some(data);
        }
        while let Some(((start, end), mirror)) =
            self.changed.pop_first().zip(self.mirror.data.as_ref())
        {
            let words = bytemuck::cast_slice(&self.words[start as usize..end as usize]);
            recorder.write(words, mirror, u64::from(start) * 4);
        }
    }

    fn mark_changed(&mut self, range: Range<u32>) {
        if self.is_on_gpu && !range.is_empty() {
            self.changed.insert((range.start, range.end));
        }
    }

    /// Gives an instance the default lists, and empty grids of its own.
    pub fn allocate_for(
        &mut self,
        effect: &Effect,
        state: &mut InstanceState,
    ) -> Result<(), LimitError> {
        state.data.clear();
        for list in &effect.lists[self.default_lists.len()..] {
            let mut range = DataRange::default();
            self.set_list(&mut range, &list.points)?;
            self.default_lists.push(DataRange { owned: 0, ..range });
        }
        state.data.extend_from_slice(&self.default_lists);
        for grid in &effect.grids {
            let words = grid.group.map_or(0, |_| grid.cells * Grid::CELL_WORDS);
            let range = self.allocate(words).inspect_err(|_| self.release(state))?;
            self.words[range.start as usize..range.end as usize].fill(0.0);
            self.mark_changed(range.clone());
            state.data.push(DataRange { address: range.start, owned: words, points: 0 });
        }
        Ok(())
    }

    pub fn release(&mut self, state: &mut InstanceState) {
        for range in state.data.drain(..).filter(|range| range.owned > 0) {
            self.ranges.free_range(range.words());
        }
    }

    /// The points of a list that an instance owns.
    pub fn list(&self, range: DataRange) -> &[Point] {
        let words = &self.words[range.address as usize..][..range.owned as usize];
        &bytemuck::cast_slice(words)[..range.points as usize]
    }

    pub fn set_list(&mut self, range: &mut DataRange, points: &[Point]) -> Result<(), LimitError> {
        // An empty list reads as one point at the origin.
        let origin = [Point::default()];
        let numbers: &[f32] =
            bytemuck::cast_slice(if points.is_empty() { &origin } else { points });
        if numbers.len() as u32 > range.owned {
            let larger = self.allocate(numbers.len() as u32)?;
            if range.owned > 0 {
                self.ranges.free_range(range.words());
            }
            range.address = larger.start;
            range.owned = larger.len() as u32;
        }
        range.points = points.len() as u32;
        for (word, &number) in self.words[range.address as usize..].iter_mut().zip(numbers) {
            *word = if number.is_finite() { number } else { 0.0 };
        }
        // Replacing a change at the same address keeps the set small while nothing is uploaded.
        let address = range.address;
        let earlier = self.changed.extract_if((address, 0)..=(address, u32::MAX), |_| true);
        let end = earlier.map(|(_, end)| end).fold(address + numbers.len() as u32, u32::max);
        self.mark_changed(address..end);
        Ok(())
    }

    fn allocate(&mut self, words: u32) -> Result<Range<u32>, LimitError> {
        if words == 0 {
            return Ok(0..0);
        }
        if let Ok(range) = self.ranges.allocate_range(words) {
            return Ok(range);
        }
        let held = self.words.len() as u32;
        let end = held + words.max(held / 2);
        if u64::from(end) * 4 > self.max_bytes {
            return Err(LimitError::Data { effect: self.name.clone(), max_bytes: self.max_bytes });
        }
        self.words.resize(end as usize, 0.0);
        self.ranges.grow_to(end);
        self.allocate(words)
    }

    /// Adds deposits of the CPU to this step's sums: a cell's address, and three numbers each.
    #[inline]
    pub fn deposit(&mut self, deposits: &[(u32, [i32; 3])]) {
        for &(cell, [x, y, z]) in deposits {
            self.sums.resize(self.words.len(), 0);
            let amounts = [x, y, z, Grid::PRECISION as i32];
            for (sum, amount) in self.sums.iter_mut().skip(cell as usize).zip(amounts) {
                *sum += i64::from(amount);
            }
        }
    }

    /// Makes this step's deposits on the CPU what the next step reads.
    pub fn resolve_grids(&mut self, effect: &Effect, state: &InstanceState, group: usize) {
        for grid in grids_of(effect, state, group) {
            let cells = self.words.iter_mut().zip(&mut self.sums);
            for (word, sum) in cells.take(grid.end as usize).skip(grid.start as usize) {
                *word = std::mem::take(sum) as f32 / Grid::PRECISION;
            }
        }
    }
}

/// The words of each of an instance's grids that a group of emitters uses.
pub fn grids_of<'a>(
    effect: &'a Effect,
    state: &'a InstanceState,
    group: usize,
) -> impl Iterator<Item = Range<u32>> + 'a {
    let grids = effect.grids.iter().zip(state.data.iter().skip(effect.lists.len()));
    grids.filter(move |(grid, _)| grid.group == Some(group)).map(|(_, range)| range.words())
}
