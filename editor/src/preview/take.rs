//! Everything that decides what is on screen at a given time, so that any time can be played to.

use std::f64::consts::TAU;

use glam::{Quat, Vec3};
use mizzle::{Effects, Pack, Player, Pose, Script, Spawn};

/// As the player's own: a time this near to a step's end, in steps, has reached it.
const SLACK: f64 = 1e-6;
const ORBIT_RADIUS: f32 = 1.8;
/// The floor would cut into a trail that was any lower.
const LOWEST_ORBIT: f32 = 1.0;
const ORBIT_SECONDS: f64 = 2.0;

/// An event that the artist has fired by hand.
#[derive(Clone, Debug, PartialEq)]
pub struct Fired {
    /// When, in seconds.
    pub time: f64,
    /// An event of the pack, or an effect.
    pub event: String,
    pub(super) position: Vec3,
    pub(super) seed: u32,
}

/// A script, with what the artist has added to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Take {
    /// What plays.
    pub script: Script,
    /// What its random values come from.
    pub seed: u32,
    /// In order of time.
    pub fired: Vec<Fired>,
    /// Whether a lone instance circles its place.
    pub orbits: bool,
    /// When every running instance is stopped. It lasts through a loop, so that an ending can be tuned.
    pub stop: Option<f64>,
    /// Where a lone instance is at each time. There is at least one key.
    pub(super) path: Vec<(f64, Vec3)>,
}

impl Take {
    pub(super) fn new(script: Script, seed: u32, pack: &Pack) -> Self {
        let place = match &script {
            Script::Effect(name) => Vec3::Y * usual_height(pack, name),
            _ => Vec3::ZERO,
        };
        Self {
            script,
            seed,
            fired: Vec::new(),
            orbits: false,
            stop: None,
            path: vec![(0.0, place)],
        }
    }

    /// Where the artist has put a lone instance.
    pub fn place(&self, time: f64) -> Vec3 {
        let next = self.path.partition_point(|key| key.0 <= time);
        let [from, to] =
            [next.saturating_sub(1), next.min(self.path.len() - 1)].map(|nth| self.path[nth]);
        from.1.lerp(
            to.1,
            if to.0 > from.0 { ((time - from.0) / (to.0 - from.0)) as f32 } else { 0.0 },
        )
    }

    fn pose(&self, time: f64) -> Pose {
        if !self.orbits {
            return self.place(time).into();
        }
        let turn = Quat::from_rotation_y((time / ORBIT_SECONDS * TAU) as f32);
        let center = self.place(time).max(Vec3::NEG_INFINITY.with_y(LOWEST_ORBIT));
        (center + turn * Vec3::X * ORBIT_RADIUS, turn).into()
    }

    /// Has a lone instance go from where it is at `from` to `place` at `to`, and stay there.
    pub(super) fn drag(&mut self, from: f64, to: f64, place: Vec3) {
        let here = self.place(from);
        self.path.retain(|key| key.0 < from);
        self.path.extend([(from, here), (to, place)]);
    }

    /// Forgets what was done by hand, and leaves a lone instance where it ended up.
    pub(super) fn start_afresh(&mut self) {
        self.fired.clear();
        self.path = vec![(0.0, self.place(f64::INFINITY))];
    }

    /// Readies a player that is at its beginning.
    pub(super) fn begin(&self, fx: &mut Effects, player: &mut Player) -> Result<(), mizzle::Error> {
        player.set_stop(self.stop);
        player.lone().map_or(Ok(()), |lone| fx.teleport(lone, self.pose(0.0)))
    }

    /// Plays on to `time`. `done` counts the events fired so far. The first error is returned.
    pub(super) fn play_to(
        &self,
        fx: &mut Effects,
        player: &mut Player,
        done: &mut usize,
        time: f64,
    ) -> Result<(), mizzle::Error> {
        let (dt, mut result) = (fx.pack().step(), Ok(()));
        loop {
            let next_step = ((player.time() / dt + SLACK).floor() + 1.0) * dt;
            for fired in
                self.fired[*done..].iter().take_while(|fired| fired.time < next_step - SLACK * dt)
            {
                result = result
                    .and(fx.trigger(&fired.event, Spawn::at(fired.position).seed(fired.seed)));
                *done += 1;
            }
            if player.time() >= time - SLACK * dt {
                return result;
            }
            if let Some(lone) = player.lone() {
                result = result.and(fx.move_to(lone, self.pose(next_step)));
            }
            result = result.and(player.advance(fx, next_step.min(time) - player.time()));
        }
    }
}

/// How high the pack's scenes first fire an event or an effect; without a cue, on the floor.
pub fn usual_height(pack: &Pack, name: &str) -> f32 {
    let mut cues = pack.scenes().values().flat_map(|scene| &scene.cues);
    let cue = cues
        .find(|cue| cue.event == name || pack.effects_of(&cue.event).iter().any(|it| it == name));
    cue.map_or(0.0, |cue| cue.position.y)
}
