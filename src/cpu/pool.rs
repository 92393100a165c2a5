//! One instance's particles of one emitter, in blocks. Particle `i` is lane `i % 256` of block
//! `i / 256`, so nothing ever moves.

use std::{collections::VecDeque, ops::Range};

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{
    EventQueue, Recipes, Vm,
    events::lanes_where,
    interpreter::{LANES, Row},
    recipe::Recipe,
    vm::{Outputs, Surroundings, tidy},
};
use crate::ir::{Emitter, Input};

type Block = Box<[Row]>;

const BLOCK: u64 = LANES as u64;
/// The instructions, summed over blocks, that are worth handing to another thread.
const TASK_WORK: usize = 4096;

/// An emitter's unused blocks, and an account of all of them.
#[derive(Default)]
pub struct Spares {
    blocks: Vec<Block>,
    bytes: u64,
}

impl Spares {
    const MAX_BYTES: usize = 1 << 20;

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    fn take(&mut self, columns: usize) -> Block {
        self.blocks.pop().unwrap_or_else(|| {
            self.bytes += (columns * size_of::<Row>()) as u64;
            vec![Row::zeroed(); columns].into()
        })
    }

    fn give(&mut self, block: Block) {
        let size = size_of_val(&*block);
        if self.blocks.len() * size.max(size_of::<Row>()) < Self::MAX_BYTES {
            self.blocks.push(block);
        } else {
            self.bytes -= size as u64;
        }
    }
}

/// An emitter's code, and what it reads beside the particles.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub emitter: &'a Emitter,
    pub recipes: &'a Recipes,
    pub uniforms: &'a [u32],
    pub data: &'a [f32],
}

impl<'a> Run<'a> {
    pub(super) fn surroundings(&self) -> Surroundings<'a> {
        Surroundings { uniforms: self.uniforms, data: self.data, trail: self.emitter.trail }
    }

    /// Each column that a birth fills, with the output that it gets.
    fn born_columns(&self) -> impl Iterator<Item = (usize, usize)> {
        let born = &self.emitter.born;
        let trail =
            self.emitter.trail.zip(born.trail.clone()).into_iter().flat_map(|(trail, outputs)| {
                (0..usize::from(trail.rows) * 3)
                    .map(move |it| (usize::from(trail.first_column) + it, outputs.start + it % 3))
            });
        born.stores.iter().map(|&(column, output)| (column.into(), output)).chain(trail)
    }
}

/// The part of a block that a range of particles covers.
pub(super) struct Span<'a> {
    pub block: &'a mut [Row],
    /// The index of the block's first lane.
    pub base: u64,
    pub lanes: Range<usize>,
}

impl Span<'_> {
    fn run<'a>(
        &'a mut self,
        vm: &'a mut Vm,
        recipe: &'a Recipe,
        surroundings: Surroundings<'a>,
    ) -> Outputs<'a> {
        vm.supply(recipe, |input, words| self.supply(input, words));
        vm.run(recipe, self.block, self.lanes.clone(), surroundings)
    }

    fn supply(&self, input: Input, words: &mut [u32; LANES]) {
        Self::supply_from(self.first_index(), input, &mut words[self.lanes.clone()]);
    }

    pub fn first_index(&self) -> u32 {
        self.base as u32 + self.lanes.start as u32
    }

    /// An input that no column holds, for the particles from the `first` on.
    pub fn supply_from(first: u32, input: Input, words: &mut [u32]) {
        match input {
            Input::Index => {
                words.iter_mut().enumerate().for_each(|(lane, word)| *word = first + lane as u32);
            }
            _ => words.fill(0),
        }
    }

    fn give_birth(&mut self, run: Run, vm: &mut Vm, events: &mut EventQueue) {
        let results = vm.run(&run.recipes.born, &mut [], self.lanes.clone(), run.surroundings());
        for (column, output) in run.born_columns() {
            results.copy(
                output,
                self.lanes.start,
                &mut self.block[column].words_mut()[self.lanes.clone()],
            );
        }
        events.collect(&run.emitter.born, &results, self.lanes.clone());
    }
}

#[derive(Default)]
pub struct Pool {
    blocks: VecDeque<Block>,
    first_block: u64,
}

impl Pool {
    /// Holds blocks for just these particles, keeping those that it has.
    pub fn cover(&mut self, particles: Range<u64>, columns: usize, spares: &mut Spares) {
        let wanted = if particles.is_empty() {
            0..0
        } else {
            particles.start / BLOCK..particles.end.div_ceil(BLOCK)
        };
        let passed = wanted.start.saturating_sub(self.first_block).min(self.blocks.len() as u64);
        self.blocks.drain(..passed as usize).for_each(|block| spares.give(block));
        self.first_block = wanted.start;
        let count = (wanted.end - wanted.start) as usize;
        self.blocks.drain(count.min(self.blocks.len())..).for_each(|block| spares.give(block));
        self.blocks.resize_with(count, || spares.take(columns));
    }

    pub(super) fn spans(&mut self, particles: Range<u64>) -> impl Iterator<Item = Span<'_>> {
        let place = |block: u64| (block - self.first_block) as usize;
        let blocks = match particles.is_empty() {
            true => 0..0,
            false => place(particles.start / BLOCK)..place(particles.end.div_ceil(BLOCK)),
        };
        self.blocks.range_mut(blocks).zip(particles.start / BLOCK..).map(move |(block, number)| {
            let base = number * BLOCK;
            let lanes = particles.start.saturating_sub(base) as usize
                ..(particles.end - base).min(BLOCK) as usize;
            Span { block, base, lanes }
        })
    }

    /// Does `work` on each span, on several threads if that pays. The events keeps its order.
    fn share_out(
        &mut self,
        particles: Range<u64>,
        recipe: &Recipe,
        vm: &mut Vm,
        events: &mut EventQueue,
        work: impl Fn(&mut Span, &mut Vm, &mut EventQueue) + Sync,
    ) {
        let task = TASK_WORK.div_ceil(recipe.instructions.len() + 4);
        if particles.end - particles.start < 4 * task as u64 * BLOCK
            || rayon::current_num_threads() == 1
        {
            return self.spans(particles).for_each(|mut span| work(&mut span, vm, events));
        }
        let mut spans: Vec<_> = self.spans(particles).collect();
        let tasks = spans.par_chunks_mut(task).map_init(
            || vm.twin(),
            |vm, spans| {
                let mut events = EventQueue::default();
                spans.iter_mut().for_each(|span| work(span, vm, &mut events));
                events
            },
        );
        tasks.collect::<Vec<_>>().into_iter().for_each(|part| events.append(part));
    }

    pub fn update(
        &mut self,
        run: Run,
        particles: Range<u64>,
        step: i64,
        vm: &mut Vm,
        events: &mut EventQueue,
    ) {
        let (Some(recipe), Some(kernel)) = (&run.recipes.update, &run.emitter.update) else {
            return;
        };
        self.share_out(particles, recipe, vm, events, |span, vm, events| {
            let (lanes, base) = (span.lanes.clone(), span.base);
            let results = span.run(vm, recipe, run.surroundings());
            events.collect(kernel, &results, lanes.clone());
            if let Some(reborn) = kernel.reborn {
                events.reborn.extend(
                    lanes_where(results.get(reborn), lanes.clone())
                        .map(|lane| base as u32 + lane as u32),
                );
            }
            if let Some((trail, outputs)) = run.emitter.trail.zip(kernel.trail.clone()) {
                let mut point = [Row::zeroed(); 3];
                for (row, output) in point.iter_mut().zip(outputs.clone()) {
                    results.copy(output, lanes.start, &mut row.words_mut()[lanes.clone()]);
                }
                let row =
                    results.get(outputs.start + 3).at(lanes.start).min(u32::from(trail.rows) - 1);
                span.block[usize::from(trail.first_column) + row as usize * 3..][..3]
                    .copy_from_slice(&point);
            }
            if (step as u64).wrapping_add(base / BLOCK).is_multiple_of(64) {
                recipe.written.iter().for_each(|&it| {
                    tidy(&mut span.block[usize::from(it)].words_mut()[lanes.clone()])
                });
            }
        });
    }

    pub fn give_birth(
        &mut self,
        run: Run,
        particles: Range<u64>,
        vm: &mut Vm,
        events: &mut EventQueue,
    ) {
        self.share_out(particles, &run.recipes.born, vm, events, |span, vm, events| {
            vm.supply(&run.recipes.born, |input, words| span.supply(input, words));
            span.give_birth(run, vm, events);
        });
    }

    /// Gives birth to `children`, each a number among its siblings and a payload.
    pub fn adopt<'a>(
        &mut self,
        run: Run,
        particles: Range<u64>,
        mut children: impl Iterator<Item = (u32, &'a [u32])>,
        vm: &mut Vm,
        events: &mut EventQueue,
    ) {
        let mut family = [(0, &[][..]); LANES];
        for mut span in self.spans(particles) {
            let family = &mut family[span.lanes.clone()];
            family.iter_mut().zip(&mut children).for_each(|(place, child)| *place = child);
            vm.supply(&run.recipes.born, |input, words| {
                let lanes = words[span.lanes.clone()].iter_mut().zip(&*family);
                match input {
                    Input::Sibling => lanes.for_each(|(word, child)| *word = child.0),
                    Input::Parent(place, _) => {
                        lanes.for_each(|(word, child)| *word = child.1[usize::from(place)])
                    }
                    _ => span.supply(input, words),
                }
            });
            span.give_birth(run, vm, events);
        }
    }

    /// Gives the next generation to each slot that `update` listed.
    pub fn renew(&mut self, run: Run, vm: &mut Vm, events: &mut EventQueue) {
        let Some(generation) = run.emitter.generation_column() else { return };
        let mut reborn = std::mem::take(&mut events.reborn);
        for slots in reborn.chunks(LANES) {
            let place = |slot: u32| (slot as usize / LANES, slot as usize % LANES);
            vm.supply(&run.recipes.born, |input, words| {
                for (word, &slot) in words.iter_mut().zip(slots) {
                    let (block, lane) = place(slot);
                    let next =
                        self.blocks[block][usize::from(generation)].words()[lane].wrapping_add(1);
                    *word = if input == Input::Generation { next } else { slot };
                }
            });
            let results = vm.run(&run.recipes.born, &mut [], 0..slots.len(), run.surroundings());
            for (column, output) in run.born_columns() {
                for (from, (block, lane)) in slots.iter().map(|&slot| place(slot)).enumerate() {
                    self.blocks[block][column].words_mut()[lane] = results.finite(output, from);
                }
            }
            events.collect(&run.emitter.born, &results, 0..slots.len());
        }
        reborn.clear();
        events.reborn = reborn;
    }

    /// Counts the living, up to `most`. Also gives the index of the first that was not counted.
    pub fn census(
        &mut self,
        run: Run,
        particles: Range<u64>,
        most: u64,
        vm: &mut Vm,
    ) -> (u64, u64) {
        let mut count = 0;
        for mut span in self.spans(particles.clone()) {
            let (lanes, base) = (span.lanes.clone(), span.base);
            let alive = span.run(vm, &run.recipes.is_alive, run.surroundings()).get(0);
            let living = lanes.filter(|&lane| alive.at(lane) != 0);
            let here = living.clone().count() as u64;
            if here > most - count {
                return (
                    most,
                    base + living.clone().nth((most - count) as usize).unwrap_or_default() as u64,
                );
            }
            count += here;
        }
        (count, particles.end)
    }

    /// Appends the outputs of the emitter's `inspect` for each particle.
    pub fn inspect(&mut self, run: Run, particles: Range<u64>, vm: &mut Vm, into: &mut Vec<u32>) {
        let recipe = &run.recipes.inspect;
        for mut span in self.spans(particles) {
            let lanes = span.lanes.clone();
            let results = span.run(vm, recipe, run.surroundings());
            lanes.for_each(|lane| {
                into.extend((0..recipe.outputs.len()).map(|output| results.finite(output, lane)))
            });
        }
    }

    /// Takes each column that `sources` names from a pool that covers these particles too.
    pub fn inherit(&mut self, old: &Pool, sources: &[Option<u16>]) {
        for (block, old) in self
            .blocks
            .iter_mut()
            .zip(old.blocks.iter().skip((self.first_block - old.first_block) as usize))
        {
            for (row, source) in block.iter_mut().zip(sources) {
                *row = source.map_or(*row, |source| old[usize::from(source)]);
            }
        }
    }
}
