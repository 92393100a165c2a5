//! A ring on a wet rooftop in a neon city.

mod body;
mod city;
mod glyph;
mod pose;
mod reflection;
mod ring;
mod rng;
mod rooftop;
mod scenery_renderer;
mod shapes;
mod sign;

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::context::{PerSize, SampledTexture, StageContext};
use super::palette::{CYAN, HAZE, PINK};
use super::uniforms::{ViewBuffer, ViewUniforms};
use super::{Shot, Targets};
use crate::{Haze, Light, Lighting, View};
use pose::Pose;
use reflection::Reflection;
use scenery_renderer::SceneryRenderer;
use shapes::Shapes;

const MAX_FIGHTERS: usize = 4;

/// A building of the city, with its signs. It is shown or hidden as a whole.
struct Building {
    center: Vec2,
    radius: f32,
    shapes: Shapes,
}

impl Building {
    /// Whether the building would stand between this eye and the ring.
    fn hides_ring_from(&self, eye: Vec2) -> bool {
        const SIGHT_HALF_WIDTH: f32 = 6.0;
        let along = self.center.dot(eye.normalize_or_zero()).clamp(0.0, eye.length());
        self.center.distance(eye.normalize_or_zero() * along) < self.radius + SIGHT_HALF_WIDTH
    }
}

pub struct Arena {
    rooftop: Shapes,
    city: Vec<Building>,
    lighting: Lighting,
    scenery: SceneryRenderer,
    reflection: Reflection,
    uniforms: ViewBuffer,
    /// The solid scenery, before its edges are smoothed.
    aliased: PerSize<SampledTexture>,
}

impl Arena {
    pub fn new(context: &StageContext) -> Self {
        let mut rooftop = Shapes::default();
        rooftop::build(&mut rooftop);
        ring::build(&mut rooftop);
        Self {
            rooftop,
            city: city::build(),
            lighting: lighting(),
            scenery: SceneryRenderer::new(context),
            reflection: Reflection::new(context),
            uniforms: ViewBuffer::new(context),
            aliased: PerSize::EMPTY,
        }
    }

    /// Uploads what both views of the shot need.
    pub fn prepare(&mut self, context: &StageContext, queue: &wgpu::Queue, shot: &Shot) {
        let mut uniforms = ViewUniforms::new(shot.camera(), shot.size, shot.time);
        uniforms.focus_distance = shot.eye.distance(shot.look);
        uniforms.sun_direction = self.lighting.sun_direction;
        uniforms.sun_color = self.lighting.sun_color;
        uniforms.ambient = self.lighting.ambient;
        for light in lamps().iter().chain(shot.lights) {
            uniforms.add_light(light);
        }

        let mut shapes = self.rooftop.clone();
        for (fighter_index, fighter) in shot.fighters.iter().take(MAX_FIGHTERS).enumerate() {
            let Some(pose) = Pose::new(fighter, shot.time, fighter_index) else { continue };
            body::build(&mut shapes, &pose, fighter.color, fighter_index);
            for line in pose.shadows(self.lighting.sun_direction) {
                uniforms.add_shadow(line);
            }
        }
        // Nearest first, so that the depth test spares the shading of hidden walls.
        let eye = shot.eye.xz();
        self.city.sort_by(|a, b| a.center.distance(eye).total_cmp(&b.center.distance(eye)));
        for building in self.city.iter().filter(|building| !building.hides_ring_from(eye)) {
            shapes.extend(&building.shapes);
        }

        self.scenery.upload(context, queue, shapes);
        self.uniforms.write(queue, &uniforms);
        self.reflection.prepare(queue, shot, uniforms);
    }

    /// Records the reflection and the main view, with the effects over each.
    pub fn draw(
        &mut self,
        context: &StageContext,
        encoder: &mut wgpu::CommandEncoder,
        shot: &Shot,
        targets: &Targets,
        effects: &mut dyn FnMut(&mut wgpu::CommandEncoder, &View),
    ) {
        let Self { scenery, lighting, .. } = self;
        let reflection = self.reflection.draw(context, encoder, shot, scenery, lighting, effects);
        let aliased = self
            .aliased
            .get_or_create(shot.size, || context.sampled_texture("arena scenery", shot.size));
        scenery.draw_main(encoder, &self.uniforms, reflection, aliased, targets);
        let (color, depth) = (&targets.linear.view, Some(&targets.depth));
        effects(encoder, &View { camera: shot.camera(), color, depth, lighting });
    }
}

/// The game's two coloured lights.
fn lamps() -> [Light; 2] {
    let lamp = |position, color: Vec3| Light { position, radius: 22.0, color: color * 1.3 };
    [lamp(Vec3::new(-8.0, 6.0, -4.0), CYAN), lamp(Vec3::new(8.0, 6.0, 4.0), PINK)]
}

/// The lighting of the effects. The scenery uses the same, except that its signs' light is baked
/// in.
fn lighting() -> Lighting {
    Lighting {
        sun_direction: Vec3::new(6.0, 14.0, 8.0).normalize(),
        sun_color: Vec3::new(0.75, 0.6, 0.46),
        ambient: Vec3::new(0.07, 0.055, 0.14),
        lights: lamps().into_iter().chain(city::sign_lights()).collect(),
        haze: Some(Haze { color: HAZE, start: 16.0, end: 55.0 }),
    }
}
