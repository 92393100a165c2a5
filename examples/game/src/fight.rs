//! The rules, and the game events that they send to the effects.

use std::collections::HashSet;

use mizzle::glam::Vec3;
use mizzle::{Effects, Error, Group, Spawn};
use winit::keyboard::KeyCode;

const WALK_SPEED: f32 = 4.0;
const RING_RADIUS: f32 = 6.0;
const PUNCH_REACH: f32 = 2.0;
const HITS_TO_KNOCK_OUT: u32 = 4;

pub struct Fight {
    pub player: Vec3,
    pub dummy: Vec3,
    recoil: Vec3,
    hits: u32,
    /// Seconds for which the last hit still freezes the fight.
    hit_stop: f32,
    held: HashSet<KeyCode>,
    punches: bool,
}

impl Fight {
    pub fn new() -> Self {
        Self {
            player: Vec3::NEG_X * 1.5,
            dummy: Vec3::ZERO,
            recoil: Vec3::ZERO,
            hits: 0,
            hit_stop: 0.0,
            held: HashSet::new(),
            punches: false,
        }
    }

    pub fn press(&mut self, key: KeyCode, is_down: bool) {
        self.punches |= is_down && key == KeyCode::Space;
        _ = if is_down { self.held.insert(key) } else { self.held.remove(&key) };
    }

    pub fn update(&mut self, seconds: f32, effects: &mut Effects) -> Result<(), Error> {
        // Sparks are in the default group and freeze with the fight. The rain goes on.
        self.hit_stop -= seconds;
        effects.set_group_speed(Group::DEFAULT, if self.hit_stop > 0.0 { 0.0 } else { 1.0 });
        if self.hit_stop > 0.0 {
            return Ok(());
        }
        let held = |key| f32::from(self.held.contains(&key));
        let across = held(KeyCode::ArrowRight) - held(KeyCode::ArrowLeft);
        let walk = Vec3::new(across, 0.0, held(KeyCode::ArrowDown) - held(KeyCode::ArrowUp));
        self.player += walk.normalize_or_zero() * WALK_SPEED * seconds;
        self.player = self.player.clamp_length_max(RING_RADIUS);
        self.dummy = (self.dummy + self.recoil * seconds).clamp_length_max(RING_RADIUS);
        self.recoil *= (-6.0 * seconds).exp();
        if std::mem::take(&mut self.punches) { self.punch(effects) } else { Ok(()) }
    }

    fn punch(&mut self, effects: &mut Effects) -> Result<(), Error> {
        let direction = (self.dummy - self.player).normalize_or(Vec3::X);
        let chin = Vec3::Y * 1.4;
        if self.player.distance(self.dummy) > PUNCH_REACH {
            return effects.trigger("block", Spawn::at(self.player + direction + chin));
        }
        self.hits += 1;
        let spawn = Spawn::at(self.dummy - direction * 0.5 + chin);
        if self.hits == HITS_TO_KNOCK_OUT {
            (self.hits, self.hit_stop, self.recoil) = (0, 0.15, direction * 20.0);
            return effects.trigger("ko", spawn);
        }
        (self.hit_stop, self.recoil) = (0.06, direction);
        effects.trigger(
            "hit",
            spawn.with("power", self.hits as f32 * 10.0).with("direction", direction),
        )
    }
}
