//! A simulation and its renderer as one object, for a game that draws on the thread it updates on.

use std::borrow::Borrow;

use glam::DVec3;

use crate::{
    Camera, Detail, Diagnostic, Diagnostics, Error, Frame, Group, Handle, Light, Lighting, Link,
    Loaded, Loader, Motion, Options, Pack, Param, Pose, Renderer, Report, Signal, Simulation,
    Spawn, Target, Tier, Usage, Value, View, asset::Point,
};

/// A pack's effects, running: a [`Simulation`] and a [`Renderer`] together.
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
#[derive(Debug)]
pub struct Effects {
    loaded: Loaded,
    pub(crate) simulation: Simulation,
    pub(crate) renderer: Renderer,
    /// Whether a change of target has discarded the prepared frame.
    needs_prepare: bool,
}

impl Effects {
    /// Compiles a pack, builds the pipelines of every tier, and starts its ambient effects on `tier`.
    ///
    /// # Errors
    /// Every error in the pack's effects on that tier.
    pub fn new(
        device: &wgpu::Device,
        pack: &Pack,
        tier: impl Borrow<Tier>,
        target: Target,
    ) -> Result<Self, Diagnostics> {
        let loader = Loader::new(Some(device), Some(target), Options::default());
        loader.load_every_tier(pack, tier.borrow()).strict().map(Self::from_loaded)
    }

    /// Runs what a [`Loader`] has loaded. Effects that have errors are left out.
    pub fn from_loaded(loaded: Loaded) -> Self {
        let (simulation, renderer) = (Simulation::new(&loaded), Renderer::new(&loaded));
        Self { loaded, simulation, renderer, needs_prepare: false }
    }

    /// Takes the two halves apart, so that they can go to different threads.
    pub fn into_parts(self) -> (Simulation, Renderer) {
        (self.simulation, self.renderer)
    }

    /// Changes to a reloaded pack or another tier. Running instances carry on under the new text.
    ///
    /// The pack may come from a loader for another target or device, such as one that replaces a lost
    /// device. Unless that loader came from [`Loader::with_target`], particles on the GPU are then
    /// simulated afresh, and links and the host's lighting group must be given again.
    pub fn apply(&mut self, mut loaded: Loaded) {
        loaded.inherit_tiers(&self.loaded);
        self.needs_prepare |= self.renderer.set_host(&loaded.as_ref().host);
        self.simulation.apply(&loaded);
        self.loaded = loaded;
    }

    fn apply_strictly(&mut self, loaded: Loaded) -> Result<(), Diagnostics> {
        self.apply(loaded.clone());
        loaded.strict().map(drop)
    }

    /// Loads a changed pack on this thread, and changes to it.
    ///
    /// # Errors
    /// The errors in the pack's effects. Each effect that has one keeps running as it last was, and
    /// the others change.
    pub fn reload(&mut self, pack: &Pack) -> Result<(), Diagnostics> {
        self.apply_strictly(self.loader().load(pack, self.tier()))
    }

    /// Changes to the pack's [nearest tier](Pack::nearest_tier) to `tier`, and frees what that tier
    /// does not need. Nothing is built if [every tier was loaded](Loader::load_every_tier), as by
    /// [`new`](Self::new).
    ///
    /// # Errors
    /// The errors in the pack's effects on that tier. The tier changes all the same.
    pub fn set_tier(&mut self, tier: impl Borrow<Tier>) -> Result<(), Diagnostics> {
        self.apply_strictly(self.loaded.on_tier(tier))
    }

    /// Changes to other formats or samples, building their pipelines on this thread. Every particle
    /// is kept.
    ///
    /// # Errors
    /// The errors in the pack's effects. The target changes all the same.
    pub fn set_target(&mut self, target: Target) -> Result<(), Diagnostics> {
        self.apply_strictly(
            self.loader().with_target(target).load_every_tier(self.pack(), self.tier()),
        )
    }

    /// The loader of the running pack, to load a changed pack on another thread.
    pub fn loader(&self) -> &Loader {
        self.loaded.loader()
    }

    /// Records the uploads and compute work that is due. Call it once a frame, before
    /// [`render`](Self::render).
    ///
    /// Submit encoders in the order in which they were prepared. If one is dropped instead, the next
    /// `prepare` records its work again.
    pub fn prepare(&mut self, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder) {
        self.needs_prepare = false;
        // Releasing the last frame first lets the simulation reuse its memory for this one.
        self.renderer.release_frame();
        self.renderer.prepare(self.simulation.frame(), queue, encoder);
        self.simulation.read_feedback();
    }

    /// Draws the prepared frame into a view, over what the view holds. Call it once for each view.
    ///
    /// # Errors
    /// [`Error::View`] if the view's textures do not match the [`Target`] or one another, or if a draw
    /// needs to read a depth texture that cannot be read.
    pub fn render(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
    ) -> Result<(), Error> {
        self.render_with_motion(queue, encoder, view, None)
    }

    /// As [`render`](Self::render), and also writes the motion vectors of the pixels that particles
    /// cover. The effects must have been loaded with [`Options::motion`].
    ///
    /// # Errors
    /// As `render`, and if the motion texture does not match the options or the view.
    pub fn render_with_motion<'a>(
        &mut self,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        motion: impl Into<Option<Motion<'a>>>,
    ) -> Result<(), Error> {
        if self.needs_prepare {
            self.prepare(queue, encoder);
        }
        self.renderer.render_with_motion(queue, encoder, view, motion)
    }

    /// The `light` draws of the prepared frame, strongest first.
    pub fn lights(&self) -> &[Light] {
        self.renderer.frame().map_or(&[], Frame::lights)
    }

    /// Opens an emitter of a running instance to the game's own shaders.
    ///
    /// Kernels can emit into the emitter if it has an `inlet`. What they emit before a
    /// [`prepare`](Self::prepare) is born in that frame's first step. Each `prepare` also copies out
    /// up to `max_read` of the emitter's slots, oldest first, for later shaders to read.
    ///
    /// # Errors
    /// [`Error::Name`] if the instance has finished or has no such emitter. [`Error::Limit`] if the
    /// emitter runs on the CPU, or `max_read` is more than the device can hold.
    pub fn link(&mut self, handle: Handle, emitter: &str, max_read: u32) -> Result<Link, Error> {
        self.renderer.link(self.simulation.link(handle, emitter, max_read)?)
    }

    /// The instances, memory and pipelines that are in use now.
    pub fn usage(&self) -> Usage {
        let (pipelines, pipelines_built) = self.loader().device().prune();
        let ((scratch_bytes, drawing_bytes), usage) =
            (self.renderer.bytes(), self.simulation.usage());
        let (simulation_bytes, culled) =
            (usage.simulation_bytes + scratch_bytes, self.renderer.culled());
        Usage { simulation_bytes, drawing_bytes, culled, pipelines, pipelines_built, ..usage }
    }
}

/// Defines methods that call those of the same name on a field. `Deref` would not do, since it
/// forbids a call such as `fx.stop(fx.ambient("rain")?)`.
macro_rules! forward {
    ($field:ident: $half:ident; $(
        $(#[$doc:meta])*
        fn $name:ident(&$($mutable:ident)? $(, $argument:ident: $type:ty)*) $(-> $result:ty)?;
    )*) => {
        impl Effects {$(
            $(#[$doc])*
            #[doc = concat!("\n\nSee [`", stringify!($half), "::", stringify!($name), "`].")]
            pub fn $name(&$($mutable)? self $(, $argument: $type)*) $(-> $result)? {
                self.$field.$name($($argument),*)
            }
        )*}
    };
}

forward! {
    simulation: Simulation;

    /// The pack that is running.
    fn pack(&) -> &Pack;
    /// The tier that is running.
    fn tier(&) -> &Tier;
    /// The name and parameters of each effect that has an emitter, in order of name.
    fn effects(&) -> impl Iterator<Item = (&str, &[Param])>;
    /// Lets `seconds` pass, or half a second if that is less.
    fn update(&mut, seconds: impl Into<f64>);
    /// Starts the effects that `pack.ron` lists for an event, or else the effect of that name.
    ///
    /// # Errors
    /// An unknown name, a value that cannot be used, or too many instances.
    fn trigger(&mut, event: &str, spawn: Spawn) -> Result<(), Error>;
    /// Starts an instance of an effect, and gives a handle to it.
    ///
    /// # Errors
    /// An unknown name, a value that cannot be used, or too many instances.
    fn spawn(&mut, effect: &str, spawn: Spawn) -> Result<Handle, Error>;
    /// The handle of one of the pack's ambient effects, if it has been started.
    fn ambient(&, effect: &str) -> Option<Handle>;
    /// Kills the instances that a spawn with this [key](Spawn::key) started, and frees the key.
    fn retract(&mut, key: u64);
    /// Whether an instance has ended, with all of its particles.
    fn is_finished(&, handle: Handle) -> bool;
    /// Sets where an instance is at the end of the next update. Particles are born along the way.
    ///
    /// # Errors
    /// A pose that is not finite, or whose rotation is zero.
    fn move_to(&mut, handle: Handle, pose: impl Into<Pose>) -> Result<(), Error>;
    /// Puts an instance somewhere at once. Nothing is born on the way, and its strips break.
    ///
    /// # Errors
    /// A pose that is not finite, or whose rotation is zero.
    fn teleport(&mut, handle: Handle, pose: impl Into<Pose>) -> Result<(), Error>;
    /// Sets a parameter of a running instance. The value is clamped to the parameter's range.
    ///
    /// # Errors
    /// An unknown parameter, or a value that is of another type or is not finite.
    fn set(&mut, handle: Handle, name: &str, value: impl Into<Value>) -> Result<(), Error>;
    /// Replaces the points of a `points(...)` parameter of a running instance.
    ///
    /// # Errors
    /// An unknown list, or too many points.
    fn set_points(&mut, handle: Handle, name: &str, points: &[Point]) -> Result<(), Error>;
    /// Ends an instance's births. The instance finishes when its last particle has died.
    fn stop(&mut, handle: Handle);
    /// Undoes a [`stop`](Self::stop), if the instance has not yet finished.
    fn resume(&mut, handle: Handle);
    /// Removes an instance and its particles at once.
    fn kill(&mut, handle: Handle);
    /// Kills every instance but those of the pack's ambient effects.
    fn clear(&mut);
    /// Goes back to the start, with a new `seed`, and with the ambient effects if `ambient`.
    fn restart(&mut, seed: u32, ambient: bool);
    /// Multiplies the rate at which one instance's time passes; 0 freezes the instance.
    fn set_speed(&mut, handle: Handle, speed: f64);
    /// Multiplies the rate at which time passes for a group's instances; 0 freezes them.
    fn set_group_speed(&mut, group: Group, speed: f64);
    /// Shows or hides an instance. A hidden instance is still simulated.
    fn set_visible(&mut, handle: Handle, visible: bool);
    /// Shows or hides one emitter in all instances of an effect.
    fn set_shown(&mut, effect: &str, emitter: &str, shown: bool);
    /// Adds `offset` to every instance and particle, for when the game moves its world's origin.
    ///
    /// # Errors
    /// An offset that is not finite.
    fn shift_origin(&mut, offset: DVec3) -> Result<(), Error>;
    /// Takes the signals that particles have sent, oldest first.
    fn signals(&mut) -> impl Iterator<Item = Signal>;
    /// An error for each emitter that failed on this device and is switched off.
    fn faults(&) -> impl Iterator<Item = &Diagnostic>;
    /// Asks for a report of the live particles, which [`report`](Self::report) gives without a stall.
    fn request_report(&mut, detail: Detail);
    /// Takes the report that was asked for, if it is ready.
    fn report(&mut) -> Option<Report>;
    /// Whether a report has been started, and not yet taken.
    fn is_reporting(&) -> bool;
}

forward! {
    renderer: Renderer;

    /// Draws the prepared frame inside a pass of the host's, leaving out the draws that need a pass
    /// of their own.
    fn render_in(&mut, queue: &wgpu::Queue, pass: &mut wgpu::RenderPass, camera: Camera, size: [u32; 2], lighting: &Lighting);
    /// Gives the bind group that [`HostLighting`](crate::HostLighting) reads.
    fn set_host_lighting(&mut, group: wgpu::BindGroup);
    /// Makes every draw count the pixels that it shades, in place of colouring them.
    fn set_overdraw(&mut, counted: bool);
}
