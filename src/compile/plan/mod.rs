//! Decides, for one tier, where each emitter runs and what it stores, and cuts out its programs.

mod actions;
mod amounts;
mod backend;
mod birth;
mod closed_form;
mod draws;
mod history;
mod inlet;
mod kernels;
mod links;
mod replay;
mod step;
mod storage;

use self::{birth::PayloadWord, closed_form::ClosedForm, kernels::Planner};
use super::{MAX_OPERATIONS, Request, check::name_hash, lowered};
use crate::{
    Diagnostic, Diagnostics,
    diagnostic::DiagnosticCode as Code,
    ir::{Demand, Draw, ENDLESS, Effect, Emitter, UniformProgram},
};

fn error(
    code: Code,
    location: &Diagnostic,
    message: impl Into<String>,
    hint: impl Into<String>,
) -> Diagnostic {
    Diagnostic { message: message.into(), code, ..location.clone() }.hint(hint)
}

fn refuse_if_any(errors: Vec<Diagnostic>) -> Result<(), Diagnostics> {
    if errors.is_empty() { Ok(()) } else { Err(Diagnostics(errors)) }
}

pub fn plan(effect: lowered::Effect, request: Request) -> Result<Effect, Diagnostics> {
    let lowered::Effect {
        mut graph,
        params,
        lists,
        mut grids,
        mut emitters,
        path,
        inputs,
        warnings,
    } = effect;
    let (declared, endless) = (emitters.len(), emitters.iter().any(lowered::Emitter::is_endless));
    inlet::open(&mut graph, &mut emitters, &mut grids)?;
    let emitters = links::link(&mut graph, emitters)?;
    let groups = links::groups(&graph, &emitters, &mut grids);
    let needs = amounts::needs(&mut graph, &emitters, &groups, request.step)?;
    let backends = backend::choose(&mut graph, &emitters, &groups, &needs, request);

    let capacities = Demand::capacities(
        &needs.iter().map(|need| need.at_rest.clone()).collect::<Vec<_>>(),
        request.step,
    );

    // Children are planned first, because what a child reads decides what its parents pass on.
    let mut payloads: Vec<Vec<PayloadWord>> = vec![Vec::new(); emitters.len()];
    let (mut planned, mut errors) = (Vec::new(), Vec::new());
    for (index, source) in emitters.iter().enumerate().rev() {
        let (backend, reason) = backends[groups[index]].clone();
        let closed_forms = match request.rewrites {
            true => ClosedForm::of(
                &mut graph,
                source,
                needs[index].at_rest.amounts.longest_life,
                request.step,
            ),
            false => Err("rewrites are switched off"),
        };
        let is_large_stream =
            birth::has_stream(source) && capacities[index] >= Draw::MIN_SPLATTED.into();
        let life_steps = needs[index].at_rest.amounts.longest_life / request.step;
        let replay =
            (is_large_stream && closed_forms.is_ok() && !source.settings.contains_key("count"))
                .then(|| {
                    replay::stored_because(&graph, source, backend, life_steps, capacities[index])
                        .map_or(Ok(()), Err)
                });
        let replayed = replay == Some(Ok(()));
        let mut planner = Planner::new(
            &mut graph,
            &emitters,
            index,
            backend,
            request.step,
            closed_forms.ok(),
            replayed,
        );
        let mut draws = planner.draws(request.motion).unwrap_or_else(|error| {
            errors.push(error);
            Vec::new()
        });
        for draw in draws.iter_mut().filter(|draw| request.rewrites && draw.key.kind.can_splat()) {
            draw.key.splatted = draw.hardware_because(backend, capacities[index]).is_none();
        }
        let programs = planner.finish(&mut payloads);
        let emitter = Emitter {
            name: source.name.clone(),
            location: source.location.clone(),
            declared: source.declared,
            relay: source.relay,
            backend,
            reason,
            group: groups[index],
            births: programs.births,
            single_birth: programs.single_birth,
            stepped_because: closed_forms.err(),
            replay,
            immortal: graph
                .known(source.born.slots[lowered::LIFE])
                .is_some_and(|life| life >= ENDLESS),
            seed: name_hash(source.relay.into(), &source.name),
            local: source.local,
            amounts: UniformProgram::new(&graph, &needs[index].values),
            sites: needs[index].sites.clone(),
            columns: programs.columns,
            trail: programs.trail,
            born: programs.born,
            update: programs.update,
            is_alive: programs.is_alive,
            inspect: programs.inspect,
            attributes: programs.attributes,
            draws,
        };
        if operations(&emitter) > MAX_OPERATIONS {
            let message = "this emitter is over the limit of 65,536 operations, after inlining";
            errors.push(error(
                Code::Limit,
                &source.location,
                message,
                "use fewer loop turns or noise octaves",
            ));
        }
        planned.push(emitter);
    }
    errors.reverse();
    refuse_if_any(errors)?;
    planned.reverse();
    Ok(Effect {
        params,
        lists,
        grids,
        emitters: planned,
        declared,
        endless,
        path,
        inputs,
        warnings: Diagnostics(warnings),
    })
}

fn operations(emitter: &Emitter) -> usize {
    let kernels = emitter.update.iter().chain([&emitter.born]).map(|kernel| &kernel.code);
    let draws = emitter.draws.iter().flat_map(|it| it.feed.iter().chain([&it.vertex, &it.pixel]));
    kernels.chain(draws).map(|code| code.operations()).sum()
}
