//! Compiling a pack and building its pipelines, on any thread.

use std::sync::{
    Arc, Mutex, PoisonError, Weak,
    atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    Options,
    built::{Built, Engine, Equipment, check_memory, fault},
};
use crate::{
    Diagnostic, Diagnostics, Pack, Target, Tier,
    compile::{Request, compile},
    cpu::Recipes,
    gpu::{ComputeContext, Kernels},
    ir::{Backend, DrawKind, Effect, Emitter},
    render::{Material, RenderResources},
};

/// Turns packs into what [`Effects`](crate::Effects) run. Clones share what has been built, and
/// can be sent to other threads.
///
/// Loading again costs only what changed, and an edit to a number builds no shader.
#[derive(Clone)]
pub struct Loader(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub options: Options,
    device: Arc<Option<wgpu::Device>>,
    pub compute: Result<Arc<ComputeContext>, &'static str>,
    pub kit: Option<Arc<RenderResources>>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    /// By effect and tier.
    built: FxHashMap<(String, String), Weak<Built>>,
    /// The last pack in which each effect compiled, and whether it had emitters there.
    good: FxHashMap<String, (Pack, bool)>,
}

/// A pack that is ready to run on one tier. Cloning is cheap.
#[derive(Clone)]
pub struct Loaded {
    pub(super) loader: Loader,
    pub(super) pack: Pack,
    pub(super) tier: Tier,
    /// In order of name.
    pub(super) effects: Arc<[Arc<Built>]>,
    errors: Diagnostics,
    /// The same pack on every tier, if those were loaded with it.
    pub(super) every_tier: Arc<[Loaded]>,
}

impl Loaded {
    /// What is wrong with the pack's effects. Each such effect is here as it last compiled in
    /// this loader, or else absent.
    pub fn errors(&self) -> &Diagnostics {
        &self.errors
    }

    /// The compiler's warnings about the effects that were loaded. A warning never fails a load.
    pub fn warnings(&self) -> Diagnostics {
        Diagnostics::merged(self.effects.iter().map(|effect| effect.ir.warnings.clone()))
    }

    /// Whether both hold the very same compiled effects, as after an edit that did not compile.
    pub fn has_effects_of(&self, other: &Self) -> bool {
        self.effects.iter().map(Arc::as_ptr).eq(other.effects.iter().map(Arc::as_ptr))
    }

    /// Itself, if it has no errors.
    pub fn strict(self) -> Result<Self, Diagnostics> {
        if self.errors.0.is_empty() { Ok(self) } else { Err(self.errors) }
    }
}

impl Loader {
    /// Without a device, every emitter runs on the CPU. Without a target, nothing is drawn.
    pub fn new(device: Option<&wgpu::Device>, target: Option<Target>, options: Options) -> Self {
        let compute =
            device.ok_or("there is no graphics device").and_then(ComputeContext::new).map(Arc::new);
        Self::on_bench(compute, device.cloned().into(), target, options)
    }

    /// A loader for another target on the same device. [`Effects::apply`](crate::Effects::apply)
    /// keeps every particle when it changes to that one's work.
    pub fn with_target(&self, target: Target) -> Self {
        let Shared { compute, device, options, .. } = &*self.0;
        let loader = Self::on_bench(compute.clone(), device.clone(), Some(target), options.clone());
        loader.memory().good.clone_from(&self.memory().good);
        loader
    }

    fn on_bench(
        compute: Result<Arc<ComputeContext>, &'static str>,
        device: Arc<Option<wgpu::Device>>,
        target: Option<Target>,
        options: Options,
    ) -> Self {
        let kit = |(device, target)| {
            Arc::new(RenderResources::new(device, target, &options, compute.clone().ok()))
        };
        Self(Arc::new(Shared {
            kit: (*device).as_ref().zip(target).map(kit),
            device,
            compute,
            options,
            memory: Mutex::default(),
        }))
    }

    /// Compiles every effect for the pack's [nearest tier](Pack::nearest_tier), and builds their
    /// pipelines, in parallel.
    pub fn load(&self, pack: &Pack, tier: &Tier) -> Loaded {
        self.load_with_progress(pack, tier, |_, _| {})
    }

    /// As [`load`](Self::load), telling `progress` how many effects are done, and of how many.
    pub fn load_with_progress(
        &self,
        pack: &Pack,
        tier: &Tier,
        progress: impl Fn(usize, usize) + Sync,
    ) -> Loaded {
        let tier = pack.nearest_tier(tier);
        let request = self.request(pack, tier);
        let done = AtomicUsize::new(0);
        let results = pack.effects().par_iter().map(|(name, _)| {
            let result = self.load_effect(pack, name, request);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, pack.effects().len());
            result
        });
        let (effects, errors): (Vec<_>, Vec<_>) = results.unzip();
        let mut memory = self.memory();
        memory.built.retain(|_, built| built.strong_count() > 0);
        memory.good.retain(|name, _| pack.effects().contains_key(name));
        self.pipelines();
        let (effects, errors) =
            (effects.into_iter().flatten().collect(), Diagnostics::merged(errors));
        let (loader, pack, tier) = (self.clone(), pack.clone(), tier.clone());
        Loaded { loader, pack, tier, effects, errors, every_tier: Arc::default() }
    }

    /// As [`load`](Self::load), and readies the other tiers too, so that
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
        let wanted = pack.nearest_tier(tier);
        let place = pack.tiers().iter().position(|tier| tier == wanted).unwrap_or(0);
        Loaded { every_tier: every_tier.clone(), ..every_tier[place].clone() }
    }

    pub(super) fn request<'a>(&self, pack: &'a Pack, tier: &'a Tier) -> Request<'a> {
        let Shared { options, compute, kit, .. } = &*self.0;
        Request {
            tier,
            tiers: pack.tiers(),
            step: pack.step(),
            no_compute: compute.as_ref().err().copied(),
            forced: options.backend,
            rewrites: options.rewrites,
            motion: kit.as_ref().is_some_and(|kit| kit.motion.is_some()),
        }
    }

    /// Whether one came from the other. Devices of two wgpu instances may compare as equal.
    pub(super) fn shares_device(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0.device, &other.0.device)
    }

    /// Why every emitter runs on the CPU whatever the tier, if the device cannot run kernels.
    pub fn lack(&self) -> Option<&'static str> {
        self.0.compute.as_ref().err().copied()
    }

    /// The WGSL that it has put together for the pipelines in use, to give to other compilers.
    pub fn shaders(&self) -> std::collections::BTreeSet<String> {
        self.pipelines();
        let kernels = self.0.compute.iter().flat_map(|it| it.pipelines.keys(|key| key.0.clone()));
        let draws = self.0.kit.iter().flat_map(|it| it.pipelines.keys(|key| key.0.clone()));
        kernels.chain(draws).collect()
    }

    /// How many pipelines are in use, and how many have ever been built.
    pub(super) fn pipelines(&self) -> (usize, usize) {
        let compute = self
            .0
            .compute
            .as_ref()
            .map_or((0, 0), |it| (it.pipelines.prune(), it.pipelines.builds()));
        let render = self.0.kit.as_ref().map_or((0, 0), |kit| {
            kit.images.prune();
            kit.meshes.prune();
            (kit.pipelines.prune(), kit.pipelines.builds())
        });
        (compute.0 + render.0, compute.1 + render.1)
    }

    fn memory(&self) -> std::sync::MutexGuard<'_, Memory> {
        self.0.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn load_effect(
        &self,
        pack: &Pack,
        name: &str,
        request: Request,
    ) -> (Option<Arc<Built>>, Diagnostics) {
        let good = self.memory().good.get(name).cloned();
        let built = self.build(pack, name, request).and_then(|built| {
            if built.ir.declared > 0
                || !good.as_ref().is_some_and(|(_, had_emitters)| *had_emitters)
            {
                return Ok(built);
            }
            // A file that is being written often looks like this.
            let file = pack
                .source(&pack.effects()[name])
                .map_or_else(|_| name.into(), |source| source.name);
            Err(Diagnostic::in_file(&file, "the effect has no emitter")
                .hint("add one, such as `emitter sparks { burst = 10 }`")
                .into())
        });
        match built {
            Ok(built) => {
                self.memory().good.insert(name.into(), (pack.clone(), built.ir.declared > 0));
                self.memory()
                    .built
                    .insert((name.into(), request.tier.name.clone()), Arc::downgrade(&built));
                (Some(built), Diagnostics::default())
            }
            Err(errors) => {
                let last_good = good.and_then(|(good, _)| {
                    let old = Request {
                        tier: good.nearest_tier(request.tier),
                        tiers: good.tiers(),
                        ..request
                    };
                    self.build(&good, name, request).or_else(|_| self.build(&good, name, old)).ok()
                });
                (last_good, errors)
            }
        }
    }

    fn build(&self, pack: &Pack, name: &str, request: Request) -> Result<Arc<Built>, Diagnostics> {
        let path = &pack.effects()[name];
        let known = self
            .memory()
            .built
            .get(&(name.into(), request.tier.name.clone()))
            .and_then(Weak::upgrade);
        if let Some(known) = known.filter(|known| known.is_current(pack, path, request)) {
            return Ok(known);
        }
        let mut ir = compile(pack, path, request)?;
        for draw in ir.emitters.iter_mut().flat_map(|emitter| &mut emitter.draws) {
            self.0.kit.iter().for_each(|kit| draw.key = kit.adapt(draw.key));
        }
        check_memory(&ir, request.step, self.0.options.memory_limit)?;
        let equip =
            |emitter| self.equip(name, &ir, emitter).map_err(|cause| fault(emitter, &cause));
        let mut groups =
            vec![Vec::new(); ir.emitters.iter().map(|it| it.group + 1).max().unwrap_or(0)];
        ir.emitters
            .iter()
            .enumerate()
            .for_each(|(index, emitter)| groups[emitter.group].push(index));

        Ok(Arc::new(Built {
            name: name.into(),
            tier: request.tier.clone(),
            dt: request.step,
            equipment: ir.emitters.par_iter().map(equip).collect(),
            groups,
            steady: ir.emitters.iter().map(|emitter| emitter.amounts.is_steady()).collect(),
            tier_names: request.tiers.iter().map(|tier| tier.name.clone()).collect(),

            ir,
        }))
    }

    fn equip(&self, name: &str, effect: &Effect, emitter: &Emitter) -> Result<Equipment, String> {
        let Shared { options, compute, kit, .. } = &*self.0;
        let label = format!("{name}/{}", emitter.name);
        let engine = || match compute.as_ref().ok().filter(|_| emitter.backend == Backend::Gpu) {
            Some(compute) => {
                let has_grids = effect.grids.iter().any(|grid| grid.group == Some(emitter.group));
                Kernels::new(compute, &label, emitter, has_grids)
                    .map(|kernels| Engine::Gpu(kernels.into()))
            }
            None => Ok(Engine::Cpu(Recipes::new(emitter).into())),
        };
        let blend = options
            .blends
            .iter()
            .find(|(whose, _)| whose.rsplit_once('.') == Some((name, &emitter.name)));
        let materials = emitter.draws.par_iter().enumerate().map(|(index, draw)| {
            let label = format!("{label} draw {}", index + 1);
            let kit = kit.as_ref().filter(|_| draw.key.kind != DrawKind::Light);
            kit.map(|kit| {
                Material::new(kit, label, emitter, draw, blend.map(|it| it.1)).map(Arc::new)
            })
            .transpose()
        });
        let (engine, materials): (_, Result<_, String>) =
            rayon::join(engine, || materials.collect());
        Ok(Equipment { engine: engine?, materials: materials?, counters: Default::default() })
    }
}
