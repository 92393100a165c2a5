//! One effect, compiled for a tier and equipped to run.

use std::sync::Arc;

use crate::{
    Diagnostic, Diagnostics, Pack, Tier,
    compile::Request,
    cpu::Recipes,
    gpu::Kernels,
    ir::{Demand, Effect, Emitter},
    render::Material,
};

pub enum Engine {
    Cpu(Box<Recipes>),
    Gpu(Box<Kernels>),
}

pub struct Equipment {
    pub engine: Engine,
    /// For each draw that has a pipeline.
    pub materials: Vec<Option<Arc<Material>>>,
    /// The same for counting overdraw, once that has been asked for.
    pub counters: std::sync::OnceLock<Vec<Option<Arc<Material>>>>,
}

/// One effect on one tier.
pub struct Built {
    pub name: String,
    pub ir: Effect,
    pub tier: Tier,
    pub dt: f64,
    /// For each emitter, or why it is switched off.
    pub equipment: Vec<Result<Equipment, Diagnostic>>,
    /// The emitters of each group.
    pub groups: Vec<Vec<usize>>,
    /// Whether only a parameter can change each emitter's amounts.
    pub steady: Vec<bool>,
    pub tier_names: Vec<String>,
}

pub fn fault(emitter: &Emitter, cause: &str) -> Diagnostic {
    Diagnostic {
        message: format!("`{}` is switched off: {cause}", emitter.name),
        code: crate::DiagnosticCode::SwitchedOff,
        ..emitter.location.clone()
    }
}

impl Built {
    pub fn engine(&self, index: usize) -> Option<&Engine> {
        self.equipment[index].as_ref().ok().map(|equipment| &equipment.engine)
    }

    /// The scratch words for each lane, if all of a group's dispatches were under way at once.
    pub fn scratch_words(&self, group: usize) -> usize {
        self.groups[group]
            .iter()
            .filter_map(|&index| self.on_gpu(index))
            .map(|(_, kernels)| kernels.scratch_words())
            .sum()
    }

    pub fn is_current(&self, pack: &Pack, path: &str, request: Request) -> bool {
        (&self.tier, self.dt) == (request.tier, request.step)
            && request.tiers.iter().map(|tier| &tier.name).eq(&self.tier_names)
            && self.ir.path == path
            && self.ir.inputs.are_unchanged_in(pack)
    }
}

pub fn check_memory(effect: &Effect, step: f64, limit: u64) -> Result<(), Diagnostics> {
    let rooms = Demand::capacities(&effect.demands_at_rest(), step);
    let needs = effect
        .emitters
        .iter()
        .zip(rooms)
        .map(|(emitter, room)| (emitter, room as u64 * emitter.particle_bytes()));
    let total: u64 = needs.clone().map(|(_, bytes)| bytes).sum();
    let Some((emitter, bytes)) = needs.max_by_key(|&(_, bytes)| bytes).filter(|_| total > limit)
    else {
        return Ok(());
    };
    let [bytes, total, limit] =
        [bytes, total, limit].map(|bytes| bytes as f64 / f64::from(1 << 20));
    let message = format!(
        "`{}` needs {bytes:.1} MiB of the effect's {total:.1}, over the memory limit of {limit:.1} MiB",
        emitter.name
    );
    Err(Diagnostic { message, code: crate::DiagnosticCode::Limit, ..emitter.location.clone() }
        .hint("lower its amount or life, or set a `capacity`")
        .into())
}
