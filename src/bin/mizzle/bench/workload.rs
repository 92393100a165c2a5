//! What a benchmark keeps running.

use mizzle::{
    Handle, Pack, Script, Spawn, Value,
    glam::{DVec2, DVec3},
    stage::{
        Backdrop, Gpu,
        export::{ExportError, Playback, Setup},
    },
};

use crate::failure::Outcome;

/// An effect that lasts longer than these seconds is measured as it stands, as an endless one is.
const LONGEST_ONE_SHOT: f64 = 30.0;

pub struct Workload {
    pub playback: Playback,
    /// The seconds of one frame.
    pub slice: f64,
    /// The seconds after which the work repeats, if it is a scene or has one-shots.
    pub cycle: Option<f64>,
    /// The seconds before the last emitter has begun.
    pub lead_in: f64,
    /// None for a scene, which starts its own effects.
    crowds: Option<Vec<Crowd>>,
}

/// The instances of one effect.
struct Crowd {
    effect: String,
    params: Vec<(String, Value)>,
    members: Vec<(Handle, DVec3)>,
}

impl Workload {
    pub fn new(
        gpu: Option<&Gpu>,
        pack: &Pack,
        setup: &Setup,
        backdrop: Option<Backdrop>,
        instances: u32,
        spread: f64,
    ) -> Outcome<Self> {
        let playback = Playback::new(gpu, pack, setup, backdrop)?;
        let mut workload =
            Self { playback, slice: 1.0 / setup.fps, cycle: None, lead_in: 0.0, crowds: None };
        if matches!(setup.script, Script::Scene(_)) {
            workload.cycle = setup.length(pack);
            return Ok(workload);
        }
        let effects = &mut workload.playback.effects;
        effects.restart(setup.options.seed, false);
        let mut crowds = Vec::new();
        for effect in setup.effects(pack) {
            let own =
                effects.effects().filter(|(name, _)| *name == effect).flat_map(|(_, own)| own);
            let own: Vec<_> = own.map(|param| &param.name).collect();
            let params =
                setup.params.iter().filter(|(name, _)| own.contains(&name)).cloned().collect();
            let mut crowd = Crowd { effect: effect.into(), params, members: Vec::new() };
            let length =
                Setup { script: Script::Effect(effect.into()), ..setup.clone() }.length(pack);
            let length = length.filter(|&length| length <= LONGEST_ONE_SHOT);
            for nth in 0..instances {
                // One-shots are staggered, so that together they make a steady load.
                let share = f64::from(nth) / f64::from(instances);
                let place = sunflower(nth) * share.sqrt() * spread;
                let spawn = crowd.spawn_at(place).age(length.unwrap_or(0.0) * share);
                crowd
                    .members
                    .push((effects.spawn(effect, spawn).map_err(ExportError::from)?, place));
            }
            let starts = setup.plans(pack, effect)?.into_iter().map(|plan| plan.start);
            workload.lead_in =
                starts.filter(|start| start.is_finite()).fold(workload.lead_in, f64::max);
            workload.cycle = workload.cycle.into_iter().chain(length).reduce(f64::max);
            crowds.push(crowd);
        }
        workload.crowds = Some(crowds);
        Ok(workload)
    }

    /// Lets one frame's time pass, and starts again whatever has ended.
    pub fn advance(&mut self) -> Result<(), ExportError> {
        let Playback { effects, player, .. } = &mut self.playback;
        let Some(crowds) = &mut self.crowds else {
            return Ok(player.advance(effects, self.slice)?);
        };
        effects.update(self.slice);
        for crowd in crowds {
            for nth in 0..crowd.members.len() {
                let (handle, place) = crowd.members[nth];
                if effects.is_finished(handle) {
                    crowd.members[nth].0 = effects.spawn(&crowd.effect, crowd.spawn_at(place))?;
                }
            }
        }
        Ok(())
    }

    pub fn is_scene(&self) -> bool {
        self.crowds.is_none()
    }

    /// Takes a scene that has ended back to its start. A game has no such cost, so it is not timed.
    pub fn rewind_if_over(&mut self) -> Result<(), ExportError> {
        let is_scene = self.is_scene();
        let Playback { effects, player, .. } = &mut self.playback;
        if is_scene && player.time() >= player.scene().duration {
            player.restart(effects)?;
            self.playback.submit(None, None)?;
        }
        Ok(())
    }
}

impl Crowd {
    fn spawn_at(&self, place: DVec3) -> Spawn<'_> {
        self.params.iter().fold(Spawn::at(place), |spawn, (name, value)| spawn.with(name, *value))
    }
}

/// Level directions, each a golden angle on from the last.
fn sunflower(nth: u32) -> DVec3 {
    let direction = DVec2::from_angle(f64::from(nth) * std::f64::consts::PI * (3.0 - 5f64.sqrt()));
    DVec3::new(direction.x, 0.0, direction.y)
}
