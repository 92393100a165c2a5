//! How emitters feed one another: their order, their groups, and which of them this tier has.

use std::collections::BTreeSet;

use super::{Code, error, refuse_if_any};
use crate::{
    Diagnostics,
    compile::lowered::{AGE, AMOUNTS, Action, ActionKind, BlockResult, Emit, Emitter, LIFE},
    ir::{Graph, Grid, Input, InstanceInput, Value},
};

/// The most ways in which one step's births can be passed down to an emitter.
const MAX_PATHS: usize = 1024;

/// Drops the emitters that cannot make a particle on this tier, and puts parents before their
/// children.
pub fn link(graph: &mut Graph, mut emitters: Vec<Emitter>) -> Result<Vec<Emitter>, Diagnostics> {
    let order = parents_first(&emitters)?;
    check_families(&emitters)?;
    let mut fed = vec![false; emitters.len()];
    let mut new_indices = vec![None; emitters.len()];
    let mut linked = Vec::new();
    for index in order {
        let emitter = &mut emitters[index];
        simplify(graph, emitter);
        let has_amount = emitter.has_amount();
        let capacity = emitter.settings.get("capacity").and_then(|&it| graph.known(it));
        if !has_amount && !fed[index] || capacity.is_some_and(|slots| slots < 0.5) {
            continue;
        }
        for emit in emitter.emits() {
            fed[emit.child] = true;
        }
        // An emitter that reads `parent` needs one even on a tier where no `emit` reaches it.
        if has_amount && (fed[index] || !emitter.parent_reads.is_empty()) {
            linked.push(relay(graph, emitter));
        }
        new_indices[index] = Some(linked.len());
        linked.push(emitter.clone());
    }
    let mut paths = vec![1; linked.len()];
    for (index, emitter) in linked.iter_mut().enumerate() {
        for block in [&mut emitter.born, &mut emitter.update, &mut emitter.died] {
            block.actions.retain_mut(|action| match &mut action.kind {
                ActionKind::Emit(emit) => {
                    let Some(child) = new_indices[emit.child] else { return false };
                    emit.child = child;
                    true
                }
                _ => true,
            });
        }
        if paths[index] > MAX_PATHS {
            let message = format!("more than {MAX_PATHS} chains of `emit` lead to this emitter");
            return Err(error(
                Code::Limit,
                &emitter.location,
                message,
                "start several at once: `emit(other, n)`",
            )
            .into());
        }
        for emit in emitter.emits() {
            paths[emit.child] += paths[index];
        }
    }
    Ok(linked)
}

/// Removes `Bind` and `Position` nodes, amounts of zero, and actions that never happen.
fn simplify(graph: &mut Graph, emitter: &mut Emitter) {
    let Emitter { settings, born, update, died, draws, .. } = emitter;
    let blocks = [&mut *born, update, died].into_iter().flat_map(BlockResult::values_mut);
    let draws = draws.iter_mut().flat_map(|draw| draw.values_mut());
    graph.substitute(blocks.chain(draws).chain(settings.values_mut()), |_, _| None);
    settings.retain(|&name, &mut amount| match (name, graph.known(amount)) {
        ("burst" | "count", Some(known)) => known >= 0.5,
        ("rate" | "per_meter" | "every" | "delay" | "prewarm", Some(known)) => known > 0.0,
        _ => true,
    });
    for block in [born, update, died] {
        block.actions.retain(|action| {
            let none = matches!(action.kind, ActionKind::Emit(_))
                && graph.known(action.arguments::<2>()[0]).is_some_and(|children| children <= 0.0);
            !none && graph.known(action.condition) != Some(0.0)
        });
    }
}

fn parents_first(emitters: &[Emitter]) -> Result<Vec<usize>, Diagnostics> {
    let mut waiting = vec![0; emitters.len()];
    for emit in emitters.iter().flat_map(Emitter::emits) {
        waiting[emit.child] += 1;
    }
    let mut ready: BTreeSet<_> = (0..emitters.len()).filter(|&i| waiting[i] == 0).collect();
    let mut order = Vec::new();
    while let Some(index) = ready.pop_first() {
        order.push(index);
        for emit in emitters[index].emits() {
            waiting[emit.child] -= 1;
            if waiting[emit.child] == 0 {
                ready.insert(emit.child);
            }
        }
    }
    // Each emitter that is left has a parent that is left, so going up must end in a cycle.
    let left = || emitters.iter().filter(|emitter| waiting[emitter.declared] > 0);
    let parent = |child: &Emitter| {
        left().find_map(|it| Some((it, it.emits().find(|emit| emit.child == child.declared)?)))
    };
    let upwards = std::iter::successors(left().next().and_then(parent), |(it, _)| parent(it));
    match upwards.take(emitters.len()).last() {
        None => Ok(order),
        Some((emitter, emit)) => {
            let message =
                format!("this `emit` makes a cycle: `{}` ends up emitting itself", emitter.name);
            Err(error(
                Code::Cycle,
                &emit.location,
                message,
                "give each generation an emitter of its own",
            )
            .into())
        }
    }
}

fn check_families(emitters: &[Emitter]) -> Result<(), Diagnostics> {
    let mut errors = Vec::new();
    for child in emitters {
        let feeds = |parent: &&Emitter| parent.emits().any(|emit| emit.child == child.declared);
        let parents: Vec<_> = emitters.iter().filter(feeds).collect();
        if child.settings.contains_key("count") {
            let emits = parents.iter().flat_map(|parent| parent.emits());
            errors.extend(emits.filter(|emit| emit.child == child.declared).map(|emit| {
                let message = format!(
                    "`{}` is a standing population, which `emit` cannot add to",
                    child.name
                );
                error(Code::Births, &emit.location, message, "remove its `count`")
            }));
        }
        let has_amount = child.has_amount();
        for read in child.parent_reads.iter().filter(|read| read.component == 0) {
            let built_in = crate::compile::check::is_attribute(&read.name);
            let lacks = |parent: &&&Emitter| {
                parent.attribute(&read.name).is_none_or(|found| found.slots.len() != read.width)
            };
            let (message, hint) = match parents.iter().find(lacks) {
                _ if parents.is_empty() => (
                    format!("`{}` has no parent", child.name),
                    format!("call `emit({})` in another emitter", child.name),
                ),
                Some(parent) if !built_in => (
                    format!("the parent `{}` has no `{}` of this type", parent.name, read.name),
                    "declare the same `attr` in every emitter that emits this one".into(),
                ),
                None if has_amount && !built_in => (
                    format!("this emitter's own births have no parent with a `{}`", read.name),
                    "remove its amount, or read only built-in attributes".into(),
                ),
                _ => continue,
            };
            errors.push(error(Code::Births, &read.location, message, hint));
        }
    }
    refuse_if_any(errors)
}

/// Makes a relay for an emitter that has both amounts and parents. The amounts move to the relay,
/// whose particles each emit one child, so that all of the child's births come from `emit`.
fn relay(graph: &mut Graph, child: &mut Emitter) -> Emitter {
    let timing = ["every", "delay", "duration", "prewarm"];
    let moved = AMOUNTS.iter().chain(&timing).filter_map(|name| child.settings.remove_entry(name));
    let settings = moved.collect();
    let mut relay = Emitter { settings, ..hidden_parent(graph, child) };
    let defaults = relay.attributes.iter().flat_map(|attribute| {
        let default = crate::compile::Builtin::find(&attribute.name).and_then(|word| word.default);
        attribute.slots.clone().map(move |_| default.unwrap_or_default())
    });
    let mut slots: Vec<Value> = defaults.map(|default| graph.number(default)).collect();
    let (zero, one) = (graph.number(0.0), graph.number(1.0));
    let [index, nth, key] = [Input::BirthNumber, Input::Nth, Input::Key].map(|it| graph.input(it));
    relay.born.actions.push(emit_to(
        graph,
        child,
        [&slots[..], &[zero, index, nth, one, key]].concat(),
    ));
    slots[LIFE] = zero;
    relay.born.slots = slots;
    relay
}

/// A hidden parent for `child`, which does nothing yet.
pub fn hidden_parent(graph: &mut Graph, child: &Emitter) -> Emitter {
    let stored = (0..=AGE).map(|slot| graph.input(Input::Attribute(slot as u16))).collect();
    let no = graph.bool(false);
    let idle = BlockResult { slots: stored, dies: no, cuts: no, actions: Vec::new() };
    Emitter {
        relay: true,
        attributes: child.attributes.iter().filter(|it| it.slots.end <= AGE + 1).cloned().collect(),
        parent_reads: Vec::new(),
        born: idle.clone(),
        update: idle.clone(),
        died: idle,
        draws: Vec::new(),
        ..child.clone()
    }
}

/// The `emit` with which a hidden parent passes `values` to its child.
pub fn emit_to(graph: &mut Graph, child: &Emitter, values: Vec<Value>) -> Action {
    let kind = ActionKind::Emit(Emit { child: child.declared, location: child.location.clone() });
    Action { condition: graph.bool(true), values, kind }
}

/// Numbers the sets of emitters that `emit` or a grid joins, from 0.
pub fn groups(graph: &Graph, emitters: &[Emitter], grids: &mut [Grid]) -> Vec<usize> {
    let mut labels: Vec<_> = (0..emitters.len() + grids.len()).collect();
    for (index, emitter) in emitters.iter().enumerate() {
        let mut joined: Vec<_> = emitter.emits().map(|emit| emit.child).collect();
        if !grids.is_empty() {
            let Emitter { mut born, mut update, mut died, mut draws, .. } = emitter.clone();
            let blocks =
                [&mut born, &mut update, &mut died].into_iter().flat_map(BlockResult::values_mut);
            let values = blocks.chain(draws.iter_mut().flat_map(|draw| draw.values_mut()));
            let values: Vec<_> = values.map(|value| *value).collect();
            joined.extend(graph.reads(&values).filter_map(|input| match input {
                Input::Now(InstanceInput::GridAddress(grid)) => {
                    Some(emitters.len() + usize::from(grid))
                }
                _ => None,
            }));
        }
        for other in joined {
            let (kept, lost) = (labels[index].min(labels[other]), labels[index].max(labels[other]));
            for label in labels.iter_mut().filter(|label| **label == lost) {
                *label = kept;
            }
        }
    }
    let used: BTreeSet<_> = labels[..emitters.len()].iter().collect();
    let number = |label| used.iter().position(|&it| it == label);
    for (grid, label) in grids.iter_mut().zip(&labels[emitters.len()..]) {
        grid.group = number(label);
    }
    labels[..emitters.len()].iter().filter_map(number).collect()
}
