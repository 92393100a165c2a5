//! The ropes and their four posts. The floor's markings are in `floor.wgsl`.

use glam::Vec3;

use super::shapes::{IRON, Material, Shapes, Surface, Transform};
use crate::stage::palette::{CYAN, GOLD, PINK};

/// `floor.wgsl` puts the ropes' glow at the same radius.
const RADIUS: f32 = 6.8;
const POST_HEIGHT: f32 = 1.5;
const ROPES: [(f32, Vec3); 2] = [(0.6, CYAN), (1.1, PINK)];

pub fn build(shapes: &mut Shapes) {
    for bearing in [45.0, 135.0, 225.0, 315.0] {
        post(shapes, Transform::around(bearing, RADIUS));
        for (height, color) in ROPES {
            let arc: [Vec3; 37] = std::array::from_fn(|step| {
                Transform::around(bearing + 2.5 * step as f32, RADIUS).at(0.0, height, 0.0)
            });
            shapes.line(&arc, 0.019, color * 2.0);
        }
        // Thin stays explain how a rope can run in a circle.
        for offset in [30.0, 60.0] {
            let stay = Transform::around(bearing + offset, RADIUS + 0.04);
            shapes.line(&[stay.origin, stay.at(0.0, 1.14, 0.0)], 0.014, IRON * 2.0);
        }
    }
}

fn post(shapes: &mut Shapes, transform: Transform) {
    let lamp = transform.at(0.0, 0.5, 0.3);
    let mut collar = |y, height, width| {
        let size = [width, height, width];
        shapes
            .block(transform.moved(0.0, y, 0.0), size, Surface::Concrete, Vec3::splat(0.04))
            .lit_by(lamp, 1.6, GOLD * 3.0);
    };
    collar(0.0, 0.07, 0.46);
    collar(0.07, 0.16, 0.27);
    collar(POST_HEIGHT - 0.09, 0.09, 0.23);
    for (height, _) in ROPES {
        collar(height - 0.045, 0.09, 0.21);
    }
    // The tone curve turns bright gold towards lemon, so the tube starts out warmer.
    let ends = [0.2, POST_HEIGHT - 0.1].map(|y| (transform.at(0.0, y, 0.0), 0.08));
    shapes.limb(ends[0], ends[1], Material::glowing(GOLD.powf(1.5), 1.3));
}
