//! A ring on a wet rooftop in a neon city.

mod body;
mod city;
mod dice;
mod glyph;
mod mirror;
mod painter;
mod pieces;
mod pose;
mod ring;
mod rooftop;
mod sign;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::frame::{Frame, FrameBuffer};
use super::kit::{Image, Kit, PerSize};
use super::palette::{CYAN, HAZE, PINK};
use super::{Canvas, Shot};
use crate::{Haze, Light, Lighting, View};
use mirror::Mirror;
use painter::Painter;
use pieces::Pieces;
use pose::Pose;

const MAX_FIGHTERS: usize = 4;

/// Scenery that is shown or hidden as a whole.
struct Lot {
    center: Vec2,
    radius: f32,
    pieces: Pieces,
}

impl Lot {
    /// Whether it would stand between this eye and the ring.
    fn hides_ring_from(&self, eye: Vec2) -> bool {
        const SIGHT_HALF_WIDTH: f32 = 6.0;
        let along = self.center.dot(eye.normalize_or_zero()).clamp(0.0, eye.length());
        self.center.distance(eye.normalize_or_zero() * along) < self.radius + SIGHT_HALF_WIDTH
    }
}

pub struct Arena {
    rooftop: Pieces,
    city: Vec<Lot>,
    lighting: Lighting,
    painter: Painter,
    mirror: Mirror,
    frame: FrameBuffer,
    /// The solid scenery, before its edges are smoothed.
    jagged: PerSize<Image>,
}

impl Arena {
    pub fn new(kit: &Kit) -> Self {
        let mut rooftop = Pieces::default();
        rooftop::build(&mut rooftop);
        ring::build(&mut rooftop);
        Self {
            rooftop,
            city: city::build(),
            lighting: lighting(),
            painter: Painter::new(kit),
            mirror: Mirror::new(kit),
            frame: FrameBuffer::new(kit),
            jagged: PerSize::EMPTY,
        }
    }

    /// Uploads what both views of the shot need.
    pub fn prepare(&mut self, kit: &Kit, queue: &wgpu::Queue, shot: &Shot) {
        let mut frame = Frame::new(shot.camera(), shot.size, shot.time);
        frame.focus = shot.eye.distance(shot.look);
        frame.key_direction = self.lighting.sun_direction;
        frame.key_color = self.lighting.sun_color;
        frame.ambient = self.lighting.ambient;
        for light in lamps().iter().chain(shot.lights) {
            frame.add_light(light);
        }

        let mut pieces = self.rooftop.clone();
        for (seat, fighter) in shot.fighters.iter().take(MAX_FIGHTERS).enumerate() {
            let Some(pose) = Pose::new(fighter, shot.time, seat) else { continue };
            body::build(&mut pieces, &pose, fighter.color, seat);
            for line in pose.shadows(self.lighting.sun_direction) {
                frame.add_shadow(line);
            }
        }
        // Nearest first, so that the depth test spares the shading of hidden walls.
        let eye = shot.eye.xz();
        self.city.sort_by(|a, b| a.center.distance(eye).total_cmp(&b.center.distance(eye)));
        for lot in self.city.iter().filter(|lot| !lot.hides_ring_from(eye)) {
            pieces.extend(&lot.pieces);
        }

        self.painter.upload(kit, queue, pieces);
        self.frame.write(queue, &frame);
        self.mirror.prepare(queue, shot, frame);
    }

    /// Records the reflection and the main view, with the effects over each.
    pub fn draw(
        &mut self,
        kit: &Kit,
        encoder: &mut wgpu::CommandEncoder,
        shot: &Shot,
        canvas: &Canvas,
        effects: &mut dyn FnMut(&mut wgpu::CommandEncoder, &View),
    ) {
        let Self { painter, lighting, .. } = self;
        let reflection = self.mirror.draw(kit, encoder, shot, painter, lighting, effects);
        let jagged = self.jagged.fit(shot.size, || kit.image("arena scenery", shot.size));
        painter.draw_main(encoder, &self.frame, reflection, jagged, canvas);
        let (color, depth) = (&canvas.linear.view, Some(&canvas.depth));
        effects(encoder, &View { camera: shot.camera(), color, depth, lighting });
    }
}

/// The game's two coloured lights.
fn lamps() -> [Light; 2] {
    let lamp = |position, color: Vec3| Light { position, radius: 22.0, color: color * 1.3 };
    [lamp(Vec3::new(-8.0, 6.0, -4.0), CYAN), lamp(Vec3::new(8.0, 6.0, 4.0), PINK)]
}

/// What lights the effects. The scenery shares all but the signs, which it has painted on.
fn lighting() -> Lighting {
    Lighting {
        sun_direction: Vec3::new(6.0, 14.0, 8.0).normalize(),
        sun_color: Vec3::new(0.75, 0.6, 0.46),
        ambient: Vec3::new(0.07, 0.055, 0.14),
        lights: lamps().into_iter().chain(city::sign_lights()).collect(),
        haze: Some(Haze { color: HAZE, start: 16.0, end: 55.0 }),
    }
}
