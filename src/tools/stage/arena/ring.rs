//! The ropes and their four posts. The floor's markings are in `floor.wgsl`.

use glam::Vec3;

use super::pieces::{Finish, IRON, Material, Pieces, Site};
use crate::stage::palette::{CYAN, GOLD, PINK};

/// `floor.wgsl` puts the ropes' glow at the same radius.
const RADIUS: f32 = 6.8;
const POST_HEIGHT: f32 = 1.5;
const ROPES: [(f32, Vec3); 2] = [(0.6, CYAN), (1.1, PINK)];

pub fn build(pieces: &mut Pieces) {
    for bearing in [45.0, 135.0, 225.0, 315.0] {
        post(pieces, Site::around(bearing, RADIUS));
        for (height, color) in ROPES {
            let arc: [Vec3; 37] = std::array::from_fn(|step| {
                Site::around(bearing + 2.5 * step as f32, RADIUS).at(0.0, height, 0.0)
            });
            pieces.line(&arc, 0.019, color * 2.0);
        }
        // Thin stays explain how a rope can run in a circle.
        for offset in [30.0, 60.0] {
            let stay = Site::around(bearing + offset, RADIUS + 0.04);
            pieces.line(&[stay.origin, stay.at(0.0, 1.14, 0.0)], 0.014, IRON * 2.0);
        }
    }
}

fn post(pieces: &mut Pieces, site: Site) {
    let lamp = site.at(0.0, 0.5, 0.3);
    let mut collar =
        |y, height, width| {
            let size = [width, height, width];
            pieces
                .block(site.moved(0.0, y, 0.0), size, Finish::Concrete, Vec3::splat(0.04))
                .lit_by(lamp, 1.6, GOLD * 3.0);
        };
    collar(0.0, 0.07, 0.46);
    collar(0.07, 0.16, 0.27);
    collar(POST_HEIGHT - 0.09, 0.09, 0.23);
    for (height, _) in ROPES {
        collar(height - 0.045, 0.09, 0.21);
    }
    // The tone curve turns bright gold towards lemon, so the tube starts out warmer.
    let ends = [0.2, POST_HEIGHT - 0.1].map(|y| (site.at(0.0, y, 0.0), 0.08));
    pieces.limb(ends[0], ends[1], Material::glowing(GOLD.powf(1.5), 1.3));
}
