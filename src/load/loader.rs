//! Compiling a pack and building its pipelines, on any thread.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError, Weak,
        atomic::{AtomicU64, AtomicUsize, Ordering},
    },
};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Loaded;
use crate::{
    CompiledPack, Diagnostic, Diagnostics, Options, Pack, Target, Tier,
    compile::{Request, compile},
    compiled::{CompiledEffect, DeviceObjects, Host, fault},
    diagnostic::DiagnosticCode,
    ir::{Demand, Effect},
    render::{DeviceContext, EffectPipelines},
};

/// Compiles packs and builds their pipelines, for one device and target. Clones share what has been
/// built, and can be sent to other threads.
///
/// Loading a pack again costs only what has changed, and an edit to a number builds no shader.
#[derive(Clone)]
pub struct Loader(Arc<Shared>);

struct Shared {
    options: Options,
    host: Arc<Host>,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    /// The effects that are in use, by the names of the effect and the tier.
    compiled: FxHashMap<(String, String), Weak<CompiledEffect>>,
    /// For each effect, the last pack in which it compiled, and whether it had emitters there.
    last_good: FxHashMap<String, (Pack, bool)>,
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader").field("options", &self.0.options).finish_non_exhaustive()
    }
}

impl Loader {
    /// A loader for a device and a target. Without a device, every emitter runs on the CPU. Without a
    /// target, nothing is drawn.
    pub fn new(device: Option<&wgpu::Device>, target: Option<Target>, options: Options) -> Self {
        // Devices of two wgpu instances may compare as equal, so each new loader counts as another.
        static NEXT_DEVICE_ID: AtomicU64 = AtomicU64::new(0);
        let device_id = NEXT_DEVICE_ID.fetch_add(1, Ordering::Relaxed);
        Self::on_device(&DeviceContext::new(device), device_id, target, options)
    }

    /// A loader for another target on the same device. Every particle is kept when a running pack
    /// [changes](crate::Effects::apply) to what the new loader has loaded.
    pub fn with_target(&self, target: Target) -> Self {
        let Shared { options, host, .. } = &*self.0;
        let loader = Self::on_device(self.device(), host.device_id, Some(target), options.clone());
        loader.cache().last_good.clone_from(&self.cache().last_good);
        loader
    }

    fn on_device(
        device: &DeviceContext,
        device_id: u64,
        target: Option<Target>,
        options: Options,
    ) -> Self {
        let device =
            target.map_or_else(|| device.clone(), |target| device.with_target(target, &options));
        let host = Arc::new(Host {
            seed: options.seed,
            starts_ambient: options.ambient,
            lifts_burst_cap: options.backend.is_some(),
            vector_bits: options.vector_bits,
            memory_limit: options.memory_limit,
            device_id,
            compute: device.compute_limits(),
            max_feed_words: device.max_feed_words(),
            has_motion_vectors: options.motion.is_some() && device.max_feed_words().is_some(),
            device: DeviceObjects::new(device),
        });
        Self(Arc::new(Shared { options, host, cache: Mutex::default() }))
    }

    pub(crate) fn device(&self) -> &DeviceContext {
        self.0.host.device.get()
    }

    fn cache(&self) -> MutexGuard<'_, Cache> {
        self.0.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Compiles every effect for the pack's [nearest tier](Pack::nearest_tier) to `tier`, and builds
    /// their pipelines, in parallel. Errors are kept in the result.
    pub fn load(&self, pack: &Pack, tier: &Tier) -> Loaded {
        self.load_with_progress(pack, tier, |_, _| {})
    }

    /// As [`load`](Self::load). `progress` is called with the number of effects that are done, and
    /// the number of all.
    pub fn load_with_progress(
        &self,
        pack: &Pack,
        tier: &Tier,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Loaded {
        let tier = pack.nearest_tier(tier);
        let done = AtomicUsize::new(0);
        let results = pack.effects().par_iter().map(|(name, _)| {
            let result = self.load_effect(pack, name, tier);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, pack.effects().len());
            result
        });
        let (effects, errors): (Vec<_>, Vec<_>) = results.unzip();
        let mut cache = self.cache();
        cache.compiled.retain(|_, effect| effect.strong_count() > 0);
        cache.last_good.retain(|name, _| pack.effects().contains_key(name));
        self.device().prune();
        let compiled = CompiledPack {
            pack: pack.clone(),
            tier: tier.clone(),
            effects: effects.into_iter().flatten().collect(),
            host: self.0.host.clone(),
        };
        Loaded {
            loader: self.clone(),
            compiled,
            errors: Diagnostics::merged(errors),
            every_tier: Arc::default(),
        }
    }

    /// As [`load`](Self::load), and loads the pack's other tiers too, so that
    /// [`Effects::set_tier`](crate::Effects::set_tier) has nothing to build.
    pub fn load_every_tier(&self, pack: &Pack, tier: &Tier) -> Loaded {
        self.load_tiers(pack, tier, || {})
    }

    /// Calls `count` for each effect on each tier.
    pub(super) fn load_tiers(&self, pack: &Pack, tier: &Tier, count: impl Fn() + Sync) -> Loaded {
        // Tiers that are alike share most pipelines, so side by side they would wait for each other.
        let alike = pack.tiers().par_chunk_by(|a, b| a.compute == b.compute);
        let load = |tier| self.load_with_progress(pack, tier, |_, _| count());
        let every_tier: Arc<[_]> = alike.flat_map_iter(|tiers| tiers.iter().map(load)).collect();
        Loaded { every_tier: every_tier.clone(), ..every_tier[0].clone() }.on_tier(tier)
    }

    /// What the device lacks, if it cannot run kernels. Every emitter then runs on the CPU, whatever
    /// the tier.
    pub fn lack(&self) -> Option<&'static str> {
        self.device().missing_capability()
    }

    /// The WGSL of every pipeline that is in use, to give to other compilers.
    pub fn shaders(&self) -> BTreeSet<String> {
        self.device().shaders()
    }

    /// Loads one effect. If it has errors, this gives them with its last good version, if any.
    pub(super) fn load_effect(
        &self,
        pack: &Pack,
        name: &str,
        tier: &Tier,
    ) -> (Option<Arc<CompiledEffect>>, Diagnostics) {
        let Shared { options, host, .. } = &*self.0;
        let request = Request {
            tier,
            tiers: pack.tiers(),
            step: pack.step(),
            no_compute: self.lack(),
            forced: options.backend,
            rewrites: options.rewrites,
            motion: host.has_motion_vectors,
        };
        let last_good = self.cache().last_good.get(name).cloned();
        let had_emitters = last_good.as_ref().is_some_and(|(_, had_emitters)| *had_emitters);
        let errors = match self.compile(pack, name, request) {
            // A file that is being written often looks like this.
            Ok(effect) if effect.ir.declared == 0 && had_emitters => {
                let file =
                    pack.source(&pack.effects()[name]).map_or_else(|_| name.into(), |it| it.name);
                let error = Diagnostic::in_file(&file, "the effect has no emitter");
                error.hint("add one, such as `emitter sparks { burst = 10 }`").into()
            }
            Ok(effect) => {
                let mut cache = self.cache();
                cache.last_good.insert(name.into(), (pack.clone(), effect.ir.declared > 0));
                cache.compiled.insert((name.into(), tier.name.clone()), Arc::downgrade(&effect));
                return (Some(effect), Diagnostics::default());
            }
            Err(errors) => errors,
        };
        let fallback = last_good.and_then(|(good, _)| {
            let old_tiers =
                Request { tier: good.nearest_tier(tier), tiers: good.tiers(), ..request };
            self.compile(&good, name, request)
                .or_else(|_| self.compile(&good, name, old_tiers))
                .ok()
        });
        (fallback, errors)
    }

    /// Compiles an effect and builds its pipelines, unless an equal one is in use.
    fn compile(
        &self,
        pack: &Pack,
        name: &str,
        request: Request,
    ) -> Result<Arc<CompiledEffect>, Diagnostics> {
        let (path, options) = (&pack.effects()[name], &self.0.options);
        let key = (name.into(), request.tier.name.clone());
        let known = self.cache().compiled.get(&key).and_then(Weak::upgrade);
        if let Some(known) = known
            && (&known.tier, known.dt, &known.ir.path) == (request.tier, request.step, path)
            && request.tiers.iter().map(|tier| &tier.name).eq(&known.tier_names)
            && known.ir.inputs.are_unchanged_in(pack)
        {
            return Ok(known);
        }
        let mut ir = compile(pack, path, request)?;
        self.device().adapt(&mut ir);
        check_memory(&ir, request.step, options.memory_limit)?;
        let pipelines = EffectPipelines::new(self.device(), options, name, &ir);
        let faults = pipelines.failures().zip(&ir.emitters);
        let faults = faults.map(|(cause, emitter)| Some(fault(emitter, cause?))).collect();
        let tier = (request.tier, request.tiers, request.step);
        Ok(Arc::new(CompiledEffect::new(name, ir, tier, faults, DeviceObjects::new(pipelines))))
    }
}

/// Checks that one instance with no parameter set fits in `limit` bytes.
fn check_memory(effect: &Effect, step: f64, limit: u64) -> Result<(), Diagnostics> {
    let capacities = Demand::capacities(&effect.demands_at_rest(), step);
    let needs = effect.emitters.iter().zip(&capacities);
    let needs = needs.map(|(emitter, &slots)| (emitter, slots as u64 * emitter.particle_bytes()));
    let total: u64 = needs.clone().map(|(_, bytes)| bytes).sum();
    let Some((largest, bytes)) = needs.max_by_key(|&(_, bytes)| bytes) else { return Ok(()) };
    if total <= limit {
        return Ok(());
    }
    let [bytes, total, limit] =
        [bytes, total, limit].map(|bytes| bytes as f64 / f64::from(1 << 20));
    let message = format!(
        "`{}` needs {bytes:.1} MiB of the effect's {total:.1}, over the memory limit of {limit:.1} MiB",
        largest.name
    );
    let error = Diagnostic { message, code: DiagnosticCode::Limit, ..largest.location.clone() };
    Err(error.hint("lower its amount or life, or set a `capacity`").into())
}
