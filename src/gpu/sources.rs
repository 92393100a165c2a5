//! The WGSL of an emitter's kernels: the code of `shaders/sim/generated.wgsli`, linked to the rest.

use super::{
    link,
    wgsl::{Body, line, storage_constants},
};
use crate::{
    compiled::{Planes, update_kernels},
    ir::{Emitter, Event, Kernel},
};

/// What the generated functions call.
const IMPORTS: &str =
    "// #import operations\n// #import params\n// #import particles\n// #import sim/bindings\n";

/// An emitter's kernels as WGSL, which needs no device.
pub struct Sources {
    pub born: String,
    pub update: Option<String>,
    pub readback: String,
}

impl Sources {
    pub fn new(emitter: &Emitter) -> Result<Self, String> {
        let update =
            emitter.update.as_ref().map(|_| step(emitter, "sim/update", &update_kernels(emitter)));
        Ok(Self {
            born: step(emitter, "sim/born", &[&emitter.born])?,
            update: update.transpose()?,
            readback: readback(emitter)?,
        })
    }

    /// Each kernel's name and text.
    pub fn listings(self) -> Vec<(String, String)> {
        let all =
            [("born", Some(self.born)), ("update", self.update), ("readback", Some(self.readback))];
        all.into_iter().filter_map(|(name, text)| Some((name.into(), text?))).collect()
    }
}

/// A kernel that changes particles. The file `entry` calls the first of `kernels`, which may call
/// a second.
fn step(emitter: &Emitter, entry: &str, kernels: &[&Kernel]) -> Result<String, String> {
    let planes = Planes::of(kernels);
    let mut text = format!("{IMPORTS}// #import sim/actions\n\n{}", storage_constants(emitter));
    line!(text, "\nfn clear_emit_counts(slot: Slot) {{");
    for (_, plane) in &planes.sites {
        line!(text, "    write_plane(slot, {plane}u, 0u);");
    }
    line!(text, "}}");
    for (nth, &kernel) in kernels.iter().enumerate() {
        let body = Body::new(&kernel.code);
        let body = if nth == 0 { body } else { body.after(&kernels[0].code) };
        write_kernel(&mut text, emitter, kernel, body, &planes)?;
    }
    let has_deposits = kernels.iter().any(|kernel| !kernel.deposits.is_empty());
    let deposits = if has_deposits { "sim/deposits/grid" } else { "sim/deposits/none" };
    Ok(link(&text, &[entry, deposits]))
}

fn write_kernel(
    text: &mut String,
    emitter: &Emitter,
    kernel: &Kernel,
    body: Body,
    planes: &Planes,
) -> Result<(), String> {
    let is_birth = std::ptr::eq(kernel, &emitter.born);
    let signature =
        if is_birth { "born(slot: Slot, origin: Origin)" } else { "update(slot: Slot)" };
    line!(text, "\nfn {signature} {{");
    body.write(text, kernel.guarded)?;
    for &(column, output) in &kernel.stores {
        line!(text, "    store(slot, {column}u, {});", body.word(output));
    }
    if let Some(outputs) = &kernel.trail {
        match is_birth {
            true => line!(text, "    for (var row = 0u; row < TRAIL_ROWS; row++) {{"),
            false => line!(text, "    {{\n        let row = {};", body.output(outputs.start + 3)),
        }
        for axis in 0..3 {
            let word = body.word(outputs.start + axis);
            line!(text, "        store(slot, trail_column(row, {axis}u), {word});");
        }
        line!(text, "    }}");
    }
    for event in &kernel.events {
        let Event::Emit { site, outputs } = event else { continue };
        let Some(&(_, plane)) = planes.sites.iter().find(|it| it.0 == *site) else { continue };
        line!(text, "    if {} != 0u {{", body.output(outputs.start));
        // The plane between the counts and the payload is for the scan's block totals.
        for (plane, output) in [plane].into_iter().chain(plane + 2..).zip(outputs.clone()) {
            line!(text, "        write_plane(slot, {plane}u, {});", body.word(output));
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
        line!(text, "        born(slot, Origin(column(slot, {generation}u) + 1u, 0u, 0u, false));");
        line!(text, "    }}");
    }
    line!(text, "}}");
    Ok(())
}

fn readback(emitter: &Emitter) -> Result<String, String> {
    let mut text = format!("{IMPORTS}\n{}", storage_constants(emitter));
    let is_alive = Body::new(&emitter.is_alive);
    line!(text, "\nfn is_alive(slot: Slot) -> bool {{");
    is_alive.write(&mut text, false)?;
    line!(text, "    return {};\n}}", is_alive.output(0));

    let inspect = Body::new(&emitter.inspect).after(&emitter.is_alive);
    line!(text, "\nfn inspect(slot: Slot, row: u32) {{");
    inspect.write(&mut text, false)?;
    for output in 0..emitter.inspect.program.outputs.len() {
        line!(text, "    scratch[row + {output}u] = {};", inspect.word(output));
    }
    line!(text, "}}");
    Ok(link(&text, &["sim/readback"]))
}
