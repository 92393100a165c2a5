//! Where each group of emitters runs, and why.

use super::amounts::AmountPlan;
use crate::{
    compile::{
        Request,
        bounds::greatest,
        lowered::{ActionKind, Emitter},
    },
    ir::{Backend, Demand, DrawKind, Graph},
};

pub fn choose(
    graph: &mut Graph,
    emitters: &[Emitter],
    groups: &[usize],
    needs: &[AmountPlan],
    request: Request,
) -> Vec<(Backend, String)> {
    let most: Vec<_> = needs.iter().map(|need| most_demanding(graph, need)).collect();
    let capacities = Demand::capacities(&most, request.step);
    let Request { tier, .. } = request;
    let for_group = |group| {
        let members = || (0..emitters.len()).filter(|&index| groups[index] == group);
        let alone = members().count() == 1;
        // A sentence about the first member of the group for which `test` gives a predicate.
        let find = |test: &dyn Fn(usize) -> Option<String>| {
            members().find_map(|index| {
                let subject =
                    if alone { "it".into() } else { format!("`{}`", emitters[index].name) };
                test(index).map(|found| format!("{subject} {found}"))
            })
        };
        let says = |wanted, word: &str| {
            find(&|i| (emitters[i].run == Some(wanted)).then(|| format!("says `run = {word}`")))
        };
        let continuous = |i: usize| {
            let amount =
                ["count", "rate"].into_iter().find(|it| emitters[i].settings.contains_key(it));
            amount.map(|amount| format!("is continuous (`{amount}`)"))
        };
        let large = |i: usize| {
            let cap = tier.burst_cap;
            (capacities[i] > cap.into()).then(|| format!("could exceed the burst cap of {cap}"))
        };
        let cpu = |reason| (Backend::Cpu, reason);
        let gpu = |reason| (Backend::Gpu, reason);
        (!tier.compute)
            .then(|| cpu(format!("the tier `{}` has no compute", tier.name)))
            .or(request.no_compute.map(|reason| cpu(reason.into())))
            .or_else(|| find(&|i| needs_host(&emitters[i]).map(Into::into)).map(cpu))
            .or(request.forced.map(|backend| (backend, "the back end is forced".into())))
            .or_else(|| says(Backend::Cpu, "cpu").map(cpu))
            .or_else(|| {
                says(Backend::Gpu, "gpu")
                    .or_else(|| find(&continuous))
                    .or_else(|| find(&large))
                    .map(gpu)
            })
            .unwrap_or_else(|| cpu(format!("it is within the burst cap of {}", tier.burst_cap)))
    };
    (0..groups.iter().max().map_or(0, |last| last + 1)).map(for_group).collect()
}

/// Why the emitter must run on the CPU, where the game can read its results at once.
fn needs_host(emitter: &Emitter) -> Option<&'static str> {
    if emitter.draws.iter().any(|draw| draw.key.kind == DrawKind::Light) {
        return Some("hands the game a light");
    }
    let signals = emitter.actions().any(|action| matches!(action.kind, ActionKind::Signal(_)));
    signals.then_some("sends the game a signal")
}

/// The demand with its bursts as large as the game can make them.
fn most_demanding(graph: &mut Graph, need: &AmountPlan) -> Demand {
    let highest = need.values.iter().map(|&value| greatest(graph, value));
    let highest = Demand::read(need.at_rest.births, &need.sites, highest);
    let mut demand = Demand { sites: highest.sites, ..need.at_rest.clone() };
    demand.amounts.burst = highest.amounts.burst;
    demand.amounts.capacity = highest.amounts.capacity;
    demand
}
