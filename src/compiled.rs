//! Effects as the loader leaves them. Both the simulation and the renderer read these, so nothing
//! here knows wgpu: the device's objects ride along in [`DeviceObjects`].

use std::{any::Any, fmt, sync::Arc};

use smallvec::{SmallVec, smallvec};

use crate::{
    Diagnostic, Pack, Tier,
    cpu::Recipes,
    diagnostic::DiagnosticCode,
    ir::{Backend, Code, Demand, Effect, Emitter, Event, Kernel},
};

/// Pipelines or other objects of the graphics device. Only the renderer knows their type.
///
/// A frame carries them from the simulation to the renderer, so the two can never disagree about
/// which version of an effect is running.
#[derive(Clone)]
pub(crate) struct DeviceObjects(Arc<dyn Any + Send + Sync>);

impl DeviceObjects {
    pub fn new(objects: impl Any + Send + Sync) -> Self {
        Self(Arc::new(objects))
    }

    pub fn get<T: Any>(&self) -> &T {
        self.0.downcast_ref().expect("the loader stores the type that the renderer reads")
    }
}

/// A pack's effects, compiled for one tier: the part of a [`Loaded`](crate::Loaded) that a
/// [`Simulation`](crate::Simulation) and a [`Renderer`](crate::Renderer) run. Cloning is cheap.
#[derive(Clone)]
pub struct CompiledPack {
    pub(crate) pack: Pack,
    pub(crate) tier: Tier,
    /// In order of name.
    pub(crate) effects: Arc<[Arc<CompiledEffect>]>,
    pub(crate) host: Arc<Host>,
}

impl fmt::Debug for CompiledPack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("CompiledPack").field("pack", &self.pack))
            .field("tier", &self.tier.name)
            .finish_non_exhaustive()
    }
}

/// A loader's options and device, as plain numbers.
pub(crate) struct Host {
    pub seed: u32,
    pub starts_ambient: bool,
    pub lifts_burst_cap: bool,
    pub vector_bits: u32,
    pub memory_limit: u64,
    /// Equal for loaders that share a device, and so can share particles on the GPU.
    pub device_id: u64,
    /// `None` if there is no device, or it cannot run kernels.
    pub compute: Option<ComputeLimits>,
    /// The most words that the CPU can feed to draws in a frame. `None` if nothing is drawn.
    pub max_feed_words: Option<usize>,
    pub has_motion_vectors: bool,
    pub device: DeviceObjects,
}

#[derive(Clone, Copy)]
pub(crate) struct ComputeLimits {
    /// The most bytes of one buffer binding.
    pub binding_bytes: u64,
    /// The alignment of a uniform buffer's dynamic offset, in bytes.
    pub uniform_alignment: u32,
}

/// One effect on one tier.
pub(crate) struct CompiledEffect {
    pub name: String,
    pub ir: Effect,
    pub tier: Tier,
    /// The names of all the pack's tiers, which `tier(...)` was resolved against.
    pub tier_names: Vec<String>,
    /// The seconds of a step.
    pub dt: f64,
    /// In the order of `ir.emitters`, as is every list of emitters.
    pub emitters: Vec<CompiledEmitter>,
    pub groups: Vec<EmitterGroup>,
    /// The emitters that the file declares, in its order. Relays are left out.
    pub declared: Vec<usize>,
    pub pipelines: DeviceObjects,
}

/// Emitters that `emit` or a grid joins. They share a back end, and step together.
pub(crate) struct EmitterGroup {
    pub backend: Backend,
    /// Parents come before their children.
    pub members: Vec<usize>,
    /// The members that have amounts of their own, and no parent.
    pub roots: Vec<usize>,
}

pub(crate) struct CompiledEmitter {
    /// `effect/emitter`, for graphics debuggers.
    pub label: String,
    /// Why the emitter is switched off on this device, if it is.
    pub fault: Option<Diagnostic>,
    /// `None` on the GPU.
    pub recipes: Option<Recipes>,
    /// Whether only a parameter can change its amounts.
    pub has_fixed_amounts: bool,
    /// Its amounts with no parameter set.
    pub default_demand: Arc<Demand>,
    pub born_planes: Planes,
    pub update_planes: Planes,
    /// For each draw, the largest coordinate of its model's vertices.
    pub model_extents: Vec<f64>,
}

impl CompiledEffect {
    /// `faults` has an entry for each emitter.
    pub fn new(
        name: &str,
        ir: Effect,
        (tier, tiers, dt): (&Tier, &[Tier], f64),
        faults: Vec<Option<Diagnostic>>,
        pipelines: DeviceObjects,
    ) -> Self {
        let group_count = ir.emitters.iter().map(|emitter| emitter.group + 1).max().unwrap_or(0);
        let group = |group| {
            let members = (0..ir.emitters.len()).filter(|&it| ir.emitters[it].group == group);
            let members = Vec::from_iter(members);
            let roots = members.iter().copied().filter(|&it| ir.emitters[it].payload().is_none());
            let backend = ir.emitters[members[0]].backend;
            EmitterGroup { backend, roots: roots.collect(), members }
        };
        let mut declared = Vec::from_iter((0..faults.len()).filter(|&it| !ir.emitters[it].relay));
        declared.sort_unstable_by_key(|&index| ir.emitters[index].declared);
        let emitters = ir.emitters.iter().zip(faults);
        Self {
            name: name.into(),
            tier: tier.clone(),
            tier_names: tiers.iter().map(|tier| tier.name.clone()).collect(),
            dt,
            emitters: emitters.map(|(it, fault)| CompiledEmitter::new(name, it, fault)).collect(),
            groups: (0..group_count).map(group).collect(),
            declared,
            pipelines,
            ir,
        }
    }

    /// The scratch words for each lane, if all of a group's dispatches were under way at once.
    pub fn scratch_words(&self, group: usize) -> usize {
        let group = &self.groups[group];
        let words = |&index: &usize| {
            let emitter = &self.emitters[index];
            emitter.born_planes.count.max(emitter.update_planes.count) as usize
        };
        if group.backend == Backend::Gpu { group.members.iter().map(words).sum() } else { 0 }
    }
}

impl CompiledEmitter {
    fn new(effect: &str, emitter: &Emitter, fault: Option<Diagnostic>) -> Self {
        let model_extent = |draw: &crate::ir::Draw| {
            let vertices = draw.model.iter().flat_map(|model| &model.vertices);
            vertices.map(|vertex| vertex.position.abs().max_element()).fold(0.0, f32::max).into()
        };
        Self {
            label: format!("{effect}/{}", emitter.name),
            fault,
            recipes: (emitter.backend == Backend::Cpu).then(|| Recipes::new(emitter)),
            has_fixed_amounts: emitter.amounts.reads_only_params(),
            default_demand: Demand::at_rest(emitter.births, &emitter.sites, &emitter.amounts)
                .into(),
            born_planes: Planes::of(&[&emitter.born]),
            update_planes: Planes::of(&update_kernels(emitter)),
            model_extents: emitter.draws.iter().map(model_extent).collect(),
        }
    }
}

/// One emitter of a compiled effect.
#[derive(Clone)]
pub(crate) struct EmitterRef {
    pub effect: Arc<CompiledEffect>,
    pub index: usize,
}

impl EmitterRef {
    pub fn label(&self) -> &str {
        &self.effect.emitters[self.index].label
    }
}

/// The error that says why an emitter is switched off.
pub(crate) fn fault(emitter: &Emitter, cause: impl fmt::Display) -> Diagnostic {
    Diagnostic {
        message: format!("`{}` is switched off: {cause}", emitter.name),
        code: DiagnosticCode::SwitchedOff,
        ..emitter.location.clone()
    }
}

/// A piece of an emitter's code that is run by itself, with one record of uniforms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryPoint {
    Born,
    Update,
    IsAlive,
    Inspect,
    Draw(usize),
}

impl EntryPoint {
    pub fn all(emitter: &Emitter) -> impl Iterator<Item = Self> + use<> {
        let draws = (0..emitter.draws.len()).map(Self::Draw);
        [Self::Born, Self::Update, Self::IsAlive, Self::Inspect].into_iter().chain(draws)
    }

    /// The position in [`all`](Self::all).
    pub fn index(self) -> usize {
        match self {
            Self::Born => 0,
            Self::Update => 1,
            Self::IsAlive => 2,
            Self::Inspect => 3,
            Self::Draw(draw) => 4 + draw,
        }
    }

    /// The programs whose uniforms and tunables it reads, in order. A GPU kernel may hold two.
    pub fn codes(self, emitter: &Emitter) -> SmallVec<[&Code; 2]> {
        match (self, emitter.backend) {
            (Self::Born, _) => smallvec![&emitter.born.code],
            (Self::Update, Backend::Cpu) => emitter.update.iter().map(|it| &it.code).collect(),
            (Self::Update, Backend::Gpu) => {
                update_kernels(emitter).iter().map(|it| &it.code).collect()
            }
            (Self::IsAlive, _) => smallvec![&emitter.is_alive],
            (Self::Inspect, Backend::Cpu) => smallvec![&emitter.inspect],
            (Self::Inspect, Backend::Gpu) => smallvec![&emitter.is_alive, &emitter.inspect],
            (Self::Draw(draw), _) => smallvec![emitter.draws[draw].first_stage()],
        }
    }
}

/// What the GPU's update kernel is made of: `update`, then `born` if a slot can be born again.
pub(crate) fn update_kernels(emitter: &Emitter) -> SmallVec<[&Kernel; 2]> {
    match &emitter.update {
        Some(update) if update.reborn.is_some() => smallvec![update, &emitter.born],
        update => update.iter().collect(),
    }
}

/// Where a GPU kernel's `emit`s keep their data in the scratch buffer. A plane has one word for
/// each lane of the dispatch.
#[derive(Clone, Default)]
pub(crate) struct Planes {
    /// Each `emit`, with its first plane.
    pub sites: Vec<(usize, u32)>,
    pub count: u32,
}

impl Planes {
    pub fn of(kernels: &[&Kernel]) -> Self {
        let mut planes = Self::default();
        // `born` comes first, so that its `emit`s have the same planes in both kernels.
        for event in kernels.iter().rev().flat_map(|kernel| &kernel.events) {
            if let Event::Emit { site, outputs } = event {
                planes.sites.push((*site, planes.count));
                planes.count += outputs.len() as u32 + 1;
            }
        }
        planes
    }
}
