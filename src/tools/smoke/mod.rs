//! Smoke runs, which play a pack on every tier and judge it, and tuning a tier's budgets.
//!
//! Both block, and time the device: give them a thread and a [`Gpu`] of their own.
//!
//! ```no_run
//! use std::ops::ControlFlow;
//!
//! use mizzle::{Pack, smoke::{self, Settings}, stage::Gpu};
//!
//! let (gpu, pack) = (Gpu::open()?, Pack::load("effects/arena")?);
//! let settings = Settings { target_ms: Some(4.0), ..Settings::default() };
//! let go_on = |_share: f64, _doing: &str| ControlFlow::Continue(());
//!
//! let outcome = smoke::run(&gpu, &pack, &settings, go_on)?;
//! outcome.failures.iter().for_each(|failure| eprintln!("{failure}"));
//! std::fs::write("smoke.html", outcome.to_html())?;
//!
//! let tuning = smoke::tune(&gpu, &pack, "high", &settings, go_on)?;
//! print!("{}", tuning.diff);
//! tuning.write(false)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod act;
mod advice;
mod baseline;
mod inspect;
mod leftovers;
mod outcome;
mod overflow;
mod page;
mod plot;
mod search;
mod soak;
mod studio;
mod timing;
mod tracker;
mod tune;

use std::ops::ControlFlow;

pub use baseline::Baseline;
pub use outcome::{Failure, FailureKind, Frame, Layer, Moment, Outcome, Run, Spread};
pub use search::Effort;
pub use tune::{Change, Limit, Tuning, tune, tune_with};

pub use crate::stage::export::ExportError as Error;

use self::{act::Act, studio::Studio, tracker::Tracker};
use crate::{
    Pack, Tier,
    stage::{Backdrop, Gpu},
};

/// The name of the run under WebGL2's limits, which [`Settings::tiers`] takes like a tier's.
pub const WEBGL2: &str = "webgl2";
/// The target where none is given: a whole frame at 60 a second.
pub const USUAL_TARGET_MS: f64 = 1000.0 / 60.0;

/// What to play, and what to hold it to.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The tiers to play. Empty means all, and then [`WEBGL2`].
    pub tiers: Vec<String>,
    /// The scenes to play. Empty means all.
    pub scenes: Vec<String>,
    /// The pixels of a timed frame: unless given, 1920x1080, or 640x360 on a software adapter.
    pub size: Option<[u32; 2]>,
    /// What stands behind the effects in the pictures. Frames are timed with nothing behind them.
    pub backdrop: Backdrop,
    /// What 99 frames in 100 may cost: unless given, [`USUAL_TARGET_MS`], or anything on a
    /// software adapter.
    pub target_ms: Option<f64>,
    /// How many seconds the ambient effects are fast-forwarded. 0 leaves that check out.
    pub soak_seconds: f64,
    /// What random values are made from.
    pub seed: u32,
    /// An earlier outcome, whose pictures must not change and whose frames must not slow.
    pub baseline: Option<Baseline>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tiers: Vec::new(),
            scenes: Vec::new(),
            size: None,
            backdrop: Backdrop::Arena,
            target_ms: None,
            soak_seconds: 300.0,
            seed: 0,
            baseline: None,
        }
    }
}

impl Settings {
    fn size_on(&self, gpu: &Gpu) -> [u32; 2] {
        self.size.unwrap_or(if gpu.is_software() { [640, 360] } else { [1920, 1080] })
    }
}

/// A tier, on the real device or under WebGL2's limits.
struct Trial<'a> {
    name: &'a str,
    tier: &'a Tier,
    webgl2: bool,
}

impl<'a> Trial<'a> {
    fn named(pack: &'a Pack, name: &'a str) -> Result<Self, Error> {
        match pack.tier(name) {
            Ok(tier) => Ok(Self { name, tier, webgl2: false }),
            Err(_) if name == WEBGL2 => {
                // As `Tier::detect` chooses for such a device.
                let detected = Tier::built_in().into_iter().find(|tier| !tier.compute);
                let tier = pack.nearest_tier(detected.as_ref().unwrap_or(&pack.tiers()[0]));
                Ok(Self { name, tier, webgl2: true })
            }
            Err(cause) => Err(Error::Settings(cause.to_string())),
        }
    }

    fn chosen(pack: &'a Pack, names: &'a [String]) -> Result<Vec<Self>, Error> {
        let all = pack.tiers().iter().map(|tier| &*tier.name).filter(|&name| name != WEBGL2);
        let all = all
            .chain([WEBGL2])
            .filter(|&name| names.is_empty() || names.iter().any(|it| it == name));
        names.iter().try_for_each(|name| Self::named(pack, name).map(drop))?;
        all.map(|name| Self::named(pack, name)).collect()
    }
}

/// Plays the pack's scenes on its tiers. What is wrong with the pack or the device is among the
/// outcome's failures; an error is for bad settings, or because `progress` asked to stop.
///
/// `progress` is told the share that is done, from 0 to 1, and what is under way.
pub fn run(
    gpu: &Gpu,
    pack: &Pack,
    settings: &Settings,
    mut progress: impl FnMut(f64, &str) -> ControlFlow<()>,
) -> Result<Outcome, Error> {
    const STAGES_OF_A_SCENE: usize = 4;
    let trials = Trial::chosen(pack, &settings.tiers)?;
    let (pack, acts) = &Act::all(pack, &settings.scenes)?;
    let mut outcome = Outcome {
        ok: true,
        pack: pack.name().into(),
        adapter: gpu.adapter.get_info().name,
        software: gpu.is_software(),
        size: settings.size_on(gpu),
        seed: settings.seed,
        target_ms: settings.target_ms.or((!gpu.is_software()).then_some(USUAL_TARGET_MS)),
        failures: Vec::new(),
        notes: act::unplayed(pack, acts).into_iter().collect(),
        runs: Vec::new(),
    };
    if let Some(baseline) = &settings.baseline {
        outcome.notes.extend(baseline.admit(&outcome).map_err(Error::Settings)?);
    }
    let stages = acts.len() * STAGES_OF_A_SCENE + 2;
    let mut tracker = Tracker::new(&mut progress, trials.len() * stages);
    // Tiers on one device share their pipelines.
    let mut native = Studio::new(gpu, outcome.size, settings.seed);
    for (nth, trial) in trials.iter().enumerate() {
        tracker.enter(nth * stages, trial.name);
        let mut limited;
        let studio = if trial.webgl2 {
            limited = Studio::webgl2(outcome.size, settings.seed);
            limited.as_mut()
        } else {
            native.as_mut()
        };
        let mut found = Vec::new();
        let played = studio.map_err(|error| Error::Stage(error.clone())).and_then(|studio| {
            let mut judge = Judge { settings, outcome: &mut outcome, tracker: &mut tracker };
            let played = judge.play(studio, pack, acts, trial);
            found = studio.take_findings();
            played
        });
        found.extend(played.err().map(Failure::of).transpose()?.into_iter().flatten());
        outcome
            .failures
            .extend(found.into_iter().map(|it| Failure { run: trial.name.into(), ..it }));
    }
    outcome.ok = outcome.failures.is_empty();
    Ok(outcome)
}

struct Judge<'a, 'b> {
    settings: &'a Settings,
    outcome: &'a mut Outcome,
    tracker: &'a mut Tracker<'b>,
}

impl Judge<'_, '_> {
    fn play(
        &mut self,
        studio: &mut Studio,
        pack: &Pack,
        acts: &[Act],
        trial: &Trial,
    ) -> Result<(), Error> {
        self.tracker.begin("compiling")?;
        studio.load(pack, trial.tier)?;
        for act in acts {
            let run = self.measure(studio, act, trial)?;
            if let Some(baseline) = &self.settings.baseline {
                match baseline.compare(self.outcome, &run) {
                    Ok(failures) => failures.into_iter().for_each(|it| studio.find(it)),
                    Err(note) => self.outcome.notes.push(note),
                }
            }
            self.outcome.runs.push(run);
            overflow::check(studio, act, self.tracker)?;
            leftovers::check(studio, act, self.tracker)?;
        }
        self.outcome.notes.extend(soak::check(studio, self.settings.soak_seconds, self.tracker)?);
        Ok(studio.gpu.wait()?)
    }

    fn measure(&mut self, studio: &mut Studio, act: &Act, trial: &Trial) -> Result<Run, Error> {
        let target = self.outcome.target_ms.unwrap_or(f64::INFINITY);
        let baseline = self.settings.baseline.as_ref();
        let is_slow = |frame_ms: &Spread| {
            let slowed = |it: &Baseline| it.slowdown(self.outcome, trial.name, &act.name, frame_ms);
            frame_ms.p99 > target || baseline.and_then(slowed).is_some()
        };
        self.tracker.begin("timing")?;
        let frames = timing::steadily(studio, act, is_slow, self.tracker)?;
        let frame_ms = timing::spread(&frames);
        if frame_ms.p99 > target {
            let Spread { p99, worst, worst_at, .. } = frame_ms;
            studio.find(Failure::new(
                FailureKind::Target,
                format!(
                    "`{}` takes {p99:.2} ms a frame at p99, over the target of {target:.2} ms; \
                     its worst frame takes {worst:.2} ms, at {worst_at:.2} s",
                    act.name
                ),
            ));
        }
        self.tracker.begin("measuring emitters")?;
        let seen =
            inspect::play(studio, act, self.settings.backdrop, frame_ms.worst_at, self.tracker)?;
        let on_gpu: Option<Vec<_>> = frames.iter().map(|it| Some((it.time, it.gpu_ms?))).collect();
        Ok(Run {
            name: trial.name.into(),
            tier: trial.tier.name.clone(),
            scene: act.name.clone(),
            size: studio.framing.size,
            frame_ms,
            cpu_ms: Spread::of(frames.iter().map(|it| (it.time, it.cpu_ms))),
            gpu_ms: on_gpu.map(Spread::of),
            alive: seen.alive,
            dropped: seen.emitters.iter().map(|it| it.dropped).sum(),
            bytes: seen.bytes,
            drawing_bytes: seen.drawing_bytes,
            overdraw: seen.overdraw,
            emitters: seen.emitters,
            moments: seen.moments,
            frames,
        })
    }
}
