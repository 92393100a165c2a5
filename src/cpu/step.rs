//! Updating, bearing and counting a pool's particles.

use bytemuck::Zeroable;

use super::{
    EventQueue, Pool, Run, Vm,
    interpreter::Row,
    pool::BLOCK,
    span::{Layout, Span},
    vm::flush_subnormals,
};
use crate::ir::Input;

/// The steps between two flushes of a block's subnormal numbers.
const FLUSH_INTERVAL: u64 = 64;

/// A particle that an `emit` asked for.
#[derive(Clone, Copy)]
pub struct Child {
    /// Its number among the children of that call.
    pub sibling: u32,
    /// Where its parent's payload starts, in the list of payloads.
    pub payload: u32,
}

/// Where newly born particles come from.
#[derive(Clone, Copy)]
enum Origin<'a> {
    /// The emitter's own amounts.
    Amounts,
    /// A child for each [offset](super::Segment::offset), and the payloads that they point into.
    Parents(&'a [Child], &'a [u32]),
    /// The death of the slot's last particle, in a standing population.
    Rebirth,
}

impl Pool {
    /// Takes one step. `steps` gives the number of that step for each owner.
    pub fn update(&mut self, run: Run, steps: &[i64], vm: &mut Vm, events: &mut EventQueue) {
        let (Some(recipe), Some(kernel)) = (&run.recipes.update, &run.emitter.update) else {
            return;
        };
        self.par_for_each_span(run, recipe, vm, events, |mut span, vm, events| {
            let lanes = span.particles.lanes.clone();
            let (results, particles) = span.run(vm);
            events.collect(kernel, &results, particles);
            if let Some((trail, outputs)) = run.emitter.trail.zip(kernel.trail.clone()) {
                // A position, then the row of the trail to keep it in.
                let mut point = [Row::zeroed(); 4];
                for (row, output) in point.iter_mut().zip(outputs) {
                    results.copy(output, lanes.start, &mut row.words_mut()[lanes.clone()]);
                }
                let first_column = |lane: usize| {
                    let row = point[3].words()[lane].min(u32::from(trail.rows) - 1);
                    usize::from(trail.first_column) + row as usize * 3
                };
                if let Layout::InPlace { .. } = span.particles.layout {
                    span.block[first_column(lanes.start)..][..3].copy_from_slice(&point[..3]);
                } else {
                    for lane in lanes.clone() {
                        for (row, axis) in
                            span.block[first_column(lane)..].iter_mut().zip(&point[..3])
                        {
                            row.words_mut()[lane] = axis.words()[lane];
                        }
                    }
                }
            }
            let flushes = match span.particles.layout {
                Layout::InPlace { owner, index, .. } => (steps[owner as usize] as u64)
                    .wrapping_add(index / BLOCK)
                    .is_multiple_of(FLUSH_INTERVAL),
                Layout::Packed(_) => true,
            };
            if flushes {
                for &column in &span.recipe.written {
                    flush_subnormals(
                        &mut span.block[usize::from(column)].words_mut()[lanes.clone()],
                    );
                }
            }
        });
    }

    /// Gives birth to the particles that the emitter's own amounts call for.
    pub fn give_birth(&mut self, run: Run, vm: &mut Vm, events: &mut EventQueue) {
        self.par_for_each_span(run, &run.recipes.born, vm, events, |span, vm, events| {
            span.give_birth(run, Origin::Amounts, vm, events)
        });
    }

    /// Gives birth to `children`, which the segments' offsets point into.
    pub fn spawn_children(
        &mut self,
        run: Run,
        (children, payloads): (&[Child], &[u32]),
        vm: &mut Vm,
        events: &mut EventQueue,
    ) {
        self.par_for_each_span(run, &run.recipes.born, vm, events, |span, vm, events| {
            span.give_birth(run, Origin::Parents(children, payloads), vm, events)
        });
    }

    /// Gives the next generation to slots of a standing population.
    pub fn respawn(&mut self, run: Run, vm: &mut Vm, events: &mut EventQueue) {
        self.pack(run, &run.recipes.born, true, vm, |span, vm| {
            span.give_birth(run, Origin::Rebirth, vm, events)
        });
    }

    /// Counts a run's live particles, up to `max`. For a run of one segment, it also gives the index
    /// of the first live particle that was not counted, or else the end of the segment.
    pub fn count_alive(&mut self, run: Run, max: u64, vm: &mut Vm) -> (u64, u64) {
        let (mut count, mut uncounted) = (0, None);
        let particles = run.segments[0].particles.clone();
        let mut next = particles.start;
        self.for_each_span(run, &run.recipes.is_alive, vm, |mut span, vm| {
            if uncounted.is_some() {
                return;
            }
            let lanes = span.particles.lanes.clone();
            let is_alive = span.run(vm).0.get(0);
            let mut alive = lanes.clone().filter(|&lane| is_alive.at(lane) != 0);
            let here = alive.clone().count() as u64;
            if here > max - count {
                let lane = alive.nth((max - count) as usize);
                uncounted = lane.map(|lane| next + (lane - lanes.start) as u64);
            }
            count = max.min(count + here);
            next += lanes.len() as u64;
        });
        (count, uncounted.unwrap_or(particles.end))
    }

    /// Appends the outputs of the emitter's `inspect` for each particle of a run of one segment.
    pub fn inspect(&mut self, run: Run, vm: &mut Vm, rows: &mut Vec<u32>) {
        self.for_each_span(run, &run.recipes.inspect, vm, |mut span, vm| {
            let outputs = 0..span.recipe.outputs.len();
            let (results, particles) = span.run(vm);
            for lane in particles.lanes.clone() {
                rows.extend(outputs.clone().map(|output| results.finite(output, lane)));
            }
        });
    }
}

impl Span<'_> {
    fn give_birth(self, run: Run, origin: Origin, vm: &mut Vm, events: &mut EventQueue) {
        let Self { recipe, block, environment, particles } = self;
        let (emitter, lanes) = (run.emitter, particles.lanes.clone());
        let (columns, uniforms) = block.split_at_mut(emitter.columns.len());
        vm.supply(recipe, |input, words| match (input, origin, emitter.generation_column()) {
            (Input::Index, ..) => particles.write_indices(&mut words[lanes.clone()]),
            (Input::Generation, Origin::Rebirth, Some(column)) => {
                let generations = columns[usize::from(column)].words();
                for lane in lanes.clone() {
                    words[lane] = generations[lane].wrapping_add(1);
                }
            }
            (Input::Sibling | Input::Parent(..), Origin::Parents(children, payloads), _) => {
                particles.for_each_part(|lanes, offset| {
                    for (word, child) in words[lanes].iter_mut().zip(&children[offset..]) {
                        *word = match input {
                            Input::Parent(nth, _) => {
                                payloads[child.payload as usize + usize::from(nth)]
                            }
                            _ => child.sibling,
                        };
                    }
                });
            }
            // A first generation, or a child that a reload bears again without its parent.
            (Input::Generation | Input::Sibling | Input::Parent(..), ..) => {
                words[lanes.clone()].fill(0)
            }
            (other, ..) => unreachable!("the IR validator keeps {other:?} out of `born`"),
        });
        let results = vm.run(recipe, uniforms, lanes.clone(), environment);
        let mut store = |column: u16, output| {
            let row = columns[usize::from(column)].words_mut();
            results.copy(output, lanes.start, &mut row[lanes.clone()]);
        };
        for &(column, output) in &emitter.born.stores {
            store(column, output);
        }
        if let Some((trail, position)) = emitter.trail.zip(emitter.born.trail.clone()) {
            for (nth, column) in trail.columns().enumerate() {
                store(column, position.start + nth % 3);
            }
        }
        events.collect(&emitter.born, &results, &particles);
    }
}
