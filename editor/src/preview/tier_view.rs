//! The timeline, played and drawn on one tier.

use std::{
    fmt,
    sync::Arc,
    time::{Duration, Instant},
};

use mizzle::{
    Detail, Diagnostic, Effects, Loaded, Loader, Options, Pack, Report,
    stage::{Backdrop, FrameTimer, Gpu, Shot, Stage, StageError, TARGET},
    tools::Player,
};

use super::{
    SoloMute, Timeline,
    compiler::{BackgroundCompiler, CompileOutput, Plans},
};

/// How long a frame waits for an edit to compile. A number takes less, and so shows in the frame
/// that changed it; a new shader takes more, and the old effect plays on meanwhile.
const COMPILE_WAIT: Duration = Duration::from_millis(8);

/// A long replay goes to the device in parts, which it works on while the next is recorded.
const MAX_SECONDS_PER_SUBMIT: f64 = 1.0;

/// One view of the viewport: the effects on one tier, and the stage that draws them.
pub struct TierView {
    /// The tier's name.
    pub tier: String,
    /// How each effect's emitters run.
    pub plans: Plans,
    /// The latest particle counts.
    pub report: Report,
    gpu: Gpu,
    compiler: BackgroundCompiler,
    /// The project's revision and the tier of the last compile request.
    requested: Option<(u64, String)>,
    pub(super) effects: Option<Effects>,
    /// The player, and how many of the timeline's fired events it has passed.
    player: Option<(Player, usize)>,
    /// Whether an edit was applied to live particles, so that a replay would give another picture.
    is_patched: bool,
    loaded: Option<Loaded>,
    warnings: Vec<Diagnostic>,
    /// Why the script, or one of its cues, cannot play.
    pub(super) script_error: Option<String>,
    is_report_stale: bool,
    stage: Stage,
    pub(super) timer: Option<FrameTimer>,
    /// The CPU time spent on the effects since the frame statistics last collected it.
    pub(super) cpu_time: Duration,
}

impl TierView {
    pub(super) fn new(
        gpu: &Gpu,
        tier: String,
        backdrop: Backdrop,
        wake: Arc<dyn Fn() + Send + Sync>,
    ) -> Self {
        let loader = Loader::new(
            Some(&gpu.device),
            Some(TARGET),
            Options { ambient: false, ..Options::default() },
        );
        Self {
            tier,
            plans: Plans::new(),
            report: Report::default(),
            gpu: gpu.clone(),
            compiler: BackgroundCompiler::start(loader, wake),
            requested: None,
            effects: None,
            player: None,
            is_patched: false,
            loaded: None,
            warnings: Vec::new(),
            script_error: None,
            is_report_stale: false,
            stage: Stage::new(&gpu.device, backdrop),
            timer: FrameTimer::new(gpu),
            cpu_time: Duration::ZERO,
        }
    }

    /// Compile errors, and the emitters that have failed on this device.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.loaded
            .iter()
            .flat_map(|loaded| &loaded.errors().0)
            .chain(self.effects.iter().flat_map(Effects::faults))
    }

    /// The compiler's warnings about the effects that are running.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The stage, which holds the last picture.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// Whether the running effects were compiled from the newest text.
    pub fn is_up_to_date(&self) -> bool {
        self.effects.is_some() && self.compiler.has_loaded_all()
    }

    /// Whether the effects or their plans are still being compiled.
    pub fn is_compiling(&self) -> bool {
        self.compiler.is_busy()
    }

    /// Requests a compile if the revision or the tier has changed, and applies any finished
    /// results. Returns whether the effects changed.
    pub(super) fn sync(&mut self, pack: &Pack, revision: u64) -> bool {
        let tier = pack.tier(&self.tier).unwrap_or(&pack.tiers()[0]);
        self.tier.clone_from(&tier.name);
        let wanted = Some((revision, self.tier.clone()));
        // Earlier results are drained first, so that the wait below is for this request's result.
        let mut results = self.compiler.results(Duration::ZERO);
        if self.requested != wanted {
            self.compiler.request(pack, tier);
            self.requested = wanted;
            results.extend(self.compiler.results(COMPILE_WAIT));
        }
        let mut changed = false;
        for output in results {
            match output {
                CompileOutput::Plans(plans) => self.plans = plans,
                CompileOutput::Effects(loaded) => {
                    changed |= self.apply(loaded);
                }
            }
        }
        changed
    }

    fn apply(&mut self, loaded: Loaded) -> bool {
        self.warnings = loaded.warnings().0;
        let has_same_effects =
            self.loaded.replace(loaded.clone()).is_some_and(|old| old.has_effects_of(&loaded));
        let Some(fx) = &mut self.effects else {
            self.effects = Some(Effects::from_loaded(loaded));
            return true;
        };
        let old = fx.pack().clone();
        fx.apply(loaded);
        let new = fx.pack();
        let has_same_script = (old.scenes(), old.events(), old.ambient(), old.step())
            == (new.scenes(), new.events(), new.ambient(), new.step());
        if !has_same_script {
            self.player = None;
        }
        self.is_patched |= !has_same_effects;
        !(has_same_effects && has_same_script)
    }

    /// Makes the next [`play_to`](Self::play_to) start from the beginning.
    pub(super) fn rewind(&mut self) {
        self.player = None;
    }

    /// Plays to `time`, from the beginning if that is in the past. With `exactly`, it also replays
    /// if an edit has been applied to live particles.
    pub(super) fn play_to(&mut self, timeline: &Timeline, time: f64, exactly: bool) {
        let Some(fx) = &mut self.effects else { return };
        let mut started = Instant::now();
        self.player
            .take_if(|(player, _)| player.time() > time + 1e-6 || exactly && self.is_patched);
        let mut result = Ok(());
        if self.player.is_none() {
            self.is_patched = false;
            self.script_error = None;
            match Player::new(fx, timeline.script.clone(), timeline.seed, Vec::new()) {
                Ok(mut player) => {
                    result = timeline.begin(fx, &mut player);
                    self.player = Some((player, 0));
                }
                Err(error) => {
                    fx.restart(timeline.seed, false);
                    result = Err(error);
                }
            }
        }
        if let Some((player, fired_count)) = &mut self.player {
            // Lavapipe compiles a kernel again for each new offset into a submit's uniforms, so it
            // gets one step a submit.
            let stride =
                if self.gpu.is_software() { fx.pack().step() } else { MAX_SECONDS_PER_SUBMIT };
            while player.time() + stride < time {
                result =
                    result.and(timeline.play_to(fx, player, fired_count, player.time() + stride));
                let submitting = Instant::now();
                let submission = self.gpu.submit_steps(fx, None);
                started += submitting.elapsed().saturating_sub(submission.prepare_time);
            }
            result = result.and(timeline.play_to(fx, player, fired_count, time));
        }
        self.script_error =
            self.script_error.take().or(result.err().map(|error| error.to_string()));
        self.is_report_stale = true;
        self.cpu_time += started.elapsed();
    }

    /// Calls `measure` with the effects, and with a function that plays them on to `time`.
    pub(super) fn with_advance<T>(
        &mut self,
        timeline: &Timeline,
        time: f64,
        measure: impl FnOnce(&mut Effects, &mut dyn FnMut(&mut Effects)) -> T,
    ) -> Option<T> {
        let (fx, (player, fired_count)) = self.effects.as_mut().zip(self.player.as_mut())?;
        Some(measure(fx, &mut |fx| drop(timeline.play_to(fx, player, fired_count, time))))
    }

    pub(super) fn draw(
        &mut self,
        shot: Shot,
        backdrop: Backdrop,
        solo_mute: &SoloMute,
    ) -> Result<(), StageError> {
        let Self { gpu, effects, stage, timer, cpu_time, .. } = self;
        if let Some(fx) = effects {
            solo_mute.apply(fx, &self.plans);
            fx.set_overdraw(backdrop == Backdrop::Overdraw);
            if !fx.is_reporting() && std::mem::take(&mut self.is_report_stale) {
                fx.request_report(Detail::Counts);
            }
        }
        let fighters =
            self.player.as_ref().map(|(player, _)| player.fighters()).unwrap_or_default();
        let shot = Shot { fighters: &fighters, ..shot };
        stage.set_backdrop(backdrop);
        let submission = stage.submit_frame(gpu, effects.as_mut(), &shot, timer.as_mut())?;
        *cpu_time += submission.prepare_time + submission.render_time;
        Ok(())
    }

    /// Collects the report if it has arrived. Returns whether one is still pending, and whether a
    /// newer one should be requested.
    pub(super) fn collect_report(&mut self) -> (bool, bool) {
        let Some(fx) = &mut self.effects else { return (false, false) };
        if let Some(report) = fx.report() {
            self.report = report;
        }
        (fx.is_reporting(), self.is_report_stale && !fx.is_reporting())
    }
}

impl fmt::Debug for TierView {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TierView").field("tier", &self.tier).finish_non_exhaustive()
    }
}
