//! Working out what a draw needs of each particle.

use std::ops::Range;

use bytemuck::Zeroable;

use super::{
    Pool, Run, Vm,
    interpreter::{LANES, Row},
    pool::Span,
};
use crate::ir::Input;

/// A run costs as much for this many particles as for 64, so their trails take several points in one.
const FEW: usize = 16;

impl Pool {
    /// Writes a draw's feed from the start of `planes`, each `stride` long: one for each point of
    /// its first output, then of its second, and so on.
    pub fn feed(
        &mut self,
        run: Run,
        draw: usize,
        particles: Range<u64>,
        vm: &mut Vm,
        planes: &mut [u32],
        stride: usize,
    ) {
        let (recipe, points) = (&run.recipes.feeds[draw], run.emitter.draws[draw].points as usize);
        let (mut start, mut copies) = (0, std::mem::take(&mut vm.spare_block));
        for span in self.spans(particles) {
            let (count, first_index) = (span.lanes.len(), span.first_index());
            let together = if count <= FEW { points.min(LANES / count) } else { 1 };
            let Span { block, lanes, .. } =
                if together > 1 { span.repeated(together, &mut copies) } else { span };
            for first_point in (0..points).step_by(together) {
                vm.supply(recipe, |input, words| {
                    for (words, point) in words[lanes.clone()].chunks_mut(count).zip(first_point..)
                    {
                        match input {
                            Input::TrailPoint => words.fill((point as f32).to_bits()),
                            _ => Span::supply_from(first_index, input, words),
                        }
                    }
                });
                let results = vm.run(recipe, block, lanes.clone(), run.surroundings());
                for output in 0..recipe.outputs.len() {
                    for (lane, point) in lanes.clone().step_by(count).zip(first_point..points) {
                        let plane = &mut planes[(output * points + point) * stride + start..];
                        results.copy(output, lane, &mut plane[..count]);
                    }
                }
            }
            start += count;
        }
        vm.spare_block = copies;
    }
}

impl Span<'_> {
    /// Its particles, `times` over, in another block.
    fn repeated<'a>(&self, times: usize, block: &'a mut Vec<Row>) -> Span<'a> {
        block.resize(block.len().max(self.block.len()), Row::zeroed());
        let (lanes, mut sources) = (0..self.lanes.len() * times, [0; LANES]);
        let cycle = self.lanes.clone().cycle();
        sources[lanes.clone()].iter_mut().zip(cycle).for_each(|(to, lane)| *to = lane as u8);
        for (copy, column) in block.iter_mut().zip(&*self.block) {
            for (word, &source) in copy.words_mut().iter_mut().zip(&sources[lanes.clone()]) {
                *word = column.words()[usize::from(source)];
            }
        }
        Span { block, base: 0, lanes }
    }
}
