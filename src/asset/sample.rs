//! Spreading points over a model's surface.

use glam::Vec3;

use super::{Model, Point};

/// The step of the golden sequence, every prefix of which covers 0..1 evenly.
const GOLDEN: f64 = 0.618_033_988_749_894_9;
/// The steps of the R2 sequence, every prefix of which covers the unit square evenly.
const STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];

impl Model {
    /// `count` points on the surface, spread by area. They are the same on every call, and any
    /// first few of them are evenly spread too.
    ///
    /// A point cloud, or a model without area, gives all its own vertices whatever the count.
    pub fn sample(&self, count: usize) -> Vec<Point> {
        let vertex = |index: u32| self.vertices.get(index as usize).copied();
        let triangles: Vec<_> = (self.indices.as_chunks().0.iter())
            .filter_map(|&[a, b, c]| Some([vertex(a)?, vertex(b)?, vertex(c)?]))
            .filter(|corners| area(corners).is_normal())
            .collect();
        if triangles.is_empty() {
            return self.vertices.clone();
        }
        let mut total = 0.0;
        let mut starts = Vec::with_capacity(triangles.len());
        for corners in &triangles {
            starts.push(total);
            total += area(corners);
        }
        // Each triangle has its own position in the sequence. With one shared position, a
        // triangle's points would lie in stripes.
        let mut walked: Vec<_> = (0..triangles.len()).map(|start| start as f64).collect();
        let point = |nth| {
            let along = (0.5 + nth as f64 * GOLDEN).fract();
            let chosen = starts.partition_point(|&start| start <= along * total) - 1;
            walked[chosen] += 1.0;
            let [within, across] = STEPS.map(|step| (walked[chosen] * step).fract() as f32);
            let reach = within.sqrt();
            blend(&triangles[chosen], [1.0 - reach, reach * (1.0 - across), reach * across])
        };
        (0..count).map(point).collect()
    }
}

fn area(corners: &[Point; 3]) -> f64 {
    let [a, b, c] = corners.map(|corner| corner.position.as_dvec3());
    (b - a).cross(c - a).length() / 2.0
}

fn blend(corners: &[Point; 3], weights: [f32; 3]) -> Point {
    let mix = |part: fn(&Point) -> Vec3| -> Vec3 {
        corners.iter().zip(weights).map(|(corner, weight)| part(corner) * weight).sum()
    };
    Point {
        position: mix(|corner| corner.position),
        normal: mix(|corner| corner.normal).normalize_or(corners[0].normal),
        color: mix(|corner| corner.color),
    }
}
