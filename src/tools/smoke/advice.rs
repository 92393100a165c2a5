//! Advice on what limits an emitter's speed, and what to try.

use super::inspect::Sample;
use crate::{
    Backend, EmitterReport,
    ir::{Blend, DrawKind, PipelineKey},
};

/// With more pixels than this to a particle, shading outweighs the work on its vertices.
const LARGE_PIXELS: f64 = 200.0;
/// With less overdraw than this, an off-screen layer costs more to composite than to fill.
const LOW_OVERDRAW: f64 = 0.25;
/// With fewer particles than this, an emitter costs what an empty one would.
const FEW_PARTICLES: u64 = 64;

/// `frame_pixels` is the frame's area, and `has_compute` says whether the tier allows the GPU back
/// end.
pub fn for_emitter(
    totals: &EmitterReport,
    samples: &[Sample],
    pipeline_keys: &[PipelineKey],
    frame_pixels: f64,
    has_compute: bool,
) -> String {
    let sum = |part: fn(&Sample) -> f64| samples.iter().map(part).sum::<f64>();
    let cpu = sum(|it| it.cost.cpu_ms);
    let kernels = sum(|it| it.cost.gpu_sim_ms.unwrap_or(0.0));
    let drawing = sum(|it| it.cost.gpu_draw_ms.unwrap_or(0.0));
    let is_timed = samples.iter().all(|it| it.cost.gpu_draw_ms.is_some());
    let is_large = sum(|it| it.cost.pixels) > LARGE_PIXELS * sum(|it| it.alive as f64);
    let shades_little = samples.iter().all(|it| it.cost.pixels < LOW_OVERDRAW * frame_pixels);
    let any = |test: fn(&PipelineKey) -> bool| pipeline_keys.iter().any(test);
    let is_draw_bound = if is_timed { drawing >= cpu.max(kernels) } else { is_large };

    let advice = match (is_draw_bound, is_large) {
        (true, _) if shades_little && any(|it| it.is_layered()) => {
            "It shades little, but needs an off-screen layer. Unless other draws need that too, try `resolution = 1` and `blend = add` or `over`."
        }
        (true, true) if any(|it| it.reduction == 0 && !it.is_solid()) => {
            "Fill-bound. Try `resolution = 0.5`, which shades a quarter of the pixels, or a smaller `size`."
        }
        (true, true) if any(|it| it.reduction == 1) => {
            "Fill-bound, even at half resolution. Try `resolution = 0.25`, or a smaller `size`."
        }
        (true, true) => "Fill-bound. Try a smaller `size`, or fewer particles with more `alpha`.",
        _ if samples.iter().all(|it| it.alive < FEW_PARTICLES) => {
            "Its particles are few, so this is the cost of any emitter. Only removing it saves time."
        }
        (true, false) if any(|it| it.blend == Blend::Over) => {
            "Bound by sorting small shapes. Try `blend = translucent` or `add`, which need no sort."
        }
        (true, false) if any(|it| it.kind == DrawKind::Mesh) => {
            "Bound by vertices. Try a simpler `shape`, or fewer particles."
        }
        (true, false) if any(|it| it.kind.is_strip()) => {
            "Bound by vertices. Try a shorter `history`, or fewer particles."
        }
        (true, false) if any(|it| it.lit) => {
            "Bound by the number of shapes. Try fewer and brighter particles, or `lit = false`."
        }
        (true, false) => "Bound by the number of shapes. Try fewer and brighter particles.",
        _ if totals.backend == Backend::Gpu => {
            "Bound by simulation. Try less noise, collision or `emit` in `update`, or fewer particles."
        }
        _ if has_compute => "Bound by the CPU. Try `run = gpu`, or fewer particles.",
        _ => {
            "Bound by the CPU. Try fewer particles on this tier, or less work in `update` and `draw`."
        }
    };
    match totals.dropped {
        0 => advice.into(),
        dropped => format!(
            "{advice} {dropped} were dropped: emit fewer, or raise `burst_cap` or its `capacity`."
        ),
    }
}
