//! The take, running on one tier.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use mizzle::{
    Detail, Diagnostic, Effects, Loaded, Loader, Options, Pack, Player, Report,
    stage::{Backdrop, Gpu, Shot, Stage, StageError, TARGET, Timer},
};

use super::{
    Audition, Take,
    builder::{Builder, Built, Plans},
};

/// How long a frame waits for an edit to compile. A number takes less, and so shows in the frame
/// that changed it; a new shader takes more, and the old effect plays on meanwhile.
const PATIENCE: Duration = Duration::from_millis(8);

/// A long replay goes to the device in parts, which it works on while the next is recorded.
const MAX_SECONDS_A_SUBMIT: f64 = 1.0;

/// One picture of the viewport.
pub struct Session {
    /// The tier's name.
    pub tier: String,
    /// How each effect's emitters run.
    pub plans: Plans,
    /// The latest counts.
    pub report: Report,
    gpu: Gpu,
    builder: Builder,
    /// The project's revision and the tier that were last handed to the builder.
    requested: Option<(u64, String)>,
    pub(super) effects: Option<Effects>,
    /// With the number of hand-fired events that it has passed.
    player: Option<(Player, usize)>,
    /// Whether an edit has reached particles in mid-life, so that playing afresh would differ.
    is_patched: bool,
    loaded: Option<Loaded>,
    /// Why the script, or one of its cues, cannot play.
    pub(super) refusal: Option<String>,
    is_report_stale: bool,
    stage: Stage,
    pub(super) timer: Option<Timer>,
    /// The CPU's time on the effects since this was last taken.
    pub(super) busy: Duration,
}

impl Session {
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
            builder: Builder::start(loader, wake),
            requested: None,
            effects: None,
            player: None,
            is_patched: false,
            loaded: None,
            refusal: None,
            is_report_stale: false,
            stage: Stage::new(&gpu.device, backdrop),
            timer: Timer::new(&gpu.device, &gpu.queue),
            busy: Duration::ZERO,
        }
    }

    /// Compile errors, and layers that have failed on this device.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.loaded
            .iter()
            .flat_map(|loaded| &loaded.errors().0)
            .chain(self.effects.iter().flat_map(Effects::faults))
    }

    /// The stage, which holds the last picture.
    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    /// Whether the effects that are running are of the newest text.
    pub fn is_up_to_date(&self) -> bool {
        self.effects.is_some() && self.builder.has_loaded_all()
    }

    /// Whether the effects or their plans are being worked out.
    pub fn is_building(&self) -> bool {
        self.builder.is_busy()
    }

    /// Has `pack` compiled if it is new, and takes what is ready. Gives whether the effects changed.
    pub(super) fn follow(&mut self, pack: &Pack, revision: u64) -> bool {
        let tier = pack.tier(&self.tier).unwrap_or(&pack.tiers()[0]);
        self.tier.clone_from(&tier.name);
        let wanted = Some((revision, self.tier.clone()));
        let patience = if self.requested == wanted { Duration::ZERO } else { PATIENCE };
        // What is left of an earlier request must not be taken for the answer to this one.
        let mut results = self.builder.results(Duration::ZERO);
        if self.requested != wanted {
            self.builder.request(pack, tier);
            self.requested = wanted;
            results.extend(self.builder.results(patience));
        }
        let mut changed = false;
        for built in results {
            match built {
                Built::Plans(plans) => self.plans = plans,
                Built::Effects(loaded) => {
                    changed |= self.apply(loaded);
                }
            }
        }
        changed
    }

    fn apply(&mut self, loaded: Loaded) -> bool {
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
        self.player.take_if(|_| !has_same_script);
        self.is_patched |= !has_same_effects;
        !(has_same_effects && has_same_script)
    }

    /// Makes the next [`play_to`](Self::play_to) start from the beginning.
    pub(super) fn rewind(&mut self) {
        self.player = None;
    }

    /// If `exactly`, the result is what playing the present text from the beginning gives.
    pub(super) fn play_to(&mut self, take: &Take, time: f64, exactly: bool) {
        let Some(fx) = &mut self.effects else { return };
        let mut started = Instant::now();
        self.player
            .take_if(|(player, _)| player.time() > time + 1e-6 || exactly && self.is_patched);
        let mut result = Ok(());
        if self.player.is_none() {
            (self.is_patched, self.refusal) = (false, None);
            match Player::new(fx, take.script.clone(), take.seed, Vec::new()) {
                Ok(mut player) => {
                    (result, self.player) = (take.begin(fx, &mut player), Some((player, 0)))
                }
                Err(error) => {
                    fx.restart(take.seed, false);
                    result = Err(error);
                }
            }
        }
        if let Some((player, done)) = &mut self.player {
            // Lavapipe compiles a kernel again for each new place in a submit's table of uniforms.
            let stride =
                if self.gpu.is_software() { fx.pack().step() } else { MAX_SECONDS_A_SUBMIT };
            while player.time() + stride < time {
                result = result.and(take.play_to(fx, player, done, player.time() + stride));
                let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
                fx.prepare(&self.gpu.queue, &mut encoder);
                let submitting = Instant::now();
                self.gpu.queue.submit([encoder.finish()]);
                started += submitting.elapsed();
            }
            result = result.and(take.play_to(fx, player, done, time));
        }
        self.refusal = self.refusal.take().or(result.err().map(|error| error.to_string()));
        self.is_report_stale = true;
        self.busy += started.elapsed();
    }

    /// Plays on to `time` within `measure`, which is given the effects and a way to advance them.
    pub(super) fn with_advance<T>(
        &mut self,
        take: &Take,
        time: f64,
        measure: impl FnOnce(&mut Effects, &mut dyn FnMut(&mut Effects)) -> T,
    ) -> Option<T> {
        let (fx, (player, done)) = self.effects.as_mut().zip(self.player.as_mut())?;
        Some(measure(fx, &mut |fx| drop(take.play_to(fx, player, done, time))))
    }

    pub(super) fn draw(
        &mut self,
        shot: Shot,
        backdrop: Backdrop,
        audition: &Audition,
    ) -> Result<(), StageError> {
        let Self { gpu: Gpu { device, queue, .. }, effects, stage, timer, busy, .. } = self;
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut mark = |encoder: &mut _| timer.iter_mut().for_each(|timer| timer.mark(encoder));
        mark(&mut encoder);
        let started = Instant::now();
        if let Some(fx) = effects {
            audition.apply(fx, &self.plans);
            fx.set_overdraw(backdrop == Backdrop::Overdraw);
            if !fx.is_reporting() && std::mem::take(&mut self.is_report_stale) {
                fx.request_report(Detail::Counts);
            }
            fx.prepare(queue, &mut encoder);
        }
        *busy += started.elapsed();
        mark(&mut encoder);

        let fighters =
            self.player.as_ref().map(|(player, _)| player.fighters()).unwrap_or_default();
        let lights = effects.as_ref().map(|fx| fx.lights().to_vec()).unwrap_or_default();
        let mut drawn = Ok(());
        stage.set_backdrop(backdrop);
        let staged = stage.render(
            device,
            queue,
            &mut encoder,
            &Shot { fighters: &fighters, lights: &lights, ..shot },
            |encoder, view| {
                mark(encoder);
                let started = Instant::now();
                if let Some(fx) = effects {
                    drawn = drawn.clone().and(fx.render(queue, encoder, view));
                }
                *busy += started.elapsed();
                mark(encoder);
            },
        );
        timer.iter_mut().for_each(|timer| timer.resolve(&mut encoder));
        queue.submit([encoder.finish()]);
        staged.and(drawn.map_err(|error| StageError::Device(error.to_string())))
    }

    /// Takes the counts if they have come. Gives whether they are still on their way, and whether
    /// newer ones should be asked for.
    pub(super) fn collect_report(&mut self) -> (bool, bool) {
        let Some(fx) = &mut self.effects else { return (false, false) };
        if let Some(report) = fx.report() {
            self.report = report;
        }
        (fx.is_reporting(), self.is_report_stale && !fx.is_reporting())
    }
}
