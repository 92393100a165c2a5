//! Leaving out of a view the instances that are wholly outside it.

use std::ops::Range;

use glam::{DMat4, DVec3, DVec4};

use super::{Camera, Frame, frame::Item, resources::BATCH};
use crate::ir::Blend;

/// Pixels by which a shape may outgrow its bounds: a blurred point, or a thin strip that is widened
/// at a quarter of the resolution.
const MARGIN: f64 = 32.0;
/// Bounds with a corner further out than this many metres are no bounds.
const FARTHEST: f64 = 1e12;
/// Of a frame's views, the most that are remembered.
const MAX_VIEWS: usize = 16;

/// A box in the world.
#[derive(Clone, Copy)]
pub struct Bounds {
    low: DVec3,
    high: DVec3,
}

impl Bounds {
    pub fn new(low: DVec3, high: DVec3) -> Option<Self> {
        (low.abs().max(high.abs()).cmplt(DVec3::splat(FARTHEST)).all())
            .then_some(Self { low, high })
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The greatest that a plane's equation is in the box.
    fn most(&self, plane: DVec4) -> f64 {
        let corner = DVec3::select(plane.truncate().cmpge(DVec3::ZERO), self.high, self.low);
        plane.dot(corner.extend(1.0))
    }
}

struct Frustum {
    /// Each is positive on the inside.
    planes: [DVec4; 6],
    /// The margin at a place, in metres.
    margin: DVec4,
}

impl Frustum {
    fn new(camera: Camera, size: [u32; 2]) -> Self {
        let projection = camera.projection.as_dmat4();
        let rows: DMat4 = (projection * camera.view.as_dmat4()).transpose();
        let [x, y, z, w] = [rows.x_axis, rows.y_axis, rows.z_axis, rows.w_axis];
        let pixels =
            [projection.x_axis.x * f64::from(size[0]), projection.y_axis.y * f64::from(size[1])];
        Self {
            planes: [w + x, w - x, w + y, w - y, z, w - z],
            margin: w * (2.0 * MARGIN / pixels[0].abs().min(pixels[1].abs())),
        }
    }

    fn excludes(&self, bounds: &Bounds) -> bool {
        // Far from the origin, the device's own rounding counts too.
        let rounding = bounds.low.abs().max(bounds.high.abs()).max_element() * 1e-6;
        let margin = bounds.most(self.margin).max(0.0) + rounding;
        let padded = Bounds { low: bounds.low - margin, high: bounds.high + margin };
        self.planes.iter().any(|&plane| padded.most(plane) < 0.0)
    }
}

#[derive(Default)]
pub struct Culling {
    /// The views of this frame so far, and those of the last.
    views: Vec<Frustum>,
    earlier_views: Vec<Frustum>,
    /// The elements of each instance that has bounds, draw after draw.
    spans: Vec<(Range<u32>, Bounds)>,
    /// The elements that the view draws, draw after draw.
    runs: Vec<Range<u32>>,
    /// The draws that the view has nothing of.
    hidden: Vec<Item>,
    /// How many of the spans the last view left out.
    pub culled: usize,
}

impl Culling {
    pub fn begin(&mut self) {
        std::mem::swap(&mut self.views, &mut self.earlier_views);
        self.views.clear();
        self.spans.clear();
        self.hidden.clear();
        self.culled = 0;
    }

    pub(super) fn runs(&self, item: &Item) -> &[Range<u32>] {
        &self.runs[item.runs.clone()]
    }
}

impl Frame {
    /// Whether an instance here is worth finding bounds for: some view of the last frame missed it.
    pub fn may_cull(&self, position: DVec3) -> bool {
        let outside = |plane: &DVec4| plane.dot(position.extend(1.0)) < 0.0;
        self.culling.earlier_views.iter().any(|view| view.planes.iter().any(outside))
    }

    /// Gives the bounds of the next lanes of the draw that was last added.
    pub fn bound(&mut self, lanes: Range<u32>, bounds: Bounds) {
        let (Some(item), spans) = (self.items.last_mut(), &mut self.culling.spans) else { return };
        let [start, end] =
            [lanes.start, lanes.end].map(|it| it.saturating_mul(item.material.points));
        if item.spans.is_empty() {
            item.spans.start = spans.len();
        }
        spans.push((start..end, bounds));
        item.spans.end = spans.len();
    }

    /// Leaves in `items` only the draws that a view may show, each with its runs.
    pub(super) fn cull(&mut self, camera: Camera, size: [u32; 2]) {
        let Culling { views, spans, runs, hidden, culled, .. } = &mut self.culling;
        let frustum = Frustum::new(camera, size);
        if !hidden.is_empty() {
            self.items.append(hidden);
            self.items.sort_unstable_by_key(|item| item.sequence);
        }
        runs.clear();
        *culled = 0;
        hidden.extend(self.items.extract_if(.., |item| {
            let spans = spans[item.spans.clone()].iter();
            let mut unseen = spans.filter(|(_, bounds)| frustum.excludes(bounds)).peekable();
            let (first, elements, mut next) = (runs.len(), item.elements(), 0);
            while let Some((span, _)) = unseen.next() {
                let (mut gap, mut count) = (span.clone(), 1);
                while let Some((span, _)) = unseen.next_if(|(span, _)| span.start == gap.end) {
                    (gap.end, count) = (span.end, count + 1);
                }
                // Quads are drawn in whole batches, and a sorted draw mixes its instances.
                let start = gap.start.next_multiple_of(BATCH);
                let end = if gap.end == elements { elements } else { gap.end / BATCH * BATCH };
                if start < end && (gap == (0..elements) || item.material.key.blend != Blend::Over) {
                    runs.extend((next < start).then_some(next..start));
                    (next, *culled) = (end, *culled + count);
                }
            }
            runs.extend((next < elements).then_some(next..elements));
            item.runs = first..runs.len();
            item.runs.is_empty()
        }));
        if self.kit.culls && views.len() < MAX_VIEWS {
            views.push(frustum);
        }
    }
}
