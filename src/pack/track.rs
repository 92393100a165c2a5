//! Smooth motion through timed keys.

/// The keys that shape a curve at one moment: the two around the moment and one more on each side.
/// At the ends of a track, the nearest key stands in for those that are missing.
pub(super) struct KeyWindow<const N: usize> {
    time: f64,
    keys: [(f64, [f32; N]); 4],
}

impl<const N: usize> KeyWindow<N> {
    /// The window at `time`. `keys` are in order of time, and those without a `value` are skipped.
    pub fn at<K>(
        keys: &[K],
        time: f64,
        time_of: impl Fn(&K) -> f64,
        value: impl Fn(&K) -> Option<[f32; N]>,
    ) -> Option<Self> {
        let (past, future) = keys.split_at(keys.partition_point(|key| time_of(key) <= time));
        let timed = |key| Some((time_of(key), value(key)?));
        let (mut past, mut future) =
            (past.iter().rev().filter_map(timed), future.iter().filter_map(timed));
        let (last, next) = (past.next(), future.next());
        let (from, to) = (last.or(next)?, next.or(last)?);
        let keys = [past.next().unwrap_or(from), from, to, future.next().unwrap_or(to)];
        Some(Self { time, keys })
    }

    /// Treats component `axis` as an angle, so that it turns the short way between keys.
    pub fn unwrap_angle(mut self, axis: usize) -> Self {
        use std::f32::consts::TAU;
        for nth in 1..self.keys.len() {
            let previous = self.keys[nth - 1].1[axis];
            let angle = &mut self.keys[nth].1[axis];
            *angle -= ((*angle - previous) / TAU).round() * TAU;
        }
        self
    }

    /// A monotone cubic: speed is continuous, yet nothing overshoots a key, so a fighter does not
    /// dip through the floor and stands still between two equal keys.
    pub fn value(&self) -> [f32; N] {
        std::array::from_fn(|axis| {
            let [before, from, to, after] = self.keys.map(|(time, v)| (time, f64::from(v[axis])));
            let (length, rise) = (to.0 - from.0, to.1 - from.1);
            if length <= 0.0 {
                return from.1 as f32;
            }
            let slope_beside = |a: (f64, f64), b: (f64, f64)| {
                // With no neighbour, or a cut there, the motion keeps its own pace.
                if b.0 <= a.0 {
                    return 1.0;
                }
                // The harmonic mean of the two segments' slopes, as a multiple of this segment's
                // slope.
                let ratio = (rise / length) / ((b.1 - a.1) / (b.0 - a.0));
                if ratio > 0.0 { 2.0 / (1.0 + ratio) } else { 0.0 }
            };
            let (start, end) = (slope_beside(before, from), slope_beside(to, after));
            let t = (self.time - from.0) / length;
            let eased = t * t * (3.0 - 2.0 * t) + t * (1.0 - t) * (start * (1.0 - t) - end * t);
            (from.1 + rise * eased) as f32
        })
    }
}
