//! Whether a program's outputs are what their consumers take them for.

use std::{iter::repeat_n, ops::Range};

use super::{Checked, ensure, rules::Rules};
use crate::ir::{
    Backend, DrawKind, Emitter, Event, Field, Kernel, Program, ProgramKind,
    Type::{self, Bool, Number, Whole},
};

/// The fields of `Amounts`.
const AMOUNT_FIELDS: usize = 13;
/// Colour, alpha and glow.
const PIXEL_OUTPUTS: usize = 7;
/// The centre, whether the particle is shown, and its strand.
const FEED_START: [Type; 5] = [Number, Number, Number, Number, Whole];
/// A light's size and colour.
const LIGHT: [Type; 4] = [Number; 4];

/// Checks that `outputs` exist and have the `wanted` types.
fn expect(
    program: &Program,
    what: &str,
    outputs: Range<usize>,
    wanted: impl IntoIterator<Item = Type, IntoIter: Clone>,
) -> Checked {
    let wanted = wanted.into_iter();
    let Some(values) = program.outputs.get(outputs.clone()) else {
        return Err(format!("{what} is at outputs {outputs:?} of {}", program.outputs.len()));
    };
    let found = values.iter().map(|value| program.types[value.index()]);
    ensure!(
        found.clone().eq(wanted.clone()),
        "{what} has the types {:?}, not {:?}",
        found.collect::<Vec<_>>(),
        wanted.collect::<Vec<_>>()
    );
    Ok(())
}

fn expect_all(
    program: &Program,
    wanted: impl IntoIterator<Item = Type, IntoIter: Clone>,
) -> Checked {
    expect(program, "the result", 0..program.outputs.len(), wanted)
}

pub fn check_amounts(emitter: &Emitter) -> Checked {
    expect_all(emitter.amounts.program(), repeat_n(Number, AMOUNT_FIELDS + emitter.sites.len()))
}

/// `payloads` holds, for each emitter, the types that it reads its payload as.
pub fn check(
    rules: Rules,
    payloads: &[Vec<Option<Type>>],
    kind: ProgramKind,
    program: &Program,
) -> Checked {
    let emitter = rules.emitter;
    match kind {
        ProgramKind::Born => check_kernel(rules, payloads, &emitter.born, &[Number; 3]),
        ProgramKind::Update => match &emitter.update {
            Some(update) => check_kernel(rules, payloads, update, &[Number, Number, Number, Whole]),
            None => Ok(()),
        },
        ProgramKind::IsAlive => expect_all(program, [Bool]),
        ProgramKind::Inspect => {
            let numbers = emitter.attributes.iter().map(|(_, it)| it.components().len()).sum();
            expect_all(program, [Bool, Whole].into_iter().chain(repeat_n(Number, numbers)))
        }
        ProgramKind::Feed(draw) if emitter.draws[draw].key.kind == DrawKind::Light => {
            expect_all(program, FEED_START.into_iter().chain(LIGHT))
        }
        ProgramKind::Feed(_) => {
            expect(program, "the feed's start", 0..FEED_START.len(), FEED_START)
        }
        ProgramKind::Vertex(draw) => {
            let draw = &emitter.draws[draw];
            let types = draw.fields.iter().flat_map(|&field| {
                repeat_n(if field == Field::Strand { Whole } else { Number }, field.width())
            });
            expect(program, "the list of fields", 0..draw.field_words(), types)
        }
        ProgramKind::Pixel(_) => expect_all(program, [Number; PIXEL_OUTPUTS]),
    }
}

/// `trail_types` is what this kernel gives if the emitter has a trail.
fn check_kernel(
    rules: Rules,
    payloads: &[Vec<Option<Type>>],
    kernel: &Kernel,
    trail_types: &[Type],
) -> Checked {
    let Kernel { code, guarded, stores, trail, events, deposits, reborn } = kernel;
    let (emitter, program) = (rules.emitter, &code.program);
    let one = |output: usize| output..output.saturating_add(1);
    if *guarded {
        expect(program, "the guard", 0..1, [Bool])?;
    }
    for &(column, output) in stores {
        let Some(&ty) = rules.columns.get(usize::from(column)) else {
            return Err(format!("a store is to column {column} of {}", rules.columns.len()));
        };
        expect(program, "a store", one(output), [ty])?;
    }
    ensure!(
        trail.is_some() == emitter.trail.is_some(),
        "a trail is written but not kept, or the reverse"
    );
    if let Some(outputs) = trail {
        expect(program, "the trail's point", outputs.clone(), trail_types.iter().copied())?;
    }
    for event in events {
        match event {
            Event::Emit { site, outputs } => {
                let Some(site) = emitter.sites.get(*site) else {
                    return Err(format!("an emit is for site {site} of {}", emitter.sites.len()));
                };
                let payload = payloads[site.child].iter().map(|ty| ty.unwrap_or(Number));
                expect(program, "an emit", outputs.clone(), [Whole].into_iter().chain(payload))?;
            }
            Event::Signal { outputs, .. } => {
                ensure!(emitter.backend == Backend::Cpu, "a signal is sent from the GPU");
                expect(program, "a signal", outputs.clone(), [Bool, Number, Number, Number])?;
            }
        }
    }
    for deposit in deposits {
        let group = rules.effect.grids.get(deposit.grid).and_then(|grid| grid.group);
        ensure!(
            group == Some(emitter.group),
            "grid {} is not in the emitter's group",
            deposit.grid
        );
        let types = [Bool, Whole, Number, Number, Number];
        expect(program, "a deposit", deposit.outputs.clone(), types)?;
    }
    if let Some(output) = *reborn {
        ensure!(emitter.generation_column().is_some(), "a particle is reborn without a generation");
        expect(program, "the rebirth", one(output), [Bool])?;
    }
    Ok(())
}
