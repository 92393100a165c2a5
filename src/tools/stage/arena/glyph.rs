//! Made-up characters, put together from a few parts in the way that Chinese ones are.

use glam::Vec2;

use super::rng::Rng;

/// Strokes as `[x, y, x, y]` on a grid from 0 to 8, with y upwards.
type Part = &'static [[u8; 4]];

const NARROW: [Part; 5] = [
    &[[7, 8, 0, 4], [4, 6, 4, 0]],
    &[[1, 8, 6, 7], [0, 5, 5, 4], [0, 0, 7, 2]],
    &[[0, 6, 8, 6], [4, 8, 4, 0], [4, 5, 0, 2], [4, 5, 8, 3]],
    &[[0, 6, 8, 6], [5, 8, 5, 0], [5, 0, 1, 1], [0, 3, 8, 4]],
    &[[0, 7, 7, 7], [0, 7, 0, 1], [7, 7, 7, 1], [0, 4, 7, 4], [0, 1, 7, 1]],
];

const FLAT: [Part; 4] = [
    &[[4, 8, 4, 5], [0, 5, 8, 5], [0, 5, 0, 0], [8, 5, 8, 0]],
    &[[0, 4, 8, 4], [2, 8, 2, 0], [6, 8, 6, 0]],
    &[[4, 8, 0, 0], [4, 8, 8, 0], [3, 0, 5, 0]],
    &[[4, 8, 4, 0], [0, 6, 0, 0], [8, 6, 8, 0], [0, 0, 8, 0]],
];

const SQUARE: [Part; 7] = [
    &[[1, 8, 7, 8], [1, 4, 7, 4], [0, 0, 8, 0], [4, 8, 4, 0]],
    &[[0, 5, 8, 5], [4, 8, 4, 4], [4, 4, 0, 0], [4, 4, 8, 0]],
    &[[0, 6, 8, 6], [0, 6, 0, 3], [8, 6, 8, 3], [0, 3, 8, 3], [4, 8, 4, 0]],
    &[[2, 8, 7, 8], [2, 8, 2, 3], [2, 3, 0, 0], [7, 8, 7, 0], [2, 5, 7, 5], [2, 3, 7, 3]],
    &[[0, 6, 8, 6], [6, 8, 6, 0], [6, 0, 3, 1], [1, 4, 3, 3]],
    &[[1, 8, 7, 8], [0, 5, 8, 5], [3, 5, 0, 0], [5, 5, 5, 0], [5, 0, 8, 0], [8, 0, 8, 2]],
    &[[0, 7, 8, 7], [0, 7, 0, 0], [8, 7, 8, 0], [0, 0, 8, 0], [4, 8, 4, 0], [0, 4, 8, 4]],
];

/// The strokes of one character, inside the unit square.
pub fn strokes(rng: &mut Rng) -> Vec<[Vec2; 2]> {
    let parts = if rng.chance(0.55) {
        vec![(rng.pick(&NARROW), [0.0, 0.0, 0.3, 1.0]), (rng.pick(&SQUARE), [0.44, 0.0, 1.0, 1.0])]
    } else {
        vec![(rng.pick(&FLAT), [0.0, 0.74, 1.0, 1.0]), (rng.pick(&SQUARE), [0.04, 0.0, 0.96, 0.6])]
    };
    let placed = parts.into_iter().flat_map(|(part, [left, bottom, right, top])| {
        let (low, high) = (Vec2::new(left, bottom), Vec2::new(right, top));
        let to_square =
            move |x: u8, y: u8| low + (high - low) * Vec2::new(x.into(), y.into()) / 8.0;
        part.iter().map(move |&[x0, y0, x1, y1]| [to_square(x0, y0), to_square(x1, y1)])
    });
    placed.collect()
}
