//! Playing a scene or a lone effect, the same way at any frame rate.

use glam::Vec3;

use crate::{
    Effects, Error, Group, Handle, Pack, Pose, Spawn, Value,
    error::{NameError, NameKind},
    ir::mix,
    pack::{Cue, Scene},
    sim::{SLACK, finite_non_negative, later},
};

/// What a [`Player`] plays.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Script {
    /// The pack's ambient effects.
    Ambient,
    /// One instance of an effect, at the origin.
    Effect(String),
    /// One of the pack's scenes, over its ambient effects.
    Scene(String),
}

impl Script {
    /// The lone effect if the pack is one, and else the ambient effects.
    pub fn of(pack: &Pack) -> Self {
        pack.lone().map_or(Self::Ambient, |name| Self::Effect(name.into()))
    }
}

/// Drives [`Effects`] through a script. It updates them itself, in whole steps, so the frame rate
/// does not change the result.
#[derive(Clone, Debug)]
pub struct Player {
    script: Script,
    seed: u32,
    params: Vec<(String, Value)>,
    scene: Scene,
    time: f64,
    steps: u64,
    cues_fired: usize,
    /// Each instance that follows an anchor, with the anchor's name.
    followers: Vec<(Handle, String)>,
    lone: Option<Handle>,
    stop: Option<f64>,
}

impl Player {
    /// Restarts `fx` at the beginning of the script. Each of `params` is set in every effect that
    /// has it, over what a scene sets.
    ///
    /// # Errors
    /// An unknown effect, scene or parameter, or a cue at time 0 that fails.
    pub fn new(
        fx: &mut Effects,
        script: Script,
        seed: u32,
        params: Vec<(String, Value)>,
    ) -> Result<Self, Error> {
        let scene = Scene::default();
        let mut player = Self {
            script,
            seed,
            params,
            scene,
            time: 0.0,
            steps: 0,
            cues_fired: 0,
            followers: Vec::new(),
            lone: None,
            stop: None,
        };
        player.restart(fx)?;
        Ok(player)
    }

    /// Goes back to the beginning, reading the scene from the pack as it now is.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn restart(&mut self, fx: &mut Effects) -> Result<(), Error> {
        let scenes = fx.pack().scenes();
        let unknown =
            |name| NameError::unknown(NameKind::Scene, name, scenes.keys().map(String::as_str));
        let effects = match &self.script {
            Script::Effect(name) => [fx.simulation.find_effect(name)?].into(),
            _ => (0..fx.simulation.effect_count()).collect::<Vec<_>>(),
        };
        self.params
            .iter()
            .try_for_each(|(name, value)| fx.simulation.check_param(&effects, name, *value))?;
        if let Script::Scene(name) = &self.script {
            self.scene = scenes.get(name).ok_or_else(|| unknown(name))?.clone();
        }
        (self.time, self.steps, self.cues_fired) = (0.0, 0, 0);
        self.followers.clear();
        fx.restart(self.seed, !matches!(self.script, Script::Effect(_)));
        for handle in fx.simulation.running_handles() {
            self.params.iter().for_each(|(name, value)| drop(fx.set(handle, name, *value)));
        }
        if let Script::Effect(name) = &self.script {
            self.lone = Some(
                fx.spawn(name, self.with_params(fx, &effects, Spawn::default().seed(self.seed)))?,
            );
        }
        for (name, anchor) in &self.scene.anchors {
            for effect in &anchor.effects {
                // An effect with errors is reported where it is loaded.
                let Ok(index) = fx.simulation.find_effect(effect) else { continue };
                let spawn =
                    Spawn::at(anchor.pose(0.0)).seed(mix(!self.seed, self.followers.len() as u32));
                let handle = fx.spawn(effect, self.with_params(fx, &[index], spawn))?;
                self.followers.push((handle, name.clone()));
            }
        }
        self.fire_cues(fx, 0.0)
    }

    fn with_params<'a>(&'a self, fx: &Effects, effects: &[usize], spawn: Spawn<'a>) -> Spawn<'a> {
        let known = self
            .params
            .iter()
            .filter(|(name, value)| fx.simulation.check_param(effects, name, *value).is_ok());
        known.fold(spawn, |spawn, (name, value)| spawn.with(name, *value))
    }

    /// Has every instance that is running at this time [stopped](Effects::stop), to show how it ends.
    pub fn set_stop(&mut self, time: Option<f64>) {
        self.stop = time;
    }

    /// Lets `seconds` pass.
    ///
    /// # Errors
    /// The error of the first cue that failed. The script plays on past it.
    pub fn advance(&mut self, fx: &mut Effects, seconds: f64) -> Result<(), Error> {
        let (dt, mut result) = (fx.pack().step(), Ok(()));
        self.time = later(self.time, finite_non_negative(seconds), dt).0;
        fx.simulation.pause_gpu_if_unattended();
        while (self.steps + 1) as f64 <= self.time / dt + SLACK {
            if self.stop.is_some_and(|stop| (stop / dt - SLACK).ceil() == self.steps as f64) {
                fx.simulation.running_handles().into_iter().for_each(|it| fx.stop(it));
            }
            self.steps += 1;
            let time = self.steps as f64 * dt;
            for (handle, anchor) in &self.followers {
                result = result.and(fx.move_to(*handle, self.scene.anchors[anchor].pose(time)));
            }
            fx.set_group_speed(Group::DEFAULT, self.speed_at(time - dt / 2.0));
            fx.simulation.advance(dt);
            result = result.and(self.fire_cues(fx, time + SLACK * dt));
        }
        fx.set_group_speed(Group::DEFAULT, self.speed_at((self.steps as f64 + 0.5) * dt));
        fx.simulation.display_offset = (self.time - self.steps as f64 * dt).max(0.0);
        result
    }

    /// Goes to a time, giving what playing there would. Going back plays from the beginning.
    ///
    /// # Errors
    /// As [`restart`](Self::restart) and [`advance`](Self::advance).
    pub fn seek(&mut self, fx: &mut Effects, time: f64) -> Result<(), Error> {
        let restarted = if time < self.time { self.restart(fx) } else { Ok(()) };
        restarted.and(self.advance(fx, time - self.time))
    }

    fn fire_cues(&mut self, fx: &mut Effects, time: f64) -> Result<(), Error> {
        let mut result = Ok(());
        while let Some(cue) = self.scene.cues.get(self.cues_fired).filter(|cue| cue.time <= time) {
            self.cues_fired += 1;
            let (origin, rotation) = self.anchor_of(cue);
            let spawn = Spawn::at(Pose::from((origin + rotation * cue.position, rotation)))
                .seed(mix(self.seed, self.cues_fired as u32));
            let spawn = cue.set.iter().fold(spawn, |spawn, (name, value)| spawn.with(name, *value));
            let spawn = fx
                .simulation
                .effects_of_event(&cue.event)
                .map_err(Error::from)
                .map(|effects| self.with_params(fx, &effects, spawn));
            result = result.and(spawn.and_then(|spawn| fx.trigger(&cue.event, spawn)));
        }
        result
    }

    fn anchor_of(&self, cue: &Cue) -> (Vec3, glam::Quat) {
        let anchor = cue.anchor.as_ref().and_then(|name| self.scene.anchors.get(name));
        anchor.map(|anchor| anchor.pose(cue.time)).unwrap_or_default()
    }

    fn speed_at(&self, time: f64) -> f64 {
        self.scene.speed_after(self.cues_fired, time)
    }

    /// The seconds since the beginning of the script.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The script that is playing.
    pub fn script(&self) -> &Script {
        &self.script
    }

    /// The scene, which is empty for the other scripts.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The instance of a [`Script::Effect`].
    pub fn lone(&self) -> Option<Handle> {
        self.lone
    }

    /// The scene's stand-in fighters, as they are now.
    #[cfg(feature = "stage")]
    pub fn fighters(&self) -> Vec<crate::stage::Fighter> {
        let fighter = |anchor: &crate::pack::Anchor| {
            let ((position, rotation), color) = (anchor.pose(self.time), anchor.fighter?);
            let crate::pack::Stance { punch, guard, recoil, fallen } = anchor.stance(self.time);
            Some(crate::stage::Fighter {
                position,
                facing: rotation * Vec3::NEG_Z,
                color,
                punch,
                guard,
                recoil,
                fallen,
            })
        };
        self.scene.anchors.values().filter_map(fighter).collect()
    }
}
