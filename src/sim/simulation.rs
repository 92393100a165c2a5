//! A running pack, and the passing of its time.

use std::{
    fmt,
    sync::atomic::{AtomicU32, Ordering},
};

use rustc_hash::FxHashMap;
use slotmap::{DefaultKey, SlotMap};

use super::{
    Handle, Signal, Usage, cap, column::Row, context::StepContext, effect::EffectState,
    frames::Frames, link::LinkState, readback::Reporting, schedule::finite_non_negative,
    schedule::min, start::KeyedSpawn, step::WARM_UP,
};
use crate::{CompiledPack, Diagnostic, Pack, Param, Tier, ir::Backend};

/// The most seconds that one update simulates. A longer stall is not made up for.
const MAX_CATCH_UP: f64 = 0.5;
/// Emitters on the GPU pause once this much of their work is waiting at the start of an update, as
/// when the window is minimised. The next frame catches them up.
const PAUSE_BYTES: usize = 4 << 20;
const PAUSE_THREADS: u64 = 1 << 28;
/// The most bytes of commands that may wait at all. A longer catch-up goes on in the next frame.
const MAX_BACKLOG_BYTES: usize = 256 << 20;

/// Where an instance is stored.
#[derive(Clone, Copy)]
pub(super) struct Location {
    /// Its effect's position in [`Simulation::effects`].
    pub effect: usize,
    pub row: Row,
}

/// The instances of a pack's effects, with their clocks and their particles on the CPU.
///
/// A simulation never touches the graphics device. Each [`frame`](Self::frame) is a value that a
/// [`Renderer`](crate::Renderer) runs and draws, on this thread or another.
/// [`Effects`](crate::Effects) is the two together, for a game with one thread.
///
/// ```no_run
/// # fn game(loaded: mizzle::Loaded, device: mizzle::wgpu::Device, queue: mizzle::wgpu::Queue) {
/// use mizzle::{Renderer, Simulation};
///
/// let (mut simulation, mut renderer) = (Simulation::new(&loaded), Renderer::new(&loaded));
/// let (frames, received) = std::sync::mpsc::sync_channel(1);
/// std::thread::spawn(move || {
///     for frame in received {
///         let mut encoder = device.create_command_encoder(&Default::default());
///         renderer.prepare(frame, &queue, &mut encoder);
///         // Draw the scene here, then call `renderer.render` for each view.
///         queue.submit([encoder.finish()]);
///     }
/// });
/// while frames.send(simulation.frame()).is_ok() {
///     simulation.update(1.0 / 60.0);
/// }
/// # }
/// ```
pub struct Simulation {
    /// The number that tells this simulation's handles from others'.
    pub(super) id: u32,
    pub(super) compiled: CompiledPack,
    /// In order of name.
    pub(super) effects: Vec<EffectState>,
    pub(super) handles: SlotMap<DefaultKey, Location>,
    pub(super) context: StepContext,
    /// Whether an instance may be behind its clock.
    pub(super) is_behind: bool,
    pub(super) seed: u32,
    pub(super) spawns: u64,
    pub(super) refused: u64,
    /// The seconds of all updates.
    pub(super) clock: f64,
    /// The seconds that frames are shown ahead of the clock, while a scene is between two steps.
    pub(crate) display_offset: f64,
    /// By [`Group`](crate::Group).
    pub(super) speeds: [f64; 256],
    pub(super) keys: FxHashMap<u64, KeyedSpawn>,
    /// The ambient effects that are running, or `None` if they are switched off.
    pub(super) ambient: Option<Vec<(String, Handle)>>,
    pub(super) reporting: Reporting,
    pub(super) links: Vec<LinkState>,
    pub(super) frames: Frames,
    pub(super) cap_candidates: Vec<cap::Candidate>,
}

impl fmt::Debug for Simulation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Simulation").field("pack", &self.compiled))
            .field("instances", &self.handles.len())
            .finish_non_exhaustive()
    }
}

impl Simulation {
    /// Starts a [`Loaded`](crate::Loaded) pack, with its ambient effects. Effects that have errors
    /// are left out.
    pub fn new(loaded: impl AsRef<CompiledPack>) -> Self {
        static NEXT_ID: AtomicU32 = AtomicU32::new(1);
        let compiled = loaded.as_ref();
        let mut simulation = Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            compiled: compiled.clone(),
            effects: Vec::new(),
            handles: SlotMap::default(),
            context: StepContext::default(),
            is_behind: false,
            seed: compiled.host.seed,
            spawns: 0,
            refused: 0,
            clock: 0.0,
            display_offset: 0.0,
            speeds: [1.0; 256],
            keys: FxHashMap::default(),
            ambient: compiled.host.starts_ambient.then(Vec::new),
            reporting: Reporting::default(),
            links: Vec::new(),
            frames: Frames::default(),
            cap_candidates: Vec::new(),
        };
        simulation.switch_to(compiled.clone(), false);
        simulation
    }

    /// The pack that is running.
    pub fn pack(&self) -> &Pack {
        &self.compiled.pack
    }

    /// The tier that is running.
    pub fn tier(&self) -> &Tier {
        &self.compiled.tier
    }

    /// The name and parameters of each effect that has an emitter on some tier, in order of name.
    pub fn effects(&self) -> impl Iterator<Item = (&str, &[Param])> {
        let effects = self.compiled.effects.iter().filter(|effect| effect.ir.declared > 0);
        effects.map(|effect| (&*effect.name, &*effect.ir.params))
    }

    /// Lets `seconds` pass, or half a second if that is less. A negative or non-finite time counts
    /// as none.
    pub fn update(&mut self, seconds: impl Into<f64>) {
        self.pause_gpu_if_unattended();
        self.advance(seconds.into());
    }

    /// Whether more GPU work is waiting than it is worth running step by step.
    pub(super) fn is_backlog_long(&self) -> bool {
        let backlog = self.context.recorder.backlog();
        backlog.bytes > PAUSE_BYTES || backlog.threads > PAUSE_THREADS
    }

    /// Pauses the emitters on the GPU if nothing is running their work.
    pub(crate) fn pause_gpu_if_unattended(&mut self) {
        self.context.is_gpu_paused = self.context.is_gpu_paused || self.is_backlog_long();
    }

    /// As [`update`](Self::update), but it never starts a pause, so many calls in a row are exact.
    pub(crate) fn advance(&mut self, seconds: f64) {
        let seconds = finite_non_negative(seconds);
        let max = MAX_CATCH_UP.max(self.compiled.pack.step());
        // An instance that has just been spawned takes its first step before it moves.
        if self.is_behind {
            self.catch_up();
        }
        self.clock += seconds.min(max);
        self.display_offset = 0.0;
        for effect in &mut self.effects {
            effect.instances.advance(self.context.is_gpu_paused, |clock| {
                min(seconds * clock.speed * self.speeds[usize::from(clock.group.0)], max)
            });
        }
        self.catch_up();
        self.forget_old_keys();
    }

    /// Steps every instance up to its clock, and removes those that have finished.
    pub(super) fn catch_up(&mut self) {
        self.is_behind = false;
        self.reset_full_records();
        if self.context.is_gpu_paused {
            self.skip_stale_gpu_steps();
        } else {
            self.drain_link_queues();
        }
        let Self { effects, context, handles, cap_candidates, .. } = self;
        let used = effects.iter().filter(|it| it.is_running()).map(EffectState::bytes).sum();
        context.free_bytes = self.compiled.host.memory_limit.saturating_sub(used);
        loop {
            let mut is_behind = false;
            for effect in effects.iter_mut().filter(|effect| effect.is_running()) {
                is_behind |= effect.with(context).step_once();
            }
            if context.capped_births > 0 {
                cap::enforce(effects, context, cap_candidates);
            }
            if !is_behind {
                break;
            }
            context.is_gpu_paused |= context.recorder.backlog().bytes > MAX_BACKLOG_BYTES;
        }
        for effect in effects.iter_mut().filter(|effect| effect.is_running()) {
            effect.remove_where(EffectState::is_finished, |handle| _ = handles.remove(handle.key));
        }
    }

    /// Keeps each paused group within a particle's life of its clock. That bounds the work of
    /// catching up, and lets instances finish in the meantime.
    fn skip_stale_gpu_steps(&mut self) {
        for effect in &mut self.effects {
            let mut effect = effect.with(&mut self.context);
            for (group, members) in effect.effect.groups.iter().enumerate() {
                if members.backend == Backend::Gpu {
                    for nth in 0..effect.instances.running.len() {
                        effect.skip_ahead(group, effect.instances.running[nth], WARM_UP, true);
                    }
                }
            }
        }
    }

    /// Empties and resizes each back end's cache of uniforms if it has run out of space.
    pub(super) fn reset_full_records(&mut self) {
        let live_words = |backend| self.effects.iter().map(|it| it.steady_words(backend)).sum();
        if self.context.cpu_records.is_full() {
            self.context.cpu_records.reset(live_words(Backend::Cpu), u32::MAX as usize);
        }
        if self.context.recorder.are_records_full() {
            self.context.recorder.reset_records(live_words(Backend::Gpu));
        }
    }

    /// Takes the signals that particles have sent, oldest first. At most 65,536 wait to be taken.
    pub fn signals(&mut self) -> impl Iterator<Item = Signal> {
        self.context.signals.drain(..)
    }

    /// An error for each emitter that failed on this device and is switched off. Other emitters
    /// carry on.
    pub fn faults(&self) -> impl Iterator<Item = &Diagnostic> {
        self.effects.iter().flat_map(|effect| &effect.pools).filter_map(|pool| pool.fault.as_ref())
    }

    /// Shows or hides one emitter in all instances of an effect. A hidden emitter is still simulated.
    pub fn set_shown(&mut self, effect: &str, emitter: &str, shown: bool) {
        let Some(effect) = self.effect_named(effect).map(|it| &mut self.effects[it]) else {
            return;
        };
        for (pool, planned) in effect.pools.iter_mut().zip(&effect.compiled.ir.emitters) {
            if planned.name == emitter {
                pool.is_hidden = !shown;
            }
        }
    }

    /// The running instances and their memory. The figures for drawing and pipelines are 0.
    pub fn usage(&self) -> Usage {
        Usage {
            instances: self.handles.len(),
            refused: self.refused,
            simulation_bytes: self.effects.iter().map(EffectState::bytes).sum(),
            waiting_bytes: self.context.recorder.backlog().bytes as u64,
            ..Usage::default()
        }
    }
}
