//! Checks a planned effect before any back end sees it.
//!
//! After [`Effect::validate`], a back end may index without checking, and may treat an input or an
//! operation that [`rules`] does not allow it as unreachable.

mod outputs;
mod program;
mod rules;

use self::rules::Rules;
use super::{Backend, Births, DrawKind, Effect, Emitter, Input, Node, Type};
use crate::diagnostic::{Diagnostic, DiagnosticCode};

/// The error is a sentence about the program, for whoever debugs the compiler.
type Checked<T = ()> = Result<T, String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}
use ensure;

impl Effect {
    /// Checks every program's operands, types, inputs and outputs.
    ///
    /// # Errors
    ///
    /// The first broken rule, at the emitter that breaks it. This is always a bug in the compiler.
    pub fn validate(&self) -> Result<(), Diagnostic> {
        let payloads: Vec<_> = self.emitters.iter().map(payload_types).collect();
        for (index, emitter) in self.emitters.iter().enumerate() {
            check_emitter(self, index, &payloads).map_err(|cause| {
                let message =
                    format!("the compiler's plan for `{}` is invalid: {cause}", emitter.name);
                Diagnostic { message, ..emitter.location.clone() }
                    .code(DiagnosticCode::Internal)
                    .hint("this is a bug in Mizzle; please report it with this effect")
            })?;
        }
        Ok(())
    }
}

/// The type that `born` reads each word of the emitter's payload as, if it reads the word.
fn payload_types(emitter: &Emitter) -> Vec<Option<Type>> {
    let mut types = vec![None; emitter.payload().unwrap_or(0)];
    for node in &emitter.born.code.program.nodes {
        if let Node::Input(Input::Parent(word, ty)) = *node
            && let Some(slot) = types.get_mut(usize::from(word))
        {
            *slot = Some(ty);
        }
    }
    types
}

fn check_emitter(effect: &Effect, index: usize, payloads: &[Vec<Option<Type>>]) -> Checked {
    let emitter = &effect.emitters[index];
    check_structure(effect, index)?;
    let columns = column_types(emitter)?;
    let rules = Rules { effect, emitter, columns: &columns, payload: &payloads[index] };
    program::check(emitter.amounts.program(), |node| rules.in_uniforms(None, node))
        .and_then(|()| outputs::check_amounts(emitter))
        .map_err(|cause| format!("in amounts, {cause}"))?;
    // A program comes after the one whose outputs it carries, so those are already checked.
    for (kind, code) in emitter.programs() {
        program::check(code.uniforms.program(), |node| rules.in_uniforms(Some(kind), node))
            .map_err(|cause| format!("in the uniforms of {kind}, {cause}"))?;
        program::check(&code.program, |node| rules.in_code(kind, code, node))
            .and_then(|()| outputs::check(rules, payloads, kind, &code.program))
            .map_err(|cause| format!("in {kind}, {cause}"))?;
    }
    Ok(())
}

/// Checks what an emitter says about other emitters, its draws and its trail.
fn check_structure(effect: &Effect, index: usize) -> Checked {
    let emitter = &effect.emitters[index];
    for (site, child) in emitter.sites.iter().map(|site| site.child).enumerate() {
        let is_child = |it: &Emitter| {
            matches!(it.births, Births::Emitted { .. })
                && (it.group, it.backend) == (emitter.group, emitter.backend)
        };
        ensure!(
            child > index && effect.emitters.get(child).is_some_and(is_child),
            "emit {site} does not lead to a later, emitted emitter of the same group and back end"
        );
    }
    let on_cpu = emitter.backend == Backend::Cpu;
    for (draw, nth) in emitter.draws.iter().zip(1..) {
        let kind = draw.key.kind;
        ensure!(
            draw.feed.is_some() == on_cpu,
            "draw {nth} must have a feed on the CPU, and only there"
        );
        ensure!(on_cpu || kind != DrawKind::Light, "draw {nth} is a light on the GPU");
        ensure!(
            kind != DrawKind::Trail || emitter.trail.is_some(),
            "draw {nth} is a trail, and no positions are kept for it"
        );
        ensure!(
            draw.model.is_some() || kind != DrawKind::Mesh,
            "draw {nth} is a mesh without a model"
        );
    }
    if let Some(trail) = emitter.trail {
        let end = usize::from(trail.first_column) + 3 * usize::from(trail.rows);
        ensure!(
            trail.rows > 0 && end == emitter.columns.len(),
            "the trail is not in the last columns"
        );
    }
    Ok(())
}

/// The type of each column before the trail's, which is the type that `born` stores there.
fn column_types(emitter: &Emitter) -> Checked<Vec<Type>> {
    let count = emitter.trail.map_or(emitter.columns.len(), |trail| trail.first_column.into());
    let program = &emitter.born.code.program;
    let mut types = vec![None; count];
    for &(column, output) in &emitter.born.stores {
        let ty = program.outputs.get(output).and_then(|value| program.types.get(value.index()));
        let slot = types.get_mut(usize::from(column));
        *slot.ok_or_else(|| format!("born stores to column {column} of {count}"))? = ty.copied();
    }
    let typed = |(column, ty): (usize, Option<Type>)| {
        ty.ok_or_else(|| format!("born gives column {column} no value"))
    };
    let types: Vec<_> = types.into_iter().enumerate().map(typed).collect::<Checked<_>>()?;
    if let Some(column) = emitter.generation_column() {
        let is_whole = types.get(usize::from(column)) == Some(&Type::Whole);
        ensure!(is_whole, "the generation's column {column} does not hold a whole");
    }
    Ok(types)
}
