//! Cutting the particles that a recipe is to run on into spans of at most one block.

use std::ops::Range;

use rayon::prelude::*;

use super::{
    EventQueue, Pool, Recipes, Vm,
    interpreter::{LANES, Row},
    packing::Lanes,
    pool::{BLOCK, Store},
    recipe::{Recipe, Variants},
    vm::{Environment, Outputs},
};
use crate::ir::{Emitter, Input};

/// The instructions, summed over blocks, that are worth handing to another thread.
const TASK_WORK: usize = 4096;

/// Consecutive particles of one owner.
#[derive(Clone)]
pub struct Segment {
    pub owner: u32,
    /// Which of the run's records holds their uniforms.
    pub record: u32,
    pub particles: Range<u64>,
    /// The position of the first particle in the caller's own list: a feed, or a list of children.
    pub offset: usize,
}

/// The particles that a recipe is to run on, and what it reads beside them.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub emitter: &'a Emitter,
    pub recipes: &'a Recipes,
    /// One owner's segments must be together.
    pub segments: &'a [Segment],
    /// Records of `record_words` uniforms each.
    pub records: &'a [u32],
    pub record_words: usize,
    /// The effect's lists and grids.
    pub data: &'a [f32],
}

impl<'a> Run<'a> {
    /// For the record that starts at the word `start`.
    pub(super) fn environment(&self, start: usize) -> Environment<'a> {
        let uniforms = &self.records[start..][..self.record_words];
        Environment { uniforms, data: self.data, trail: self.emitter.trail }
    }
}

/// Which particle is in each lane of a span.
pub(super) struct Particles<'a> {
    pub lanes: Range<usize>,
    pub layout: Layout<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Layout<'a> {
    /// A block of one owner. `index` and `offset` are those of the particle in the first used lane.
    InPlace {
        owner: u32,
        index: u64,
        offset: usize,
    },
    Packed(&'a Lanes),
}

impl Particles<'_> {
    pub fn owner(&self, lane: usize) -> u32 {
        match self.layout {
            Layout::InPlace { owner, .. } => owner,
            Layout::Packed(packed) => packed.owners[lane],
        }
    }

    pub fn index(&self, lane: usize) -> u32 {
        match self.layout {
            Layout::InPlace { index, .. } => (index + (lane - self.lanes.start) as u64) as u32,
            Layout::Packed(packed) => packed.indices[lane],
        }
    }

    /// Writes the index of each particle, from the start of `words`.
    pub fn write_indices(&self, words: &mut [u32]) {
        match self.layout {
            Layout::InPlace { index, .. } => {
                for (nth, word) in words.iter_mut().enumerate() {
                    *word = (index as u32).wrapping_add(nth as u32);
                }
            }
            Layout::Packed(packed) => words.copy_from_slice(&packed.indices[..words.len()]),
        }
    }

    /// Calls `visit` with each range of lanes whose [offsets](Segment::offset) are consecutive, and
    /// the first of those offsets.
    pub fn for_each_part(&self, mut visit: impl FnMut(Range<usize>, usize)) {
        match self.layout {
            Layout::InPlace { offset, .. } => visit(self.lanes.clone(), offset),
            Layout::Packed(packed) => {
                packed.parts.iter().for_each(|(lanes, offset)| visit(lanes.clone(), *offset))
            }
        }
    }
}

/// One block, ready for a recipe to run on it.
pub(super) struct Span<'a> {
    pub recipe: &'a Recipe,
    pub block: &'a mut [Row],
    pub environment: Environment<'a>,
    pub particles: Particles<'a>,
}

impl Span<'_> {
    /// Runs a recipe that needs no input but the columns and the index.
    pub fn run<'a>(&'a mut self, vm: &'a mut Vm) -> (Outputs<'a>, &'a Particles<'a>) {
        let Self { recipe, block, environment, particles } = self;
        vm.supply(recipe, |input, words| match input {
            Input::Index => particles.write_indices(&mut words[particles.lanes.clone()]),
            other => unreachable!("the IR validator keeps {other:?} out of this recipe"),
        });
        (vm.run(recipe, block, particles.lanes.clone(), *environment), particles)
    }
}

impl Pool {
    /// The spans of a segment whose owner has blocks of its own.
    fn spans_in_place<'a>(
        &'a mut self,
        run: Run<'a>,
        recipe: &'a Recipe,
        segment: &Segment,
    ) -> Option<impl Iterator<Item = Span<'a>> + use<'a>> {
        let &Segment { owner, record, particles: Range { start, end }, offset } = segment;
        let Some(Store::Blocks(list)) = self.stores.get_mut(owner as usize).filter(|_| start < end)
        else {
            return None;
        };
        let numbers = start / BLOCK..end.div_ceil(BLOCK);
        let held = (numbers.start - list.first) as usize..(numbers.end - list.first) as usize;
        Some(list.blocks.range_mut(held).zip(numbers).map(move |(block, number)| {
            let index = start.max(number * BLOCK);
            let lanes = (index % BLOCK) as usize..((end - number * BLOCK) as usize).min(LANES);
            let layout =
                Layout::InPlace { owner, index, offset: offset + (index - start) as usize };
            let environment = run.environment(record as usize * run.record_words);
            Span { recipe, block, environment, particles: Particles { lanes, layout } }
        }))
    }

    /// Calls `work` on spans that cover all of the run's segments.
    pub(super) fn for_each_span(
        &mut self,
        run: Run,
        recipe: &Variants,
        vm: &mut Vm,
        mut work: impl FnMut(Span, &mut Vm),
    ) {
        if self.pack_rings(run, recipe, vm, &mut work) {
            return;
        }
        for segment in run.segments {
            if let Some(spans) = self.spans_in_place(run, &recipe.shared, segment) {
                spans.for_each(|span| work(span, vm));
            }
        }
    }

    /// As [`for_each_span`](Self::for_each_span), sharing each large segment among threads. The
    /// events stay in order.
    pub(super) fn par_for_each_span(
        &mut self,
        run: Run,
        recipe: &Variants,
        vm: &mut Vm,
        events: &mut EventQueue,
        work: impl Fn(Span, &mut Vm, &mut EventQueue) + Sync,
    ) {
        if self.pack_rings(run, recipe, vm, |span, vm| work(span, vm, events)) {
            return;
        }
        let task_blocks = TASK_WORK.div_ceil(recipe.shared.instructions.len() + 4);
        for segment in run.segments {
            let Some(spans) = self.spans_in_place(run, &recipe.shared, segment) else { continue };
            if segment.particles.end - segment.particles.start < 4 * task_blocks as u64 * BLOCK
                || rayon::current_num_threads() == 1
            {
                spans.for_each(|span| work(span, vm, events));
                continue;
            }
            let tasks = Vec::from_iter(spans).into_par_iter().chunks(task_blocks).map_init(
                || vm.fork(),
                |vm, spans| {
                    let mut events = EventQueue::default();
                    spans.into_iter().for_each(|span| work(span, vm, &mut events));
                    events
                },
            );
            tasks.collect::<Vec<_>>().into_iter().for_each(|part| events.append(part));
        }
    }
}
