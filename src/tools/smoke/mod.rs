//! Smoke runs, which play and check a pack on every tier, and the tuning of a tier's budgets.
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
//! for failure in &outcome.failures {
//!     eprintln!("{failure}");
//! }
//! std::fs::write("smoke.html", outcome.to_html())?;
//!
//! let tuning = smoke::tune(&gpu, &pack, "high", &settings, go_on)?;
//! print!("{}", tuning.diff);
//! tuning.write(false)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod baseline;
mod harness;
mod inspect;
mod leftovers;
mod outcome;
mod overflow;
mod page;
mod plot;
mod progress;
mod search;
mod soak;
mod test_scene;
mod timing;
mod tune;

use std::ops::ControlFlow;

pub use baseline::{Baseline, InvalidBaseline};
pub use outcome::{EmitterStats, Failure, FailureKind, Frame, Moment, Outcome, Run, Stats};
pub use search::Effort;
pub use tune::{Change, Limit, Tuning, tune, tune_with};

pub use crate::stage::export::ExportError as Error;

use self::{harness::Harness, progress::ProgressTracker, test_scene::TestScene};
use crate::{
    Pack, Tier,
    stage::{Backdrop, Gpu},
};

/// The name of the run under WebGL2's limits, which [`Settings::tiers`] takes like a tier's.
pub const WEBGL2: &str = "webgl2";
/// The frame target when none is given, in milliseconds: a whole frame at 60 frames a second.
pub const DEFAULT_TARGET_MS: f64 = 1000.0 / 60.0;

/// What a smoke run plays, and the limits that it checks.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The tiers to play. Empty means all, and then [`WEBGL2`].
    pub tiers: Vec<String>,
    /// The scenes to play. Empty means all.
    pub scenes: Vec<String>,
    /// The size of a timed frame. `None` means 1920x1080, or 640x360 on a software adapter.
    pub size: Option<[u32; 2]>,
    /// What stands behind the effects in the pictures. Frames are timed with nothing behind them.
    pub backdrop: Backdrop,
    /// The milliseconds that 99 frames in 100 may cost. `None` means [`DEFAULT_TARGET_MS`], or no
    /// limit on a software adapter.
    pub target_ms: Option<f64>,
    /// How many seconds the ambient effects are fast-forwarded. 0 leaves that check out.
    pub soak_seconds: f64,
    /// The random seed.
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
struct TierRun<'a> {
    name: &'a str,
    tier: &'a Tier,
    webgl2: bool,
}

impl<'a> TierRun<'a> {
    fn named(pack: &'a Pack, name: &'a str) -> Result<Self, Error> {
        match pack.tier(name) {
            Ok(tier) => Ok(Self { name, tier, webgl2: false }),
            Err(_) if name == WEBGL2 => {
                // As `Tier::detect` chooses for such a device.
                let detected = Tier::built_in().into_iter().find(|tier| !tier.compute);
                let tier = pack.nearest_tier(detected.as_ref().unwrap_or(&pack.tiers()[0]));
                Ok(Self { name, tier, webgl2: true })
            }
            Err(cause) => Err(cause.into()),
        }
    }

    fn chosen(pack: &'a Pack, names: &'a [String]) -> Result<Vec<Self>, Error> {
        let all = pack.tiers().iter().map(|tier| &*tier.name).filter(|&name| name != WEBGL2);
        let all = all
            .chain([WEBGL2])
            .filter(|&name| names.is_empty() || names.iter().any(|it| it == name));
        for name in names {
            Self::named(pack, name)?;
        }
        all.map(|name| Self::named(pack, name)).collect()
    }
}

/// Plays the pack's scenes on its tiers, measures them, and checks them.
///
/// `progress` is told the share that is done, from 0 to 1, and what is under way.
///
/// # Errors
///
/// Fails on invalid settings, on a pack without effects, or when `progress` asks to stop. Any other
/// fault of the pack or the device is not an error, but one of the outcome's failures.
pub fn run(
    gpu: &Gpu,
    pack: &Pack,
    settings: &Settings,
    mut progress: impl FnMut(f64, &str) -> ControlFlow<()>,
) -> Result<Outcome, Error> {
    const PHASES_PER_SCENE: usize = 4;
    let tier_runs = TierRun::chosen(pack, &settings.tiers)?;
    let (pack, test_scenes) = &TestScene::all(pack, &settings.scenes)?;
    let mut outcome = Outcome {
        ok: true,
        pack: pack.name().into(),
        adapter: gpu.adapter.get_info().name,
        software: gpu.is_software(),
        size: settings.size_on(gpu),
        seed: settings.seed,
        target_ms: settings.target_ms.or((!gpu.is_software()).then_some(DEFAULT_TARGET_MS)),
        failures: Vec::new(),
        notes: test_scene::unplayed(pack, test_scenes).into_iter().collect(),
        runs: Vec::new(),
    };
    if let Some(baseline) = &settings.baseline {
        outcome.notes.extend(baseline.check_comparable(&outcome).map_err(Error::Settings)?);
    }
    let phases = test_scenes.len() * PHASES_PER_SCENE + 2;
    let mut tracker = ProgressTracker::new(&mut progress, tier_runs.len() * phases);
    // Tiers on one device share their pipelines.
    let mut native = Harness::new(gpu, outcome.size, settings.seed);
    for (nth, tier_run) in tier_runs.iter().enumerate() {
        tracker.enter(nth * phases, tier_run.name);
        let mut limited;
        let harness = if tier_run.webgl2 {
            limited = Harness::webgl2(outcome.size, settings.seed);
            limited.as_mut()
        } else {
            native.as_mut()
        };
        let mut found = Vec::new();
        let played = harness.map_err(|error| Error::Stage(error.clone())).and_then(|harness| {
            let mut checker = Checker { settings, outcome: &mut outcome, tracker: &mut tracker };
            let played = checker.play(harness, pack, test_scenes, tier_run);
            found = harness.take_failures();
            played
        });
        found.extend(played.err().map(Failure::of).transpose()?.into_iter().flatten());
        outcome
            .failures
            .extend(found.into_iter().map(|it| Failure { run: tier_run.name.into(), ..it }));
    }
    outcome.ok = outcome.failures.is_empty();
    Ok(outcome)
}

/// Runs every check on one tier.
struct Checker<'a, 'b> {
    settings: &'a Settings,
    outcome: &'a mut Outcome,
    tracker: &'a mut ProgressTracker<'b>,
}

impl Checker<'_, '_> {
    fn play(
        &mut self,
        harness: &mut Harness,
        pack: &Pack,
        test_scenes: &[TestScene],
        tier_run: &TierRun,
    ) -> Result<(), Error> {
        self.tracker.begin("compiling")?;
        harness.load(pack, tier_run.tier)?;
        for test_scene in test_scenes {
            let run = self.measure(harness, test_scene, tier_run)?;
            if let Some(baseline) = &self.settings.baseline {
                match baseline.compare(self.outcome, &run) {
                    Ok(failures) => {
                        for failure in failures {
                            harness.add_failure(failure);
                        }
                    }
                    Err(note) => self.outcome.notes.push(note),
                }
            }
            self.outcome.runs.push(run);
            overflow::check(harness, test_scene, self.tracker)?;
            leftovers::check(harness, test_scene, self.tracker)?;
        }
        self.outcome.notes.extend(soak::check(harness, self.settings.soak_seconds, self.tracker)?);
        Ok(harness.gpu.wait()?)
    }

    fn measure(
        &mut self,
        harness: &mut Harness,
        test_scene: &TestScene,
        tier_run: &TierRun,
    ) -> Result<Run, Error> {
        let target = self.outcome.target_ms.unwrap_or(f64::INFINITY);
        let baseline = self.settings.baseline.as_ref();
        let is_slow = |frame_ms: &Stats| {
            let slowed = |it: &Baseline| {
                it.slowdown(self.outcome, tier_run.name, &test_scene.name, frame_ms)
            };
            frame_ms.p99 > target || baseline.and_then(slowed).is_some()
        };
        self.tracker.begin("timing")?;
        let frames = timing::measure_robustly(harness, test_scene, is_slow, self.tracker)?;
        let frame_ms = timing::frame_stats(&frames);
        if frame_ms.p99 > target {
            let Stats { p99, worst, worst_at, .. } = frame_ms;
            harness.add_failure(Failure::new(
                FailureKind::Target,
                format!(
                    "`{}` takes {p99:.2} ms a frame at p99, over the target of {target:.2} ms; \
                     its worst frame takes {worst:.2} ms, at {worst_at:.2} s",
                    test_scene.name
                ),
            ));
        }
        self.tracker.begin("measuring emitters")?;
        let inspection = inspect::play(
            harness,
            test_scene,
            self.settings.backdrop,
            frame_ms.worst_at,
            self.tracker,
        )?;
        let on_gpu: Option<Vec<_>> = frames.iter().map(|it| Some((it.time, it.gpu_ms?))).collect();
        Ok(Run {
            name: tier_run.name.into(),
            tier: tier_run.tier.name.clone(),
            scene: test_scene.name.clone(),
            size: harness.framing.size,
            frame_ms,
            cpu_ms: Stats::of(frames.iter().map(|it| (it.time, it.cpu_ms))),
            gpu_ms: on_gpu.map(Stats::of),
            alive: inspection.alive,
            dropped: inspection.emitters.iter().map(|it| it.dropped).sum(),
            bytes: inspection.bytes,
            drawing_bytes: inspection.drawing_bytes,
            overdraw: inspection.overdraw,
            emitters: inspection.emitters,
            moments: inspection.moments,
            frames,
        })
    }
}
