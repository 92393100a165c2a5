//! What a benchmark keeps running.

use mizzle::{
    Handle, Pack, Spawn, Value,
    glam::{DVec2, DVec3},
    stage::{
        Backdrop, Gpu,
        export::{ExportError, Playback, Setup},
    },
    tools::Script,
};

use crate::failure::Outcome;

/// An effect that lasts longer than this is measured as if it were endless.
const MAX_ONE_SHOT_SECONDS: f64 = 30.0;

pub struct Workload {
    pub playback: Playback,
    /// The seconds of one frame.
    pub frame_seconds: f64,
    /// The seconds after which the work repeats, if it is a scene or has one-shots.
    pub cycle: Option<f64>,
    /// The seconds before the last emitter has begun.
    pub start_delay: f64,
    /// None for a scene, which starts its own effects.
    groups: Option<Vec<InstanceGroup>>,
}

/// The instances of one effect.
struct InstanceGroup {
    effect: String,
    params: Vec<(String, Value)>,
    instances: Vec<(Handle, DVec3)>,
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
        let mut workload = Self {
            playback,
            frame_seconds: 1.0 / setup.fps,
            cycle: None,
            start_delay: 0.0,
            groups: None,
        };
        if matches!(setup.script, Script::Scene(_)) {
            workload.cycle = setup.length(pack);
            return Ok(workload);
        }
        let effects = &mut workload.playback.effects;
        effects.restart(setup.options.seed, false);
        let mut groups = Vec::new();
        for effect in setup.effects(pack) {
            let own =
                effects.effects().filter(|(name, _)| *name == effect).flat_map(|(_, own)| own);
            let own: Vec<_> = own.map(|param| &param.name).collect();
            let params =
                setup.params.iter().filter(|(name, _)| own.contains(&name)).cloned().collect();
            let mut group = InstanceGroup { effect: effect.into(), params, instances: Vec::new() };
            let length =
                Setup { script: Script::Effect(effect.into()), ..setup.clone() }.length(pack);
            let length = length.filter(|&length| length <= MAX_ONE_SHOT_SECONDS);
            for nth in 0..instances {
                // One-shots are staggered, so that together they make a steady load.
                let share = f64::from(nth) / f64::from(instances);
                let position = sunflower(nth) * share.sqrt() * spread;
                let spawn = group.spawn_at(position).age(length.unwrap_or(0.0) * share);
                group
                    .instances
                    .push((effects.spawn(effect, spawn).map_err(ExportError::from)?, position));
            }
            let starts = setup.plans(pack, effect)?.into_iter().map(|plan| plan.start);
            workload.start_delay =
                starts.filter(|start| start.is_finite()).fold(workload.start_delay, f64::max);
            workload.cycle = workload.cycle.into_iter().chain(length).reduce(f64::max);
            groups.push(group);
        }
        workload.groups = Some(groups);
        Ok(workload)
    }

    /// Lets one frame's time pass, and respawns the instances that have ended.
    pub fn advance(&mut self) -> Result<(), ExportError> {
        let Playback { effects, player, .. } = &mut self.playback;
        let Some(groups) = &mut self.groups else {
            return Ok(player.advance(effects, self.frame_seconds)?);
        };
        effects.update(self.frame_seconds);
        for group in groups {
            for nth in 0..group.instances.len() {
                let (handle, position) = group.instances[nth];
                if effects.is_finished(handle) {
                    group.instances[nth].0 =
                        effects.spawn(&group.effect, group.spawn_at(position))?;
                }
            }
        }
        Ok(())
    }

    pub fn is_scene(&self) -> bool {
        self.groups.is_none()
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

impl InstanceGroup {
    fn spawn_at(&self, position: DVec3) -> Spawn<'_> {
        self.params
            .iter()
            .fold(Spawn::at(position), |spawn, (name, value)| spawn.with(name, *value))
    }
}

/// Horizontal directions, each turned from the last by the golden angle.
fn sunflower(nth: u32) -> DVec3 {
    let direction = DVec2::from_angle(f64::from(nth) * std::f64::consts::PI * (3.0 - 5f64.sqrt()));
    DVec3::new(direction.x, 0.0, direction.y)
}
