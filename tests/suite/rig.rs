//! Runs an effect's text on either back end, as a game would.

use std::sync::LazyLock;

use mizzle::glam::{DVec3, Vec3};
use mizzle::stage::{Backdrop, Gpu, Shot, Stage, TARGET};
use mizzle::{
    Backend, Detail, Effects, EmitterReport, Handle, Loader, Options, Pack, Particle, Report,
    Spawn, Target,
    tools::{EmitterPlan, explain},
};

pub const BOTH: [Backend; 2] = [Backend::Cpu, Backend::Gpu];
pub const DT: f64 = 1.0 / 60.0;
/// The arena's emitters that give the game a light, and so always run on the CPU.
pub const ARENA_LIGHTS: &[&str] = &["block_sparks.shield", "hit_sparks.flash", "ko_blowout.flash"];

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open().unwrap_or_else(|error| panic!("{error}")));

/// A device that tests share.
pub fn gpu() -> Gpu {
    GPU.clone()
}

/// A pack whose one effect is named `test`.
pub fn pack(text: &str) -> Pack {
    Pack::from_files([("test.fx", text)]).unwrap()
}

/// A pack or an effect of the `effects` folder.
pub fn shipped(path: &str) -> Pack {
    Pack::load(format!("{}/effects/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Loads the pack's best tier. No emitter may fail, or run elsewhere than on a forced back end.
pub fn load(
    gpu: &Gpu,
    pack: &Pack,
    target: impl Into<Option<Target>>,
    options: Options,
) -> Effects {
    let fx = load_except(gpu, pack, target.into(), options, &[]);
    assert_eq!(fx.faults().next(), None);
    fx
}

/// Loads the pack's best tier. If the GPU is forced, every emitter but `cpu_only` must run there.
///
/// A forced back end falls to the CPU in silence for a signal, a light, a tier without compute or
/// a weak device. Without this check, a test "on both back ends" could test the CPU twice.
pub fn load_except(
    gpu: &Gpu,
    pack: &Pack,
    target: Option<Target>,
    options: Options,
    cpu_only: &[&str],
) -> Effects {
    let forced = options.backend;
    let loader = Loader::new(Some(&gpu.device), target, options);
    let fx = Effects::from_loaded(loader.load(pack, &pack.tiers()[0]).strict().unwrap());
    if forced == Some(Backend::Gpu) {
        assert_eq!(loader.lack(), None, "the device cannot run kernels");
        for effect in pack.effects().keys() {
            for plan in explain(pack, effect, &pack.tiers()[0], forced).unwrap() {
                let EmitterPlan { name, backend, reason, .. } = plan;
                let name = format!("{effect}.{name}");
                let expected = if cpu_only.contains(&&*name) { Backend::Cpu } else { Backend::Gpu };
                assert_eq!(backend, expected, "`{name}`: {reason}");
            }
        }
    }
    fx
}

/// Runs `check` with one instance of `text` at the origin, on each back end.
pub fn on_both(text: &str, check: impl Fn(&mut Rig)) {
    for backend in BOTH {
        println!("on the {backend}");
        check(&mut Rig::started(text, backend));
    }
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub fn assert_at(found: impl Into<DVec3>, expected: [f64; 3], tolerance: f64) {
    let found = found.into();
    assert!(
        found.distance(expected.into()) <= tolerance,
        "{found} is not within {tolerance} of {expected:?}"
    );
}

pub struct Rig {
    pub gpu: Gpu,
    pub fx: Effects,
    /// The last instance that [`Rig::start`] made.
    pub handle: Handle,
    stage: Option<Stage>,
}

impl Rig {
    /// Emitters may fail on this device.
    pub fn on(gpu: Gpu, pack: &Pack, options: Options) -> Self {
        let fx = load_except(&gpu, pack, Some(TARGET), options, &[]);
        Self::around(gpu, fx)
    }

    pub fn around(gpu: Gpu, fx: Effects) -> Self {
        Self { gpu, fx, handle: Handle::default(), stage: None }
    }

    /// With no instance yet. A `backend` of `None` leaves the choice to the compiler.
    pub fn new(pack: &Pack, backend: impl Into<Option<Backend>>) -> Self {
        let options = Options { backend: backend.into(), ..Options::default() };
        Self::around(gpu(), load(&gpu(), pack, TARGET, options))
    }

    /// As [`Rig::new`], for a pack whose emitters named in `cpu_only` cannot run on the GPU.
    pub fn except(pack: &Pack, backend: Backend, cpu_only: &[&str]) -> Self {
        let options = Options { backend: Some(backend), ..Options::default() };
        Self::around(gpu(), load_except(&gpu(), pack, Some(TARGET), options, cpu_only))
    }

    /// Without pipelines to draw with, which take the longest to build.
    pub fn undrawn(pack: &Pack, backend: Option<Backend>) -> Self {
        let options = Options { backend, ambient: false, ..Options::default() };
        Self::around(gpu(), load(&gpu(), pack, None, options))
    }

    pub fn started(text: &str, backend: impl Into<Option<Backend>>) -> Self {
        let mut rig = Self::new(&pack(text), backend);
        rig.start(Spawn::default().seed(0));
        rig
    }

    pub fn start(&mut self, spawn: Spawn) -> Handle {
        self.handle = self.fx.spawn("test", spawn).unwrap();
        self.handle
    }

    pub fn stop(&mut self) {
        self.fx.stop(self.handle);
    }

    pub fn set(&mut self, name: &str, value: impl Into<mizzle::Value>) {
        self.fx.set(self.handle, name, value).unwrap();
    }

    pub fn is_finished(&self) -> bool {
        self.fx.is_finished(self.handle)
    }

    pub fn reload(&mut self, text: &str) {
        self.fx.reload(&pack(text)).unwrap();
    }

    /// Takes this many steps, each as one frame.
    pub fn steps(&mut self, steps: u32) -> &mut Self {
        for _ in 0..steps {
            self.fx.update(DT);
        }
        self
    }

    pub fn report(&mut self) -> Report {
        self.gpu.report(&mut self.fx, Detail::Particles).unwrap()
    }

    pub fn emitter(&mut self, name: &str) -> EmitterReport {
        self.report().emitter(name).unwrap_or_else(|| panic!("`{name}` is not reported")).clone()
    }

    /// Alive, born and dropped.
    pub fn counts(&mut self, name: &str) -> [u64; 3] {
        let EmitterReport { alive, born, dropped, particles, .. } = self.emitter(name);
        assert_eq!(particles.len() as u64, alive);
        [alive, born, dropped]
    }

    pub fn particles(&mut self, name: &str) -> Vec<Particle> {
        self.emitter(name).particles
    }

    /// The view from +Z on black, 64 pixels and 6.4 metres square: ten pixels to a metre.
    pub fn picture(&mut self) -> Picture {
        self.shoot(&front_view())
    }

    pub fn shoot(&mut self, shot: &Shot) -> Picture {
        let stage = self.stage.get_or_insert_with(|| Stage::new(&self.gpu.device, Backdrop::Black));
        stage.submit_frame(&self.gpu, &mut self.fx, shot, None).unwrap();
        Picture(stage.capture_linear(&self.gpu).unwrap())
    }
}

pub fn front_view() -> Shot<'static> {
    Shot {
        size: [64, 64],
        eye: Vec3::Z * 10.0,
        look: Vec3::ZERO,
        orthographic_height: Some(6.4),
        ..Shot::default()
    }
}

#[derive(Debug, PartialEq)]
pub struct Picture(pub image::Rgba32FImage);

impl Picture {
    /// The pixel of the front view that holds this point.
    pub fn at(&self, x: f32, y: f32) -> Vec3 {
        Vec3::from_slice(&self.0.get_pixel((32.0 + x * 10.0) as u32, (32.0 - y * 10.0) as u32).0)
    }

    pub fn sum(&self) -> Vec3 {
        self.0.pixels().map(|pixel| Vec3::from_slice(&pixel.0)).sum()
    }

    /// How many pixels are not black.
    pub fn lit(&self) -> usize {
        self.lit_pixels().count()
    }

    fn lit_pixels(&self) -> impl Iterator<Item = (u32, u32)> {
        let is_lit = |pixel: &image::Rgba<f32>| pixel.0[..3].iter().any(|&channel| channel > 1e-3);
        self.0.enumerate_pixels().filter(move |it| is_lit(it.2)).map(|(x, y, _)| (x, y))
    }

    /// The first and last lit column, then row.
    pub fn bounds(&self) -> [u32; 4] {
        self.lit_pixels().fold([u32::MAX, 0, u32::MAX, 0], |[left, right, top, bottom], (x, y)| {
            [left.min(x), right.max(x), top.min(y), bottom.max(y)]
        })
    }
}
