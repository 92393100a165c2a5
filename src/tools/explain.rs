//! What the compiler makes of a pack, without a device.

use crate::{
    Backend, Diagnostics, Pack, Tier,
    compiled::fault,
    cpu::Recipes,
    error::{NameError, NameKind},
    ir::{Demand, Draw, Emitter, Phase},
    load::compile_without_device,
    render::shader_listings,
};

/// A piece of generated code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// What the code is for, such as `update` or `draw 1`.
    pub name: String,
    /// The code.
    pub text: String,
}

/// How one emitter runs on one tier, with no parameter set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EmitterPlan {
    /// The emitter's name.
    pub name: String,
    /// The line that the emitter is declared on, from 1.
    pub line: usize,
    /// The back end that the emitter runs on, given a device that has compute shaders.
    pub backend: Backend,
    /// Why the emitter runs on this back end.
    pub reason: String,
    /// A sentence for each optimisation that applies, or for what prevents it.
    pub rewrites: Vec<String>,
    /// The most particles that one instance holds.
    pub capacity: u64,
    /// The names of the four-byte values stored for each particle. Others are computed when needed.
    pub columns: Vec<String>,
    /// The bytes that are stored for each particle.
    pub bytes_per_particle: u64,
    /// The earliest birth, in seconds from the instance's start.
    pub start: f64,
    /// The time of the latest birth; infinite if births go on until the instance is stopped.
    pub last_birth: f64,
    /// The time by which the last particle has died; infinite if there is no such time.
    pub end: f64,
    /// The emitter's kernels, if it runs on the GPU, and its draws' shaders.
    pub wgsl: Vec<Listing>,
    /// The emitter's recipes, if it runs on the CPU.
    pub recipes: Vec<Listing>,
    /// The programs that both back ends are made from, in the compiler's intermediate form.
    pub ir: Vec<Listing>,
}

fn listings(named: Vec<(String, String)>) -> Vec<Listing> {
    named.into_iter().map(|(name, text)| Listing { name, text }).collect()
}

fn rewrites(emitter: &Emitter, capacity: f64) -> Vec<String> {
    let motion = match emitter.stepped_because {
        Some(cause) if emitter.update.is_some() => Some(format!("it is stepped: {cause}")),
        Some(_) => None,
        None => Some("its motion has a closed form, which takes no steps".into()),
    };
    let is_large = capacity >= Draw::MIN_SPLATTED.into();
    let draws =
        emitter.draws.iter().zip(1..).filter(|(draw, _)| is_large && draw.key.kind.can_splat());
    let draws = draws.map(|(draw, nth)| match draw.hardware_because(emitter.backend, capacity) {
        Some(cause) => format!("draw {nth} uses hardware quads alone: {cause}"),
        None => format!("the small quads of draw {nth} go through the compute rasterizer"),
    });
    let replay = emitter.replay.map(|replay| match replay {
        Ok(()) => "its births are worked out again for each draw, and not stored".into(),
        Err(cause) => format!("its births are stored: {cause}"),
    });
    motion.into_iter().chain(replay).chain(draws).collect()
}

/// Compiles an effect for a tier, and describes each emitter in the order of the file. `forced` is as
/// [`Options::backend`](crate::Options::backend).
///
/// # Errors
/// The effect's errors, or that the pack has no effect of this name.
pub fn explain(
    pack: &Pack,
    effect: &str,
    tier: &Tier,
    forced: Option<Backend>,
) -> Result<Vec<EmitterPlan>, Diagnostics> {
    let unknown = || {
        let error =
            NameError::unknown(NameKind::Effect, effect, pack.effects().keys().map(String::as_str));
        crate::Diagnostic::in_file(pack.name(), error.to_string())
    };
    let effect = compile_without_device(
        pack,
        pack.effects().get(effect).ok_or_else(unknown)?,
        tier,
        forced,
    )?;
    let demands = effect.demands_at_rest();
    let capacities = Demand::capacities(&demands, pack.step());
    let capped = effect.emitters.iter().zip(&capacities).filter(|(emitter, _)| emitter.is_capped());
    let capped: f64 = capped.map(|(_, capacity)| capacity).sum();
    let over_cap = (capped > tier.burst_cap.into()).then(|| {
        format!(
            "; the effect may need {capped} particles there, and the tier's `burst_cap` keeps {}",
            tier.burst_cap
        )
    });
    let mut births = vec![[f64::INFINITY, 0.0]; demands.len()];
    let mut plans = Vec::new();
    for (index, (emitter, Demand { amounts, .. })) in
        effect.emitters.iter().zip(&demands).enumerate()
    {
        if emitter.payload().is_none() {
            let lasts =
                if emitter.single_birth && !emitter.is_standing() { 0.0 } else { amounts.duration };
            births[index] = [amounts.delay, (amounts.start() + lasts).max(amounts.delay)];
        }
        let [start, last_birth] = births[index];
        let end = last_birth + amounts.longest_life;
        for site in &emitter.sites {
            let [first, last] = match site.phase {
                Phase::Born => [start, last_birth],
                Phase::Update => [start, end],
                Phase::Died => [start + amounts.shortest_life, end],
            };
            births[site.child] =
                [births[site.child][0].min(first), births[site.child][1].max(last)];
        }
        let plan = EmitterPlan {
            name: emitter.name.clone(),
            line: emitter.location.line,
            backend: emitter.backend,
            reason: emitter.reason.clone()
                + over_cap.as_deref().filter(|_| emitter.is_capped()).unwrap_or_default(),
            rewrites: rewrites(emitter, capacities[index]),
            capacity: capacities[index] as u64,
            columns: emitter.columns.iter().map(|column| column.name.clone()).collect(),
            bytes_per_particle: emitter.particle_bytes(),
            start,
            last_birth,
            end,
            wgsl: listings(shader_listings(emitter).map_err(|cause| fault(emitter, cause))?),
            ir: listings(emitter.listings()),
            recipes: listings(if emitter.backend == Backend::Cpu {
                Recipes::new(emitter).listings()
            } else {
                Vec::new()
            }),
        };
        plans.extend((!emitter.relay).then_some((emitter.declared, plan)));
    }
    plans.sort_by_key(|(declared, _)| *declared);
    Ok(plans.into_iter().map(|(_, plan)| plan).collect())
}
