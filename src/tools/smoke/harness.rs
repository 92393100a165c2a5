//! One device with a pack loaded on it, and the failures found there.

use super::{Error, Failure, FailureKind, test_scene::FRAME_SECONDS};
use crate::{
    Detail, Loaded, Pack, Report, Tier,
    stage::{
        Backdrop, Gpu, StageError,
        export::{Framing, Playback, Setup},
    },
    tools::{Player, Script},
};

/// The most seconds that are simulated in one submission, while nothing is drawn.
const MAX_SECONDS_PER_SUBMIT: f64 = 0.25;

pub struct Harness {
    pub gpu: Gpu,
    pub playback: Playback,
    pub framing: Framing,
    pub seed: u32,
    /// The last load of each tier. Holding a load keeps its pipelines in the loader's cache.
    loads: Vec<(String, Loaded)>,
    failures: Vec<Failure>,
}

/// Scales `size` down, if need be, until no side is longer than `max_side`.
pub fn fit(size: [u32; 2], max_side: u32) -> [u32; 2] {
    let longest = u64::from(size[0].max(size[1]).max(max_side));
    size.map(|side| ((u64::from(side) * u64::from(max_side) / longest) as u32).max(1))
}

impl Harness {
    pub fn new(gpu: &Gpu, size: [u32; 2], seed: u32) -> Result<Self, StageError> {
        let empty = || {
            let pack = Pack::from_files([("pack.ron", "()")])?;
            Playback::new(Some(gpu), &pack, &Setup::new(&pack), Some(Backdrop::Black))
        };
        Ok(Self {
            gpu: gpu.clone(),
            playback: empty().map_err(|error| StageError::Device(error.to_string()))?,
            framing: Framing { size, ..Framing::default() },
            seed,
            loads: Vec::new(),
            failures: Vec::new(),
        })
    }

    pub fn webgl2(size: [u32; 2], seed: u32) -> Result<Self, StageError> {
        let limits = wgpu::Limits::downlevel_webgl2_defaults();
        let size = fit(size, limits.max_texture_dimension_2d);
        Self::new(&Gpu::open_timed_with(limits)?, size, seed)
    }

    /// Compiles for a tier, and leaves what is running alone.
    pub fn compile(&mut self, pack: &Pack, tier: &Tier) -> Result<Loaded, Error> {
        let loaded = self.playback.effects.loader().load(pack, tier).strict()?;
        self.loads.retain(|(name, _)| *name != tier.name);
        self.loads.push((tier.name.clone(), loaded.clone()));
        Ok(loaded)
    }

    /// Ends what is running, and changes to a tier.
    pub fn load(&mut self, pack: &Pack, tier: &Tier) -> Result<(), Error> {
        let loaded = self.compile(pack, tier)?;
        self.playback.effects.restart(self.seed, false);
        self.playback.effects.apply(loaded);
        Ok(())
    }

    pub fn pack(&self) -> Pack {
        self.playback.effects.pack().clone()
    }

    pub fn tier(&self) -> Tier {
        self.playback.effects.tier().clone()
    }

    pub fn start(&mut self, script: &Script) -> Result<(), Error> {
        let Playback { effects, player, .. } = &mut self.playback;
        *player = Player::new(effects, script.clone(), self.seed, Vec::new())?;
        Ok(())
    }

    pub fn time(&self) -> f64 {
        self.playback.player.time()
    }

    pub fn advance(&mut self) -> Result<(), Error> {
        Ok(self.playback.player.advance(&mut self.playback.effects, FRAME_SECONDS)?)
    }

    /// Simulates up to `time` without drawing, and tells `progress` the time as it goes.
    pub fn skip_to(
        &mut self,
        time: f64,
        mut progress: impl FnMut(f64) -> Result<(), Error>,
    ) -> Result<(), Error> {
        while time - self.time() > 1e-9 {
            progress(self.time())?;
            let slice = MAX_SECONDS_PER_SUBMIT.min(time - self.time());
            self.playback.player.advance(&mut self.playback.effects, slice)?;
            self.playback.submit(None, None)?;
            self.playback.limit_frames_in_flight()?;
        }
        Ok(())
    }

    pub fn render(&mut self, backdrop: Backdrop, size: [u32; 2]) -> Result<(), Error> {
        self.playback.set_backdrop(backdrop);
        self.playback.effects.set_overdraw(backdrop == Backdrop::Overdraw);
        let shot = self.playback.submit(Some(&Framing { size, ..self.framing }), None);
        self.playback.effects.set_overdraw(false);
        self.playback.set_backdrop(Backdrop::Black);
        shot
    }

    pub fn capture(
        &mut self,
        backdrop: Backdrop,
        size: [u32; 2],
    ) -> Result<image::RgbaImage, Error> {
        self.render(backdrop, size)?;
        Ok(self.playback.stage().ok_or(StageError::NoPicture)?.capture(&self.gpu)?)
    }

    pub fn capture_linear(
        &mut self,
        backdrop: Backdrop,
        size: [u32; 2],
    ) -> Result<image::Rgba32FImage, Error> {
        self.render(backdrop, size)?;
        Ok(self.playback.stage().ok_or(StageError::NoPicture)?.capture_linear(&self.gpu)?)
    }

    pub fn report(&mut self, detail: Detail) -> Result<Report, Error> {
        Ok(self.gpu.report(&mut self.playback.effects, detail)?)
    }

    pub fn add_failure(&mut self, failure: Failure) {
        if !self.failures.contains(&failure) {
            self.failures.push(failure);
        }
    }

    /// Adds a failure for each emitter that is switched off. Call this before the next start, which
    /// may switch the emitters on again.
    pub fn collect_faults(&mut self) {
        let faults: Vec<_> = self.playback.effects.faults().cloned().collect();
        for fault in faults {
            self.add_failure(Failure::at(FailureKind::EmitterOff, fault));
        }
    }

    pub fn take_failures(&mut self) -> Vec<Failure> {
        std::mem::take(&mut self.failures)
    }
}
