//! Leaving out of a view the instances that are wholly outside it.

use std::ops::Range;

use super::{draw_list::Item, resources::BATCH};
use crate::{
    frame::{Bounds, Frustum},
    ir::Blend,
};

#[derive(Default)]
pub struct Culling {
    /// The ranges of elements that the current view draws, draw after draw.
    runs: Vec<Range<u32>>,
    /// The draws of which the current view shows nothing.
    hidden: Vec<Item>,
    /// How many draws of single instances the current view leaves out.
    pub culled: usize,
}

impl Culling {
    pub fn clear(&mut self) {
        self.hidden.clear();
        self.culled = 0;
    }

    pub(super) fn runs(&self, item: &Item) -> &[Range<u32>] {
        &self.runs[item.runs.clone()]
    }

    /// Leaves in `items` only the draws that a view may show, each with its runs. `bounds` is the
    /// frame's list.
    pub(super) fn cull(
        &mut self,
        items: &mut Vec<Item>,
        bounds: &[(Range<u32>, Bounds)],
        frustum: &Frustum,
    ) {
        let Self { runs, hidden, culled } = self;
        if !hidden.is_empty() {
            items.append(hidden);
            items.sort_unstable_by_key(|item| item.sequence);
        }
        runs.clear();
        *culled = 0;
        hidden.extend(items.extract_if(.., |item| {
            let (first, elements, points) =
                (runs.len(), item.params.elements, item.material.points);
            let unseen = bounds[item.bounds.clone()].iter().filter(|(_, it)| frustum.excludes(it));
            let mut unseen = unseen
                .map(|(lanes, _)| {
                    lanes.start.saturating_mul(points)..lanes.end.saturating_mul(points)
                })
                .peekable();
            let mut next = 0;
            while let Some(mut gap) = unseen.next() {
                let mut instances = 1;
                while let Some(adjacent) = unseen.next_if(|it| it.start == gap.end) {
                    gap.end = adjacent.end;
                    instances += 1;
                }
                // Quads are drawn in whole batches, and a sorted draw mixes its instances.
                let start = gap.start.next_multiple_of(BATCH);
                let end = if gap.end == elements { elements } else { gap.end / BATCH * BATCH };
                if start < end && (gap == (0..elements) || item.material.key.blend != Blend::Over) {
                    runs.extend((next < start).then_some(next..start));
                    next = end;
                    *culled += instances;
                }
            }
            runs.extend((next < elements).then_some(next..elements));
            item.runs = first..runs.len();
            item.runs.is_empty()
        }));
    }
}
