//! A host with no window: it owns the effects, the player and the stage, and submits their frames.

use std::{collections::VecDeque, fmt, ops::ControlFlow};

use glam::Vec3;

use super::ExportError;
use crate::{
    Backend, Detail, Diagnostic, Diagnostics, Effects, Loader, Options, Pack, Report, Tier, Value,
    stage::{Backdrop, FrameTimer, Gpu, Shot, Stage, StageError, TARGET},
    tools::{EmitterPlan, Player, Script},
};

/// How far the CPU may run ahead of the device, as in a game.
const FRAMES_IN_FLIGHT: usize = 3;

/// What a [`Playback`] plays, and with which settings.
#[derive(Clone, Debug)]
pub struct Setup {
    /// The tier to load the pack for.
    pub tier: Tier,
    /// The ambient effects, one effect or a scene.
    pub script: Script,
    /// Values for every effect that has a parameter of the name.
    pub params: Vec<(String, Value)>,
    /// The loader's options, which include the seed and a forced back end.
    pub options: Options,
    /// The frames simulated for each second. The frame rate does not change the result.
    pub fps: f64,
    /// The time at which every running instance is stopped, as a game would stop it.
    pub stop: Option<f64>,
}

impl Setup {
    /// The pack's lone effect or its ambient ones, on its best tier.
    pub fn new(pack: &Pack) -> Self {
        Self {
            tier: pack.tiers()[0].clone(),
            script: Script::of(pack),
            params: Vec::new(),
            options: Options::default(),
            fps: 60.0,
            stop: None,
        }
    }

    /// The names of the effects that the script starts, each once.
    pub fn effects<'a>(&'a self, pack: &'a Pack) -> Vec<&'a str> {
        let mut names: Vec<_> = match &self.script {
            Script::Effect(name) => return vec![name],
            _ => pack.ambient().iter().collect(),
        };
        if let Script::Scene(name) = &self.script
            && let Some(scene) = pack.scenes().get(name)
        {
            names.extend(scene.anchors.values().flat_map(|anchor| &anchor.effects));
            names.extend(scene.cues.iter().flat_map(|cue| pack.effects_of(&cue.event)));
        }
        names.sort_unstable();
        names.dedup();
        names.into_iter().map(String::as_str).collect()
    }

    /// How the emitters of one effect would run with these settings.
    ///
    /// # Errors
    ///
    /// Fails if the pack has no such effect, or if the effect does not compile.
    pub fn plans(&self, pack: &Pack, effect: &str) -> Result<Vec<EmitterPlan>, Diagnostics> {
        crate::tools::explain(pack, effect, &self.tier, self.options.backend)
    }

    /// Whether any of the script's emitters is planned for the GPU.
    pub fn needs_device(&self, pack: &Pack) -> bool {
        let plans = self.effects(pack).into_iter().flat_map(|effect| self.plans(pack, effect));
        plans.flatten().any(|plan| plan.backend == Backend::Gpu)
    }

    /// The seconds until the scene or the effect is over, if it ends.
    pub fn length(&self, pack: &Pack) -> Option<f64> {
        match &self.script {
            Script::Scene(name) => Some(pack.scenes().get(name)?.duration),
            Script::Effect(name) => {
                self.plans(pack, name).ok()?.iter().map(|it| it.end).reduce(f64::max)
            }
            Script::Ambient => None,
        }
        .filter(|&length| length > 0.0 && length < 1e9)
    }
}

/// A picture's size and camera. What is not given comes from the scene, or else the default
/// [`Shot`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// Where the camera is.
    pub eye: Option<Vec3>,
    /// The point in the middle of the picture.
    pub look: Option<Vec3>,
    /// The vertical field of view, in degrees.
    pub fov_degrees: Option<f32>,
    /// Makes the camera orthographic, showing this many metres from top to bottom.
    pub orthographic_height: Option<f32>,
}

impl Default for Framing {
    fn default() -> Self {
        let size = Shot::default().size;
        Self { size, eye: None, look: None, fov_degrees: None, orthographic_height: None }
    }
}

/// A script that is playing off screen.
pub struct Playback {
    /// The running effects.
    pub effects: Effects,
    /// The player that drives the effects through the script.
    pub player: Player,
    gpu: Option<Gpu>,
    stage: Option<Stage>,
    fps: f64,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

impl fmt::Debug for Playback {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Playback").field("player", &self.player).finish_non_exhaustive()
    }
}

impl Playback {
    /// Compiles the script's effects, and no others, and starts the script. Without `gpu`,
    /// everything runs on the CPU. Drawing needs both `gpu` and `backdrop`.
    ///
    /// # Errors
    ///
    /// Fails if an effect does not compile or has no emitter, or if the setup names a scene, effect
    /// or parameter that the pack lacks.
    pub fn new(
        gpu: Option<&Gpu>,
        pack: &Pack,
        setup: &Setup,
        backdrop: Option<Backdrop>,
    ) -> Result<Self, ExportError> {
        let options = Options { ambient: false, ..setup.options.clone() };
        let loader = Loader::new(gpu.map(|gpu| &gpu.device), backdrop.map(|_| TARGET), options);
        let played = setup.effects(pack);
        // The hint for a misspelt name needs the names of all effects.
        let is_known = played.iter().all(|&name| pack.effects().contains_key(name));
        let pack = if is_known { &pack.narrowed_to(&played) } else { pack };
        let mut effects = Effects::from_loaded(loader.load(pack, &setup.tier).strict()?);
        if let Script::Effect(name) = &setup.script
            && let Some(Ok(source)) = pack.effects().get(name).map(|path| pack.source(path))
            && effects.effects().next().is_none()
        {
            let error = Diagnostic::in_file(&source.name, "there is no emitter to play");
            return Err(Diagnostics::from(
                error.hint("add one, such as `emitter sparks { burst = 10 }`"),
            )
            .into());
        }
        let mut player = Player::new(
            &mut effects,
            setup.script.clone(),
            setup.options.seed,
            setup.params.clone(),
        )?;
        player.set_stop(setup.stop);
        let stage = gpu.zip(backdrop).map(|(gpu, it)| Stage::new(&gpu.device, it));
        Ok(Self {
            effects,
            player,
            gpu: gpu.cloned(),
            stage,
            fps: setup.fps,
            in_flight: VecDeque::new(),
        })
    }

    /// Plays on to `time`, without drawing. `progress` is told the time before each frame.
    ///
    /// # Errors
    ///
    /// Fails if a cue is refused, if the device fails, or if `progress` asks to stop.
    pub fn play_to(
        &mut self,
        time: f64,
        mut progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<(), ExportError> {
        loop {
            if progress(self.player.time()).is_break() {
                return Err(ExportError::Cancelled);
            }
            let remaining = time - self.player.time();
            let frame_seconds = 1.0 / self.fps;
            self.player.advance(&mut self.effects, remaining.min(frame_seconds))?;
            if remaining > frame_seconds {
                self.submit(None, None)?;
                self.limit_frames_in_flight()?;
            } else {
                return Ok(());
            }
        }
    }

    /// Submits the simulation steps that are due and, with a framing, renders the result.
    ///
    /// # Errors
    ///
    /// Fails if the picture is too large for the device. The steps are submitted even then.
    pub fn submit(
        &mut self,
        framing: Option<&Framing>,
        timer: Option<&mut FrameTimer>,
    ) -> Result<(), ExportError> {
        let Self { effects, player, gpu: Some(gpu), stage, .. } = self else {
            return Ok(());
        };
        let submission = match (stage, framing) {
            (Some(stage), Some(framing)) => {
                let shot = Shot { fighters: &player.fighters(), ..framing.shot(player) };
                stage.submit_frame(gpu, effects, &shot, timer)?
            }
            _ => gpu.submit_steps(effects, timer),
        };
        self.in_flight.push_back(submission.index);
        Ok(())
    }

    /// Blocks until the device is at most two frames behind, as a swap chain would.
    ///
    /// # Errors
    ///
    /// Fails if the device has reported an error or is lost.
    pub fn limit_frames_in_flight(&mut self) -> Result<(), StageError> {
        let Some(gpu) = &self.gpu else { return Ok(()) };
        let surplus = self.in_flight.len().saturating_sub(FRAMES_IN_FLIGHT - 1);
        if let submission_index @ Some(_) = self.in_flight.drain(..surplus).next_back() {
            let polled = gpu.device.poll(wgpu::PollType::Wait { submission_index, timeout: None });
            gpu.check()?;
            polled.map_err(|error| StageError::Readback(error.to_string()))?;
        }
        Ok(())
    }

    /// Checks that everything is still running.
    ///
    /// # Errors
    ///
    /// Fails if the device has reported an error, or if an emitter has been switched off by a
    /// fault.
    pub fn check(&self) -> Result<(), ExportError> {
        self.gpu.as_ref().map_or(Ok(()), Gpu::check)?;
        let faults: Vec<_> = self.effects.faults().cloned().collect();
        if faults.is_empty() { Ok(()) } else { Err(Diagnostics(faults).into()) }
    }

    /// Waits for a report of this moment.
    ///
    /// # Errors
    ///
    /// The same as those of [`check`](Self::check).
    pub fn report(&mut self, detail: Detail) -> Result<Report, ExportError> {
        let report = match &self.gpu {
            Some(gpu) => gpu.report(&mut self.effects, detail)?,
            None => {
                self.effects.request_report(detail);
                self.effects.report().unwrap_or_default()
            }
        };
        self.check().map(|()| report)
    }

    /// Changes what stands behind the next shots.
    pub fn set_backdrop(&mut self, backdrop: Backdrop) {
        if let Some(stage) = &mut self.stage {
            stage.set_backdrop(backdrop);
        }
    }

    /// The stage, which holds the last shot.
    pub fn stage(&self) -> Option<&Stage> {
        self.stage.as_ref()
    }
}

impl Framing {
    pub(crate) fn shot(&self, player: &Player) -> Shot<'static> {
        let default = Shot::default();
        let key = player.scene().camera(player.time());
        Shot {
            size: self.size,
            eye: self.eye.or(key.map(|key| key.eye)).unwrap_or(default.eye),
            look: self.look.or(key.map(|key| key.look)).unwrap_or(default.look),
            fov_degrees: self.fov_degrees.or(key.map(|key| key.fov)).unwrap_or(default.fov_degrees),
            orthographic_height: self.orthographic_height,
            time: player.time(),
            ..default
        }
    }
}
