//! A script and the artist's input, recorded so that a replay to any time gives the same picture.

use std::f64::consts::TAU;

use glam::{Quat, Vec3};
use mizzle::{
    Effects, Pack, Pose, Spawn,
    tools::{Player, Script},
};

/// A time within this fraction of a step of a step's end has reached it. `Player` uses the same
/// tolerance.
const STEP_TOLERANCE: f64 = 1e-6;
const ORBIT_RADIUS: f32 = 1.8;
/// The lowest height of an orbit, which keeps a trail clear of the floor.
const MIN_ORBIT_HEIGHT: f32 = 1.0;
const ORBIT_SECONDS: f64 = 2.0;

/// An event that the artist has fired by hand.
#[derive(Clone, Debug, PartialEq)]
pub struct FiredEvent {
    /// When the event fires, in seconds.
    pub time: f64,
    /// An event of the pack, or an effect.
    pub event: String,
    pub(super) position: Vec3,
    pub(super) seed: u32,
}

/// A script, with what the artist has added to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeline {
    /// The scene, effect or ambient effects that play.
    pub script: Script,
    /// The random seed.
    pub seed: u32,
    /// The events that the artist has fired, in order of time.
    pub fired: Vec<FiredEvent>,
    /// Whether a lone instance circles its position.
    pub orbits: bool,
    /// The time at which every running instance is stopped. It is kept on a loop, so that the
    /// artist can tune an ending.
    pub stop: Option<f64>,
    /// The keyframes of a lone instance's position, as time and position. There is at least one.
    pub(super) path: Vec<(f64, Vec3)>,
}

impl Timeline {
    pub(super) fn new(script: Script, seed: u32, pack: &Pack) -> Self {
        let position = match &script {
            Script::Effect(name) => Vec3::Y * default_height(pack, name),
            _ => Vec3::ZERO,
        };
        Self {
            script,
            seed,
            fired: Vec::new(),
            orbits: false,
            stop: None,
            path: vec![(0.0, position)],
        }
    }

    /// The position of a lone instance at `time`, without its orbit.
    pub fn position_at(&self, time: f64) -> Vec3 {
        let next = self.path.partition_point(|key| key.0 <= time);
        let [from, to] =
            [next.saturating_sub(1), next.min(self.path.len() - 1)].map(|index| self.path[index]);
        from.1.lerp(
            to.1,
            if to.0 > from.0 { ((time - from.0) / (to.0 - from.0)) as f32 } else { 0.0 },
        )
    }

    fn pose(&self, time: f64) -> Pose {
        if !self.orbits {
            return self.position_at(time).into();
        }
        let turn = Quat::from_rotation_y((time / ORBIT_SECONDS * TAU) as f32);
        let center = self.position_at(time).max(Vec3::NEG_INFINITY.with_y(MIN_ORBIT_HEIGHT));
        (center + turn * Vec3::X * ORBIT_RADIUS, turn).into()
    }

    /// Records a drag: a lone instance moves to `position` between the times `from` and `to`, and
    /// stays there.
    pub(super) fn drag(&mut self, from: f64, to: f64, position: Vec3) {
        let here = self.position_at(from);
        self.path.retain(|key| key.0 < from);
        self.path.extend([(from, here), (to, position)]);
    }

    /// Clears the fired events and the dragged path. A lone instance keeps its last position.
    pub(super) fn clear_input(&mut self) {
        self.fired.clear();
        self.path = vec![(0.0, self.position_at(f64::INFINITY))];
    }

    /// Sets up a new player's stop time and the starting pose of its lone instance.
    pub(super) fn begin(&self, fx: &mut Effects, player: &mut Player) -> Result<(), mizzle::Error> {
        player.set_stop(self.stop);
        player.lone().map_or(Ok(()), |lone| fx.teleport(lone, self.pose(0.0)))
    }

    /// Plays on to `time`. `fired_count` counts the events fired so far. Playback continues after
    /// an error, and the first error is returned.
    pub(super) fn play_to(
        &self,
        fx: &mut Effects,
        player: &mut Player,
        fired_count: &mut usize,
        time: f64,
    ) -> Result<(), mizzle::Error> {
        let (dt, mut result) = (fx.pack().step(), Ok(()));
        loop {
            let next_step = ((player.time() / dt + STEP_TOLERANCE).floor() + 1.0) * dt;
            for fired in self.fired[*fired_count..]
                .iter()
                .take_while(|fired| fired.time < next_step - STEP_TOLERANCE * dt)
            {
                result = result
                    .and(fx.trigger(&fired.event, Spawn::at(fired.position).seed(fired.seed)));
                *fired_count += 1;
            }
            if player.time() >= time - STEP_TOLERANCE * dt {
                return result;
            }
            if let Some(lone) = player.lone() {
                result = result.and(fx.move_to(lone, self.pose(next_step)));
            }
            result = result.and(player.advance(fx, next_step.min(time) - player.time()));
        }
    }
}

/// The height at which the pack's scenes first fire an event or an effect, or 0 if none does.
pub fn default_height(pack: &Pack, name: &str) -> f32 {
    let mut cues = pack.scenes().values().flat_map(|scene| &scene.cues);
    let cue = cues
        .find(|cue| cue.event == name || pack.effects_of(&cue.event).iter().any(|it| it == name));
    cue.map_or(0.0, |cue| cue.position.y)
}
