//! An emitter's compute shaders: generated functions, joined to the hand-written ones.

use std::sync::Arc;

use rayon::prelude::*;

use super::{
    ComputeContext, shaders,
    wgsl::{Body, grid_constants, line, storage_constants},
};
use crate::ir::{Emitter, Event, Kernel};

type Pipeline = Arc<wgpu::ComputePipeline>;

const PRELUDE: &str = shaders!("params", "sim/bindings", "jobs", "operations", "particles");
const ACTIONS: &str = shaders!("sim/pass", "sim/sites", "sim/actions");

/// Each `emit` that a kernel runs, with its first plane in the scratch buffer.
#[derive(Clone, Default)]
pub struct Planes {
    pub sites: Vec<(usize, u32)>,
    pub count: u32,
}

impl Planes {
    fn of<'a>(kernels: impl IntoIterator<Item = &'a Kernel>) -> Self {
        let mut planes = Self::default();
        for cue in kernels.into_iter().flat_map(|kernel| &kernel.events) {
            if let Event::Emit { site, outputs } = cue {
                planes.sites.push((*site, planes.count));
                planes.count += outputs.len() as u32 + 1;
            }
        }
        planes
    }
}

/// A kernel that changes particles.
pub struct Pass<P = Pipeline> {
    pub pipeline: P,
    pub tunables: Vec<u32>,
    pub planes: Planes,
}

/// An emitter's WGSL. It needs no device.
pub struct Sources {
    pub born: Pass<String>,
    pub update: Option<Pass<String>>,
    pub survey: Pass<String>,
}

impl Sources {
    pub fn new(emitter: &Emitter) -> Self {
        let born = &emitter.born;
        let pass = |entry: &str, kernels: &[&Kernel]| {
            let planes = Planes::of(kernels.iter().rev().copied());
            let mut text = storage_constants(emitter);
            line!(text, "\nfn clear_sites(spot: Spot) {{");
            planes
                .sites
                .iter()
                .for_each(|(_, plane)| line!(text, "    hand_on(spot, {plane}u, 0u);"));
            line!(text, "}}");
            for (nth, &kernel) in kernels.iter().enumerate() {
                let body = Body::new(&kernel.code);
                let body = if nth == 0 { body } else { body.after(&kernels[0].code) };
                write_kernel(&mut text, emitter, kernel, body, &planes);
            }
            let tunables =
                kernels.iter().flat_map(|kernel| &kernel.code.tunables).copied().collect();
            let deposits = match kernels.iter().all(|kernel| kernel.deposits.is_empty()) {
                true => "fn clear_seats(place: u32) {}\nfn finish_deposits(place: u32) {}\n",
                false => shaders!("crowd", "sim/deposits"),
            };
            let pipeline = [&text, "\n", entry, PRELUDE, ACTIONS, deposits].concat();
            Pass { pipeline, tunables, planes }
        };
        let update = emitter.update.as_ref().map(|update| {
            pass(
                shaders!("sim/update"),
                &[update, born][..1 + usize::from(update.reborn.is_some())],
            )
        });
        Self { born: pass(shaders!("sim/born"), &[born]), update, survey: survey(emitter) }
    }

    /// Each shader's purpose and text.
    pub fn listings(self) -> Vec<(String, String)> {
        let all =
            [("born", Some(self.born)), ("update", self.update), ("survey", Some(self.survey))];
        all.into_iter().filter_map(|(name, pass)| Some((name.into(), pass?.pipeline))).collect()
    }
}

fn write_kernel(
    text: &mut String,
    emitter: &Emitter,
    kernel: &Kernel,
    body: Body,
    planes: &Planes,
) {
    let is_birth = std::ptr::eq(kernel, &emitter.born);
    line!(
        text,
        "\nfn {} {{",
        if is_birth { "born(spot: Spot, origin: Origin)" } else { "update(spot: Spot)" }
    );
    body.write(text, kernel.guarded);
    for &(column, output) in &kernel.stores {
        line!(text, "    store(spot, {column}u, {});", body.word(output));
    }
    if let Some(outputs) = &kernel.trail {
        match is_birth {
            true => line!(text, "    for (var row = 0u; row < TRAIL_ROWS; row++) {{"),
            false => line!(text, "    {{\n        let row = {};", body.output(outputs.start + 3)),
        }
        for axis in 0..3 {
            line!(
                text,
                "        store(spot, trail_column(row, {axis}u), {});",
                body.word(outputs.start + axis)
            );
        }
        line!(text, "    }}");
    }
    for cue in &kernel.events {
        let Event::Emit { site, outputs } = cue else { continue };
        let Some(&(_, plane)) = planes.sites.iter().find(|it| it.0 == *site) else { continue };
        line!(text, "    if {} != 0u {{", body.output(outputs.start));
        for (plane, output) in [plane].into_iter().chain(plane + 2..).zip(outputs.clone()) {
            line!(text, "        hand_on(spot, {plane}u, {});", body.word(output));
        }
        line!(text, "    }}");
    }
    for first in kernel.deposits.iter().map(|deposit| deposit.outputs.start) {
        let (condition, cell) = (body.output(first), body.output(first + 1));
        line!(text, "    if {condition} {{ deposit({cell}, {}); }}", body.numbers(first + 2, 3));
    }
    if let Some((reborn, generation)) = kernel.reborn.zip(emitter.generation_column()) {
        line!(text, "    if {} {{", body.output(reborn));
        line!(text, "        atomicAdd(&counters[BORN], 1u);");
        line!(
            text,
            "        born(spot, Origin(column(spot, {generation}u) + 1u, 0u, 0u, false));\n    }}"
        );
    }
    line!(text, "}}");
}

fn survey(emitter: &Emitter) -> Pass<String> {
    let mut text = storage_constants(emitter);
    let (census, inspect) =
        (Body::new(&emitter.is_alive), Body::new(&emitter.inspect).after(&emitter.is_alive));
    line!(text, "\nfn census(spot: Spot) -> bool {{");
    census.write(&mut text, false);
    line!(text, "    return {};\n}}\n\nfn inspect(spot: Spot, row: u32) {{", census.output(0));
    inspect.write(&mut text, false);
    for output in 0..emitter.inspect.program.outputs.len() {
        line!(text, "    scratch[row + {output}u] = {};", inspect.word(output));
    }
    Pass {
        pipeline: [&text, "}\n\n", shaders!("sim/survey"), PRELUDE].concat(),
        tunables: [&emitter.is_alive.tunables[..], &emitter.inspect.tunables].concat(),
        planes: Planes::default(),
    }
}

/// The kernels that find places for children.
pub struct ChildKernels {
    pub scan_blocks: Pipeline,
    pub place_children: Pipeline,
    pub rewind: Pipeline,
}

/// All that one emitter dispatches.
pub struct Kernels {
    pub born: Pass,
    pub update: Option<Pass>,
    pub survey: Pass,
    pub gather: Pipeline,
    pub scatter: Pipeline,
    pub children: Option<ChildKernels>,
    pub settle_grids: Option<Pipeline>,
}

impl Kernels {
    pub fn new(
        compute: &ComputeContext,
        emitter: &Emitter,
        has_grids: bool,
    ) -> Result<Self, String> {
        let Sources { born, update, survey } = Sources::new(emitter);
        let carry = grid_constants() + shaders!("params", "sim/bindings", "jobs", "sim/carry");
        let scan = shaders!("params", "sim/bindings", "jobs", "sim/sites", "sim/scan");
        let scan = emitter.payload().map(|_| scan);
        let wanted = [
            (Some(&*born.pipeline), "main"),
            (update.as_ref().map(|update| &*update.pipeline), "main"),
            (Some(&survey.pipeline), "main"),
            (Some(&carry), "gather"),
            (Some(&carry), "scatter"),
            (has_grids.then_some(&carry), "settle_grids"),
            (scan, "scan_blocks"),
            (scan, "place_children"),
            (scan, "rewind"),
        ];
        let built = wanted
            .par_iter()
            .filter_map(|&(text, entry)| Some(compute.pipeline(text?, entry, &[])));
        let mut built = built.collect::<Result<Vec<_>, _>>()?.into_iter();
        let mut next = || built.next().ok_or_else(String::new);
        let mut pass = |Pass { tunables, planes, .. }| {
            next().map(|pipeline| Pass { pipeline, tunables, planes })
        };
        let (born, update, survey) =
            (pass(born)?, update.map(&mut pass).transpose()?, pass(survey)?);
        Ok(Self {
            born,
            update,
            survey,
            gather: next()?,
            scatter: next()?,
            settle_grids: has_grids.then(&mut next).transpose()?,
            children: match scan {
                Some(_) => Some(ChildKernels {
                    scan_blocks: next()?,
                    place_children: next()?,
                    rewind: next()?,
                }),
                None => None,
            },
        })
    }

    /// The scratch words that its dispatches need for each lane.
    pub fn scratch_words(&self) -> usize {
        self.update
            .iter()
            .chain([&self.born])
            .map(|pass| pass.planes.count as usize)
            .max()
            .unwrap_or(0)
    }
}
