//! Neon signs: characters and a border in front of a dark board.
//!
//! A sign's origin is the middle of its lower edge, and its colours are those of text and border.

use glam::{Vec2, Vec3};

use super::glyph;
use super::rng::Rng;
use super::shapes::{Shapes, Surface, Transform};

/// From one character to the next, and around them all, in character widths.
const PITCH: f32 = 1.3;
const MARGIN: f32 = 0.3;

/// Columns and rows of characters that are each `size` wide. Returns the board's size.
pub fn build(
    shapes: &mut Shapes,
    transform: Transform,
    size: f32,
    [columns, rows]: [u8; 2],
    [text, border]: [Vec3; 2],
    rng: &mut Rng,
) -> Vec2 {
    let span = |count: u8| (f32::from(count - 1) * PITCH + 1.0 + 2.0 * MARGIN) * size;
    let board = Vec2::new(span(columns), span(rows));
    let on_board = |p: Vec2| transform.at(p.x - board.x / 2.0, p.y, 0.2 * size);
    shapes.block(
        transform,
        [board.x, board.y, 0.16 * size],
        Surface::Emissive,
        text * 0.022 + border * 0.008,
    );

    let (low, high) = (Vec2::splat(0.06 * size), board - 0.06 * size);
    let corners = [low, low.with_x(high.x), high, low.with_y(high.y)];
    shapes.outline(corners.map(on_board), 0.02 * size, border * 2.4);
    for cell in 0..columns * rows {
        let cell = Vec2::new((cell % columns).into(), (cell / columns).into());
        for stroke in glyph::strokes(rng) {
            let ends = stroke.map(|p| on_board((cell * PITCH + MARGIN + p) * size));
            // A little white makes the tube look hotter than its halo.
            shapes.line(&ends, 0.036 * size, text * 3.4 + 0.06);
        }
    }
    board
}
