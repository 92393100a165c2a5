//! An effect's lists and grids: one array of numbers, which the GPU has a copy of if it needs one.

use std::ops::Range;

use range_alloc::RangeAllocator;

use super::facts::{ListPlace, State};
use crate::{
    asset::Point,
    gpu::{Buffers, Recorder, filled_buffer},
    ir::{Backend, Effect, Grid},
};

const MAX_WORDS: u32 = 1 << 28;

pub struct Data {
    pub words: Vec<f32>,
    /// This step's deposits on the CPU.
    sums: Vec<i64>,
    ranges: RangeAllocator<u32>,
    defaults: Vec<ListPlace>,
    on_gpu: bool,
    has_grids: bool,
    mirror: Buffers,
}

impl Data {
    pub fn new(effect: &Effect) -> Self {
        Self {
            words: Vec::new(),
            sums: Vec::new(),
            ranges: RangeAllocator::new(0..0),
            defaults: Vec::new(),
            on_gpu: effect.emitters.iter().any(|emitter| emitter.backend == Backend::Gpu),
            has_grids: effect.grids.iter().any(|grid| grid.group.is_some()),
            mirror: Buffers::default(),
        }
    }

    pub fn bytes(&self) -> u64 {
        let mirror = self.mirror.data.iter().chain(&self.mirror.sums).map(wgpu::Buffer::size);
        (size_of_val(&*self.words) + size_of_val(&*self.sums)) as u64 + mirror.sum::<u64>()
    }

    /// Adds its buffers to an emitter's.
    pub fn with(&self, buffers: Buffers) -> Buffers {
        Buffers { data: self.mirror.data.clone(), sums: self.mirror.sums.clone(), ..buffers }
    }

    /// Gives an instance the default lists, and empty grids of its own.
    pub fn equip(
        &mut self,
        effect: &Effect,
        state: &mut State,
        mut recorder: Option<&mut Recorder>,
    ) -> Result<(), String> {
        for list in &effect.lists[self.defaults.len()..] {
            let mut place = ListPlace::default();
            self.set_list(&mut place, &list.points, recorder.as_deref_mut())?;
            self.defaults.push(ListPlace { owned: 0, ..place });
        }
        state.lists.clear();
        state.lists.extend_from_slice(&self.defaults);
        state.grids.clear();
        for grid in &effect.grids {
            let range = self
                .allocate(grid_words(grid), recorder.as_deref_mut())
                .inspect_err(|_| self.release(effect, state))?;
            self.words[range.start as usize..range.end as usize].fill(0.0);
            self.upload(range.clone(), recorder.as_deref_mut());
            state.grids.push(range.start);
        }
        Ok(())
    }

    pub fn release(&mut self, effect: &Effect, state: &mut State) {
        let lists = state.lists.drain(..).map(|list| (list.address, list.owned));
        let grids = state.grids.drain(..).zip(effect.grids.iter().map(grid_words));
        for (address, words) in lists.chain(grids).filter(|&(_, words)| words > 0) {
            self.ranges.free_range(address..address + words);
        }
    }

    pub fn list(&self, place: ListPlace) -> &[Point] {
        &bytemuck::cast_slice(&self.words[place.address as usize..][..place.owned as usize])
            [..place.length as usize]
    }

    pub fn set_list(
        &mut self,
        place: &mut ListPlace,
        points: &[Point],
        mut recorder: Option<&mut Recorder>,
    ) -> Result<(), String> {
        // An empty list reads as one point at the origin.
        let origin = [Point::default()];
        let numbers: &[f32] =
            bytemuck::cast_slice(if points.is_empty() { &origin } else { points });
        if numbers.len() as u32 > place.owned {
            let range = self.allocate(numbers.len() as u32, recorder.as_deref_mut())?;
            if place.owned > 0 {
                self.ranges.free_range(place.address..place.address + place.owned);
            }
            (place.address, place.owned) = (range.start, range.len() as u32);
        }
        place.length = points.len() as u32;
        let words = self.words[place.address as usize..].iter_mut().zip(numbers);
        words.for_each(|(word, &number)| *word = if number.is_finite() { number } else { 0.0 });
        self.upload(place.address..place.address + numbers.len() as u32, recorder);
        Ok(())
    }

    fn allocate(
        &mut self,
        words: u32,
        recorder: Option<&mut Recorder>,
    ) -> Result<Range<u32>, String> {
        if words == 0 {
            return Ok(0..0);
        }
        if let Ok(range) = self.ranges.allocate_range(words) {
            return Ok(range);
        }
        let held = self.words.len() as u32;
        let end = held + words.max(held / 2);
        if end > MAX_WORDS {
            return Err("its lists and grids are over the limit of 1 GiB".into());
        }
        if let Some(recorder) = recorder.filter(|_| self.on_gpu) {
            let data = recorder.compute.buffer("mizzle data", end.into())?;
            let sums = self
                .has_grids
                .then(|| recorder.compute.buffer("mizzle sums", u64::from(end) * 2))
                .transpose()?;
            self.mirror.data.iter().for_each(|old| recorder.copy(old, &data, 0, old.size()));
            self.mirror = Buffers { data: Some(data), sums, ..Buffers::default() };
        }
        self.words.resize(end as usize, 0.0);
        self.ranges.grow_to(end);
        self.allocate(words, None)
    }

    fn upload(&self, range: Range<u32>, recorder: Option<&mut Recorder>) {
        let (Some(recorder), Some(mirror), false) = (recorder, &self.mirror.data, range.is_empty())
        else {
            return;
        };
        let staging = filled_buffer(
            &recorder.compute.device,
            "mizzle data upload",
            bytemuck::cast_slice(&self.words[range.start as usize..range.end as usize]),
            wgpu::BufferUsages::COPY_SRC,
        );
        recorder.copy(&staging, mirror, u64::from(range.start) * 4, staging.size());
    }

    pub fn deposit(&mut self, deposits: impl Iterator<Item = (u32, [i32; 3])>) {
        for (cell, [x, y, z]) in deposits {
            self.sums.resize(self.words.len(), 0);
            let sums =
                self.sums.iter_mut().skip(cell as usize).zip([x, y, z, Grid::PRECISION as i32]);
            sums.for_each(|(sum, amount)| *sum += i64::from(amount));
        }
    }

    /// Makes this step's deposits what the next one reads.
    pub fn settle(&mut self, grid: Range<u32>) {
        let cells = self
            .words
            .iter_mut()
            .zip(&mut self.sums)
            .take(grid.end as usize)
            .skip(grid.start as usize);
        cells.for_each(|(word, sum)| *word = std::mem::take(sum) as f32 / Grid::PRECISION);
    }
}

fn grid_words(grid: &Grid) -> u32 {
    grid.group.map_or(0, |_| grid.cells * Grid::CELL_WORDS)
}

/// The words of each of an instance's grids that a group of emitters uses.
pub fn grids_of<'a>(
    effect: &'a Effect,
    state: &'a State,
    group: usize,
) -> impl Iterator<Item = Range<u32>> + 'a {
    let grids =
        effect.grids.iter().zip(&state.grids).filter(move |(grid, _)| grid.group == Some(group));
    grids.map(|(grid, &address)| address..address + grid_words(grid))
}
