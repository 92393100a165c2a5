//! What the compiler makes of a pack, without a device.

use crate::{
    Backend, Diagnostics, Pack, Tier,
    compile::{Request, compile},
    cpu::Recipes,
    gpu::Sources,
    ir::{Demand, Draw, DrawKind, Effect, Emitter, Phase},
    render::{Capabilities, Shader},
};

/// A piece of generated code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listing {
    /// What it is for, such as `update` or `draw 1`.
    pub name: String,
    /// The code.
    pub text: String,
}

/// How one emitter runs on one tier, with no parameter set.
#[derive(Clone, Debug, PartialEq)]
pub struct EmitterPlan {
    /// Its name.
    pub name: String,
    /// The line that it is declared on, from 1.
    pub line: usize,
    /// Where it runs, on a device that has compute shaders.
    pub backend: Backend,
    /// Why there.
    pub reason: String,
    /// Each shortcut that was taken, or what prevented it.
    pub rewrites: Vec<String>,
    /// Its slots in one instance.
    pub capacity: u64,
    /// What is stored for each particle, four bytes each. The rest is worked out when needed.
    pub columns: Vec<String>,
    /// The bytes of those.
    pub bytes_per_particle: u64,
    /// When it can first give birth, in seconds from the instance's start.
    pub start: f64,
    /// When it can last give birth; infinite if it goes on until it is stopped.
    pub last_birth: f64,
    /// When its last particle is gone; infinite likewise.
    pub end: f64,
    /// Its kernels if it runs on the GPU, and its draws' shaders.
    pub wgsl: Vec<Listing>,
    /// Its recipes, if it runs on the CPU.
    pub recipes: Vec<Listing>,
    /// The programs that both back ends are made from, in the compiler's intermediate form.
    pub ir: Vec<Listing>,
}

pub(super) fn compile_for(
    pack: &Pack,
    path: &str,
    tier: &Tier,
    forced: Option<Backend>,
) -> Result<Effect, Diagnostics> {
    compile(
        pack,
        path,
        Request {
            rewrites: true,
            tier,
            tiers: pack.tiers(),
            step: pack.step(),
            no_compute: None,
            forced,
            motion: false,
        },
    )
}

fn listings(named: Vec<(String, String)>) -> Vec<Listing> {
    named.into_iter().map(|(name, text)| Listing { name, text }).collect()
}

fn rewrites(emitter: &Emitter, room: f64) -> Vec<String> {
    let motion = match emitter.stepped_because {
        Some(cause) if emitter.update.is_some() => Some(format!("it is stepped: {cause}")),
        Some(_) => None,
        None => Some("its motion has a closed form, which takes no steps".into()),
    };
    let is_crowd = room >= Draw::MIN_SPLATTED.into();
    let draws =
        emitter.draws.iter().zip(1..).filter(|(draw, _)| is_crowd && draw.key.kind.can_splat());
    let draws = draws.map(|(draw, nth)| match draw.hardware_because(emitter.backend, room) {
        Some(cause) => format!("draw {nth} uses hardware quads alone: {cause}"),
        None => format!("the small quads of draw {nth} go through the compute rasterizer"),
    });
    let replay = emitter.replay.map(|replay| match replay {
        Ok(()) => "its births are worked out again for each draw, and not stored".into(),
        Err(cause) => format!("its births are stored: {cause}"),
    });
    motion.into_iter().chain(replay).chain(draws).collect()
}

pub(super) fn wgsl(emitter: &Emitter) -> Result<Vec<(String, String)>, String> {
    let mut all = if emitter.backend == Backend::Gpu {
        Sources::new(emitter)?.listings()
    } else {
        Vec::new()
    };
    for (draw, nth) in
        emitter.draws.iter().zip(1..).filter(|(draw, _)| draw.key.kind != DrawKind::Light)
    {
        let Shader { render, keys, points, .. } = Shader::new(emitter, draw, None)?;
        all.push((format!("draw {nth}"), render));
        all.extend(keys.map(|keys| (format!("sort keys {nth}"), keys)));
        let kernels = points.map(|code| Capabilities::default().kernels(draw.key, &code));
        all.extend(kernels.map(|kernels| (format!("rasterizer {nth}"), kernels)));
    }
    Ok(all)
}

/// The emitters that an effect has on a tier, as declared. `forced` is as
/// [`Options::backend`](crate::Options::backend).
pub fn explain(
    pack: &Pack,
    effect: &str,
    tier: &Tier,
    forced: Option<Backend>,
) -> Result<Vec<EmitterPlan>, Diagnostics> {
    let unknown = || {
        let error =
            super::Error::unknown("effect", effect, pack.effects().keys().map(String::as_str));
        crate::Diagnostic::in_file(pack.name(), error.to_string())
    };
    let effect = compile_for(pack, pack.effects().get(effect).ok_or_else(unknown)?, tier, forced)?;
    let demands = effect.demands_at_rest();
    let rooms = Demand::capacities(&demands, pack.step());
    let capped = effect.emitters.iter().zip(&rooms).filter(|(emitter, _)| emitter.is_capped());
    let capped: f64 = capped.map(|(_, room)| room).sum();
    let crowding = (capped > tier.burst_cap.into()).then(|| {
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
                + crowding.as_deref().filter(|_| emitter.is_capped()).unwrap_or_default(),
            rewrites: rewrites(emitter, rooms[index]),
            capacity: rooms[index] as u64,
            columns: emitter.columns.iter().map(|column| column.name.clone()).collect(),
            bytes_per_particle: emitter.particle_bytes(),
            start,
            last_birth,
            end,
            wgsl: listings(wgsl(emitter).map_err(|cause| super::built::fault(emitter, &cause))?),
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
