//! Computing a draw's feed: the values that its vertex shader needs of each particle.

use bytemuck::Zeroable;

use super::{
    Pool, Run, Vm,
    interpreter::{LANES, Row},
    span::Span,
};
use crate::ir::Input;

/// A recipe costs as much for this many particles as for 64, so one run computes several points of
/// their trails.
const FEW: usize = 16;

impl Pool {
    /// Writes each segment's feed into `planes`, at the segment's offset. A plane is `stride` words
    /// long; there is one for each point of the first output, then of the second, and so on.
    pub fn feed(&mut self, run: Run, draw: usize, vm: &mut Vm, planes: &mut [u32], stride: usize) {
        let points = run.emitter.draws[draw].points as usize;
        let mut copies = std::mem::take(&mut vm.repeated_block);
        self.for_each_span(run, &run.recipes.feeds[draw], vm, |span, vm| {
            let Span { recipe, mut block, environment, particles } = span;
            let (mut lanes, count) = (particles.lanes.clone(), particles.lanes.len());
            let points_per_run = if count <= FEW { points.min(LANES / count) } else { 1 };
            if points_per_run > 1 {
                block = repeat(block, lanes, points_per_run, &mut copies);
                lanes = 0..count * points_per_run;
            }
            for first_point in (0..points).step_by(points_per_run) {
                vm.supply(recipe, |input, words| {
                    for (words, point) in words[lanes.clone()].chunks_mut(count).zip(first_point..)
                    {
                        match input {
                            Input::TrailPoint => words.fill((point as f32).to_bits()),
                            Input::Index => particles.write_indices(words),
                            other => unreachable!("the IR validator keeps {other:?} out of feeds"),
                        }
                    }
                });
                let results = vm.run(recipe, block, lanes.clone(), environment);
                for output in 0..recipe.outputs.len() {
                    for (first_lane, point) in lanes.clone().step_by(count).zip(first_point..points)
                    {
                        let plane = &mut planes[(output * points + point) * stride..];
                        particles.for_each_part(|part, offset| {
                            let lane = first_lane + part.start - particles.lanes.start;
                            results.copy(output, lane, &mut plane[offset..][..part.len()]);
                        });
                    }
                }
            }
        });
        vm.repeated_block = copies;
    }
}

/// Fills `copies` with these `lanes` of `block`, `times` over.
fn repeat<'a>(
    block: &[Row],
    lanes: std::ops::Range<usize>,
    times: usize,
    copies: &'a mut Vec<Row>,
) -> &'a mut [Row] {
    copies.resize(copies.len().max(block.len()), Row::zeroed());
    let mut sources = [0; LANES];
    let sources = &mut sources[..lanes.len() * times];
    for (source, lane) in sources.iter_mut().zip(lanes.cycle()) {
        *source = lane as u8;
    }
    for (copy, column) in copies.iter_mut().zip(block) {
        for (word, &source) in copy.words_mut().iter_mut().zip(&*sources) {
            *word = column.words()[usize::from(source)];
        }
    }
    copies
}
