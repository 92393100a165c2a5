//! A running pack: loading, the frame's three calls, and what comes back.

use std::{borrow::Borrow, sync::Arc};

use rustc_hash::FxHashMap;
use slotmap::SlotMap;

use super::{
    Error, Handle, Loaded, Loader, Options, Signal, cap, instance::Instance, link::Port,
    show::Show, start::Keyed, survey::Survey, workshop::Workshop,
};
use crate::{
    Camera, Detail, Diagnostic, Diagnostics, Light, Lighting, Motion, Pack, Param, Target, Tier,
    View, cpu::Vm, gpu::Recorder, render::Frame,
};

/// The most seconds that one update simulates. A longer stall is not made up for.
const MAX_CATCH_UP: f64 = 0.5;
/// The most GPU work that may wait for `prepare`, in bytes of commands.
const MAX_BACKLOG: usize = 1 << 29;

/// A pack's effects, running.
///
/// ```no_run
/// # fn game(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue, target: mizzle::Target,
/// # mut encoder: wgpu::CommandEncoder, view: mizzle::View) -> Result<(), Box<dyn std::error::Error>> {
/// use mizzle::{Effects, Pack, Spawn, Tier};
///
/// let pack = Pack::load("arena.fxpack")?;
/// let mut fx = Effects::new(&device, &pack, Tier::detect(&adapter, &device), target)?;
/// fx.trigger("hit", Spawn::at([0.0, 1.4, 0.0]).with("power", 18.0))?;
///
/// fx.update(1.0 / 60.0);
/// fx.prepare(&queue, &mut encoder);
/// fx.render(&queue, &mut encoder, &view)?;
/// # Ok(()) }
/// ```
pub struct Effects {
    pub(super) loaded: Loaded,
    /// The same pack on other tiers.
    other_tiers: Arc<[Loaded]>,
    /// In order of name.
    pub(super) shows: Vec<Show>,
    /// Each instance's show and serial number.
    pub(super) handles: SlotMap<Handle, (usize, u64)>,
    pub(super) shop: Workshop,
    pub(super) frame: Option<Frame>,
    pub(super) lights: Vec<Light>,
    /// Whether an instance may be behind its clock.
    pub(super) unsettled: bool,
    pub(super) seed: u32,
    pub(super) spawns: u64,
    pub(super) refused: u64,
    pub(super) clock: f64,
    /// Seconds that drawing is ahead of the clock, while a player is between two steps.
    pub(super) preview: f64,
    pub(super) speeds: [f64; 256],
    pub(super) keys: FxHashMap<u64, Keyed>,
    /// The ambient effects that are running, unless they are switched off.
    pub(super) ambient: Option<Vec<(String, Handle)>>,
    pub(super) wanted_report: Option<Detail>,
    pub(super) survey: Option<Survey>,
    pub(super) ports: Vec<Port>,
    candidates: Vec<cap::Candidate>,
}

impl Effects {
    /// Compiles a pack, builds the pipelines of every tier, and starts its ambient effects.
    pub fn new(
        device: &wgpu::Device,
        pack: &Pack,
        tier: impl Borrow<Tier>,
        target: Target,
    ) -> Result<Self, Diagnostics> {
        let loader = Loader::new(Some(device), Some(target), Options::default());
        loader.load_every_tier(pack, tier.borrow()).strict().map(Self::from_loaded)
    }

    /// Runs what a [`Loader`] has made ready, whatever errors it has.
    pub fn from_loaded(loaded: Loaded) -> Self {
        let options = &loaded.loader.0.options;
        let mut effects = Self {
            other_tiers: Arc::default(),
            shows: Vec::new(),
            handles: SlotMap::default(),
            shop: Workshop::default(),
            frame: None,
            lights: Vec::new(),
            unsettled: false,
            seed: options.seed,
            spawns: 0,
            refused: 0,
            clock: 0.0,
            preview: 0.0,
            speeds: [1.0; 256],
            keys: FxHashMap::default(),
            ambient: options.ambient.then(Vec::new),
            wanted_report: None,
            survey: None,
            ports: Vec::new(),
            candidates: Vec::new(),
            loaded: loaded.clone(),
        };
        effects.take_device();
        effects.take_target(None);
        effects.apply(loaded);
        effects
    }

    fn take_device(&mut self) {
        self.shop.vm = Vm::new(self.loaded.loader.0.options.vector_bits);
        self.shop.recorder = self.loaded.loader.0.compute.clone().ok().map(Recorder::new);
        self.survey = None;
        self.ports.clear();
    }

    fn take_target(&mut self, host_group: Option<wgpu::BindGroup>) {
        self.frame = self.loaded.loader.0.kit.clone().map(Frame::new);
        self.frame.iter_mut().for_each(|frame| frame.host_group.clone_from(&host_group));
    }

    /// Changes to a reloaded pack or another tier. Running instances carry on under the new text.
    ///
    /// What another loader made may be for another target or device, such as the one that replaces
    /// a lost device. Unless that loader came from [`Loader::with_target`], particles on the GPU
    /// are then simulated afresh, and links and the host's lighting group must be given again.
    pub fn apply(&mut self, loaded: Loaded) {
        self.settle();
        let old = std::mem::replace(&mut self.loaded, loaded);
        let loader = self.loaded.loader.clone();
        let same_loader = Arc::ptr_eq(&old.loader.0, &loader.0);
        let same_device = old.loader.shares_device(&loader);
        if !same_device {
            self.take_device();
        }
        if !same_loader {
            let host_group = self.frame.take().and_then(|frame| frame.host_group);
            self.take_target(host_group.filter(|_| same_device));
        } else if old.tier.name != self.loaded.tier.name {
            self.shop.recorder.iter_mut().for_each(Recorder::release_scratch);
            self.frame.iter_mut().for_each(Frame::release);
        }
        if !same_loader || !old.pack.is(&self.loaded.pack) || !self.loaded.every_tier.is_empty() {
            self.other_tiers = self.loaded.every_tier.clone();
        }
        let lifted = self.loaded.loader.0.options.backend.is_some();
        self.shop.burst_cap = if lifted { u64::MAX } else { self.loaded.tier.burst_cap.into() };
        let mut old_shows: FxHashMap<_, _> =
            self.shows.drain(..).map(|show| (show.built.name.clone(), show)).collect();
        for built in self.loaded.effects.iter() {
            let show = match old_shows.remove(&built.name) {
                Some(show) if Arc::ptr_eq(&show.built, built) => show,
                Some(mut show) => {
                    show.instances.iter_mut().for_each(Instance::disturb);
                    show.reload(built.clone(), same_device, &mut self.shop)
                }
                None => Show::new(built.clone()),
            };
            show.instances.iter().for_each(|it| self.handles[it.handle].0 = self.shows.len());
            self.shows.push(show);
        }
        for instance in old_shows.values().flat_map(|show| &show.instances) {
            self.handles.remove(instance.handle);
        }
        self.start_ambient();
        self.settle();
        cap::enforce(&mut self.shows, &mut self.shop, &mut self.candidates);
    }

    /// Loads a changed pack on this thread. An effect with errors keeps running as it last was.
    pub fn reload(&mut self, pack: &Pack) -> Result<(), Diagnostics> {
        self.apply(self.loaded.loader.load(pack, &self.loaded.tier));
        self.loaded.clone().strict().map(drop)
    }

    /// Changes to the pack's [nearest tier](Pack::nearest_tier), and frees what that does not need.
    /// It builds nothing if [every tier was loaded](Loader::load_every_tier), as in [`new`](Self::new).
    pub fn set_tier(&mut self, tier: impl Borrow<Tier>) -> Result<(), Diagnostics> {
        let Loaded { loader, pack, .. } = &self.loaded;
        let tier = pack.nearest_tier(tier.borrow());
        let ready = self.other_tiers.iter().find(|loaded| loaded.tier == *tier).cloned();
        self.apply(ready.unwrap_or_else(|| loader.load(pack, tier)));
        self.loaded.clone().strict().map(drop)
    }

    /// Changes to other formats or samples, building their pipelines on this thread. Every particle
    /// is kept.
    pub fn set_target(&mut self, target: Target) -> Result<(), Diagnostics> {
        let Loaded { loader, pack, tier, .. } = &self.loaded;
        self.apply(loader.with_target(target).load_every_tier(pack, tier));
        self.loaded.clone().strict().map(drop)
    }

    /// Its loader, to load a changed pack on another thread.
    pub fn loader(&self) -> &Loader {
        &self.loaded.loader
    }

    /// The pack that is running.
    pub fn pack(&self) -> &Pack {
        &self.loaded.pack
    }

    /// The tier that is running.
    pub fn tier(&self) -> &Tier {
        &self.loaded.tier
    }

    /// Each effect that has an emitter on some tier, with its parameters, in order of name.
    pub fn effects(&self) -> impl Iterator<Item = (&str, &[Param])> {
        let built =
            self.shows.iter().map(|show| &*show.built).filter(|built| built.ir.declared > 0);
        built.map(|built| (&*built.name, &*built.ir.params))
    }

    /// Lets time pass, at most half a second of it. A negative or non-finite time counts as none.
    pub fn update(&mut self, seconds: impl Into<f64>) {
        let seconds =
            Some(seconds.into()).filter(|seconds| seconds.is_finite()).unwrap_or(0.0).max(0.0);
        let most = MAX_CATCH_UP.max(self.loaded.pack.step());
        // What has just been spawned takes its first step before it moves.
        if self.unsettled {
            self.settle();
        }
        self.clock += seconds.min(most);
        self.preview = 0.0;
        for instance in self.shows.iter_mut().flat_map(|show| &mut show.instances) {
            instance.advance(
                (seconds * instance.speed * self.speeds[usize::from(instance.group.0)]).min(most),
            );
        }
        self.settle();
        self.forget_keys();
    }

    /// Steps every instance up to its clock.
    pub(super) fn settle(&mut self) {
        self.unsettled = false;
        self.drain_queues();
        let Self { shows, shop, handles, candidates, .. } = self;
        let used: u64 =
            shows.iter().filter(|show| !show.instances.is_empty()).map(Show::bytes).sum();
        shop.room = self.loaded.loader.0.options.memory_limit.saturating_sub(used);
        loop {
            let running = shows.iter_mut().filter(|show| !show.instances.is_empty());
            let is_behind = running.fold(false, |any, show| show.round(shop) | any);
            if shop.capped_births > 0 {
                cap::enforce(shows, shop, candidates);
            }
            if let Some(recorder) =
                shop.recorder.as_mut().filter(|recorder| recorder.backlog() > MAX_BACKLOG)
            {
                recorder.discard();
                fail_on_gpu(shows, "too many steps have waited for `prepare`");
            }
            if !is_behind {
                break;
            }
        }
        for show in shows.iter_mut().filter(|show| !show.instances.is_empty()) {
            show.remove(Instance::is_finished, |instance| _ = handles.remove(instance.handle));
        }
    }

    /// Records the uploads and compute work that is due. DispatchParams it once a frame, before
    /// [`render`](Self::render), and submit the encoder before the next frame's.
    pub fn prepare(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder) {
        if self.unsettled {
            self.settle();
        }
        if let Some(detail) = self.wanted_report.take() {
            self.survey = Some(self.survey(detail));
        }
        self.fill_slots();
        if let Some(Err(cause)) =
            self.shop.recorder.as_mut().map(|recorder| recorder.encode(encoder))
        {
            fail_on_gpu(&mut self.shows, &cause);
        }
        self.gather(queue);
    }

    /// Draws the last prepared frame into a view, over what that holds.
    pub fn render(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
    ) -> Result<(), Error> {
        self.render_with_motion(queue, encoder, view, None)
    }

    /// As [`render`](Self::render), and writes the motion of the pixels that particles cover. It
    /// needs [`Options::motion`].
    pub fn render_with_motion<'a>(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        motion: impl Into<Option<Motion<'a>>>,
    ) -> Result<(), Error> {
        let frame = self
            .frame
            .as_mut()
            .ok_or_else(|| Error::View("the effects were loaded without a target".into()))?;
        frame.render(queue, encoder, view, motion.into(), &self.lights)
    }

    /// Draws the plain layers inside the host's own pass, whose attachments are `size` pixels and
    /// match the [`Target`]. `soft` has no effect here, and what needs a pass of its own is left
    /// out: reduced `resolution`, `translucent`, and `over` on the GPU.
    pub fn render_in(
        &mut self,
        queue: &wgpu::Queue,
        pass: &mut wgpu::RenderPass,
        camera: Camera,
        size: [u32; 2],
        lighting: &Lighting,
    ) {
        if let Some(frame) = self.frame.as_mut().filter(|_| !size.contains(&0)) {
            frame.render_in(queue, pass, camera, size, lighting, &self.lights);
        }
    }

    /// Gives the group that [`HostLighting`](crate::HostLighting) reads. Until there is one, the
    /// draws that need it are left out.
    pub fn set_host_lighting(&mut self, group: wgpu::BindGroup) {
        self.frame.iter_mut().for_each(|frame| frame.host_group = Some(group.clone()));
    }

    /// The `light` draws of the last prepared frame, strongest first.
    pub fn lights(&self) -> &[Light] {
        &self.lights
    }

    /// Takes the signals that particles have sent, oldest first. At most 65,536 wait.
    pub fn signals(&mut self) -> impl Iterator<Item = Signal> {
        self.shop.signals.drain(..)
    }

    /// Why each layer that is switched off failed on this device. The others go on.
    pub fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.shows.iter().flat_map(|show| &show.layers).filter_map(|layer| layer.fault.as_ref())
    }

    /// Shows or hides an emitter in all instances. It is still simulated.
    pub fn set_shown(&mut self, effect: &str, emitter: &str, shown: bool) {
        if let Some(show) = self.show_named(effect).map(|place| &mut self.shows[place]) {
            let layers = show.layers.iter_mut().zip(&show.built.ir.emitters);
            layers
                .filter(|(_, it)| it.name == emitter)
                .for_each(|(layer, _)| layer.hidden = !shown);
        }
    }
}

fn fail_on_gpu(shows: &mut [Show], cause: &str) {
    for show in shows.iter_mut().filter(|show| !show.instances.is_empty()) {
        let layers = show.layers.iter_mut().zip(&show.built.ir.emitters);
        layers
            .filter(|(layer, _)| layer.heap.is_some())
            .for_each(|(layer, emitter)| layer.fail(emitter, cause));
    }
}
