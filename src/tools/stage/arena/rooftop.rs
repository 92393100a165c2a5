//! The roof around the ring: parapet, railing, machinery and lanterns.

use glam::Vec3;

use super::rng::Rng;
use super::shapes::{IRON, Material, Shapes, Surface, Transform, slack};
use super::sign;
use crate::stage::palette::{CYAN, MINT, ORANGE, PINK, VIOLET};

/// Half the roof's width. `floor.wgsl` has the same constant.
const HALF_SIDE: f32 = 12.0;
const PARAPET_HEIGHT: f32 = 0.45;
const CONCRETE: Vec3 = Vec3::new(0.05, 0.047, 0.06);
const STEEL: Vec3 = Vec3::new(0.075, 0.08, 0.1);
const BULB: Vec3 = Vec3::new(1.0, 0.55, 0.22);

pub fn build(shapes: &mut Shapes) {
    let [north, east, south, west] =
        [0.0, 90.0, 180.0, 270.0].map(|b| Transform::around(b, HALF_SIDE));
    stair_hut(shapes, north.moved(-9.9, 0.0, 1.6));
    water_tank(shapes, north.moved(10.3, 0.0, 1.7));
    water_tank(shapes, south.moved(10.3, 0.0, 1.7));
    let coolers = [
        (north, -6.6, VIOLET),
        (north, 6.0, PINK),
        (north, 7.5, PINK),
        (east, -5.5, ORANGE),
        (east, -4.0, ORANGE),
        (east, 4.5, PINK),
        (south, -8.5, CYAN),
        (west, 4.5, CYAN),
        (west, 3.0, CYAN),
        (west, -6.0, MINT),
    ];
    for (side, x, light) in coolers {
        cooler(shapes, side.moved(x, 0.0, 0.9), light);
    }
    for side in [north, east, south, west] {
        parapet(shapes, side);
    }
    lanterns(shapes, north.at(-8.2, 3.5, 0.2), north.at(0.6, 3.3, 0.2));
    lanterns(shapes, north.at(0.6, 3.3, 0.2), north.at(9.2, 3.6, 0.2));
    lanterns(shapes, east.at(-8.8, 3.6, 0.2), east.at(1.0, 3.3, 0.2));
    lanterns(shapes, west.at(-1.0, 3.3, 0.2), west.at(8.6, 3.5, 0.2));

    // The building itself, which ends just under the floor to avoid z-fighting.
    let side = HALF_SIDE * 2.0;
    let street = Transform::CENTER.moved(0.0, -40.1, 0.0);
    shapes.block(street, [side, 40.0, side], Surface::Flats, CONCRETE).storey = 1.6;
}

fn parapet(shapes: &mut Shapes, side: Transform) {
    const BAYS: u8 = 4;
    let width = HALF_SIDE * 2.0 / f32::from(BAYS);
    for bay in (0..BAYS).map(|bay| side.moved((f32::from(bay) + 0.5) * width - HALF_SIDE, 0.0, 0.0))
    {
        shapes
            .block(
                bay.moved(0.0, -0.2, 0.0),
                [width, PARAPET_HEIGHT + 0.2, 0.4],
                Surface::Concrete,
                CONCRETE,
            )
            .lit_by(bay.at(0.0, 0.3, 0.55), 2.0, BULB * 2.5);
        shapes.line(&[-0.14, 0.14].map(|x| bay.at(x, 0.3, 0.25)), 0.022, BULB * 2.5);
        for x in [-0.5, -0.25, 0.0, 0.25].map(|share| share * width) {
            shapes.line(&[PARAPET_HEIGHT, 1.3].map(|y| bay.at(x, y, 0.0)), 0.022, IRON);
        }
        for (y, radius) in [(0.87, 0.014), (1.3, 0.026)] {
            shapes.line(&[-0.5, 0.5].map(|share| bay.at(share * width, y, 0.0)), radius, IRON);
        }
    }
}

fn cooler(shapes: &mut Shapes, transform: Transform, light: Vec3) {
    let lamp = transform.at(0.8, 2.0, 1.2);
    shapes.block(transform, [1.1, 0.12, 0.6], Surface::Concrete, IRON);
    let case = transform.moved(0.0, 0.12, 0.0);
    shapes.block(case, [1.25, 0.8, 0.75], Surface::Louvres, STEEL).lit_by(lamp, 4.0, light * 1.5);
    let lid = transform.moved(0.0, 0.92, 0.0);
    shapes.block(lid, [1.33, 0.06, 0.83], Surface::Concrete, STEEL).lit_by(lamp, 4.0, light * 1.5);
    shapes.line(&[0.44, 0.48].map(|x| transform.at(x, 0.82, 0.42)), 0.014, MINT * 3.0);
}

fn stair_hut(shapes: &mut Shapes, transform: Transform) {
    let lamp = transform.at(0.0, 2.2, 2.2);
    shapes.block(transform, [3.2, 2.9, 2.6], Surface::Concrete, CONCRETE).lit_by(
        lamp,
        3.4,
        MINT * 1.8,
    );
    shapes.block(transform.moved(0.0, 2.9, 0.0), [3.5, 0.14, 2.9], Surface::Concrete, CONCRETE);
    let door = transform.moved(0.0, 0.0, 1.3);
    shapes.block(door, [1.05, 2.0, 0.1], Surface::Louvres, STEEL).lit_by(lamp, 3.4, MINT);
    shapes.block(door.moved(0.0, 1.3, 0.04), [0.5, 0.45, 0.1], Surface::Emissive, BULB * 0.6);
    sign::build(shapes, door.moved(0.0, 2.14, 0.1), 0.36, [2, 1], [MINT, MINT * 0.3], &mut Rng(5));
    let mast = transform.moved(-0.9, 3.0, 0.0);
    shapes.line(&[mast.origin, mast.at(0.0, 2.2, 0.0)], 0.02, IRON);
    for (y, half_width) in [(1.4, 0.55), (1.7, 0.42), (2.0, 0.3)] {
        shapes.line(&[-half_width, half_width].map(|x| mast.at(x, y, 0.0)), 0.012, IRON);
    }
}

fn water_tank(shapes: &mut Shapes, transform: Transform) {
    for [x, z] in [[-0.8, -0.8], [-0.8, 0.8], [0.8, -0.8], [0.8, 0.8]] {
        shapes.block(transform.moved(x, 0.0, z), [0.12, 1.2, 0.12], Surface::Concrete, CONCRETE);
        shapes.line(&[transform.at(x, 0.1, z), transform.at(-z, 1.2, x)], 0.02, IRON);
    }
    shapes.block(transform.moved(0.0, 1.2, 0.0), [2.1, 0.12, 2.1], Surface::Concrete, CONCRETE);
    let ends = [1.45, 2.9].map(|y| (transform.at(0.0, y, 0.0), 0.95));
    shapes.limb(ends[0], ends[1], Material::METAL).squash(Vec3::Y, 0.3);
    for y in [1.7, 2.2, 2.7] {
        let hoop = (transform.at(0.0, y, 0.0), 1.0);
        shapes.limb(hoop, hoop, Material::METAL).squash(Vec3::Y, 0.1);
    }
}

/// A string of paper lanterns and bare bulbs between two poles.
fn lanterns(shapes: &mut Shapes, from: Vec3, to: Vec3) {
    for top in [from, to] {
        shapes.line(&[top.with_y(PARAPET_HEIGHT), top], 0.035, IRON);
    }
    let cable = slack(from, to, 0.75);
    for (index, &hook) in cable.iter().enumerate().take(cable.len() - 1).skip(1) {
        if index % 4 == 2 {
            let paper = (hook - Vec3::Y * 0.22, 0.2);
            let red = Material::glowing(Vec3::new(1.0, 0.07, 0.02), 1.3);
            shapes.limb(paper, paper, red).squash(Vec3::Y, 0.8);
            shapes.line(&[0.38, 0.55].map(|drop| hook - Vec3::Y * drop), 0.012, ORANGE * 0.3);
        } else {
            shapes.line(&[0.05, 0.07].map(|drop| hook - Vec3::Y * drop), 0.026, BULB * 4.0);
        }
    }
    shapes.line(&cable, 0.012, IRON);
}
