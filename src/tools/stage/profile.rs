//! What each emitter costs in one frame.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Instant,
};

use super::{
    Backdrop, Gpu, Shot, Stage, StageError, Timer,
    capture::read_texture,
    context::{self, PerSize, PipelineOptions, SampledTexture},
};
use crate::Effects;

/// The side of the blocks that `block_mean.wgsl` averages.
const BLOCK: u32 = 16;

/// One emitter's share of a frame, over all of its instances.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EmitterCost {
    /// The name of the emitter's effect.
    pub effect: String,
    /// The emitter's name.
    pub name: String,
    /// The CPU's time to step the emitter and prepare its draws.
    pub cpu_ms: f64,
    /// The GPU's time in the emitter's kernels. `None` on a device without timestamps.
    pub gpu_sim_ms: Option<f64>,
    /// The GPU's time to draw the emitter alone, in one view with nothing in front of it. `None` on a
    /// device without timestamps.
    pub gpu_draw_ms: Option<f64>,
    /// The pixels that its draws shade in that view; a pixel shaded twice counts twice.
    pub pixels: f64,
}

/// Measures emitters one by one. It waits for the device, so it is for tools and not for games.
///
/// Emitters that `emit` joins are stepped together, and share that time by their slots in use.
pub struct Profiler {
    stage: Stage,
    total: wgpu::RenderPipeline,
    blocks: PerSize<SampledTexture>,
    timer: Option<Arc<Mutex<Stopwatch>>>,
}

/// Each pair of marks is a frame of the timer, so there can be any number of them.
struct Stopwatch {
    timer: Timer,
    is_running: bool,
}

fn toggle(stopwatch: &Mutex<Stopwatch>, encoder: &mut wgpu::CommandEncoder) {
    let mut stopwatch = stopwatch.lock().unwrap_or_else(PoisonError::into_inner);
    stopwatch.timer.mark(encoder);
    stopwatch.is_running ^= true;
    if !stopwatch.is_running {
        stopwatch.timer.resolve(encoder);
    }
}

impl Profiler {
    /// For effects that were loaded for [`TARGET`](super::TARGET).
    pub fn new(gpu: &Gpu) -> Self {
        let stage = Stage::new(&gpu.device, Backdrop::Black);
        let total = stage.context.pipeline("block_mean", PipelineOptions::FULLSCREEN);
        let timer = Timer::new(&gpu.device, &gpu.queue);
        let timer = timer.map(|timer| Arc::new(Mutex::new(Stopwatch { timer, is_running: false })));
        Self { stage, total, blocks: PerSize::EMPTY, timer }
    }

    /// Has `advance` take the effects on by one frame, and measures each emitter that then holds
    /// particles, hidden or not. The effects must be prepared again before they are next drawn.
    ///
    /// # Errors
    /// The device's failure, or a shot that the stage refuses.
    pub fn measure(
        &mut self,
        gpu: &Gpu,
        fx: &mut Effects,
        shot: &Shot,
        advance: impl FnOnce(&mut Effects),
    ) -> Result<Vec<EmitterCost>, StageError> {
        let overdraw = fx.renderer.counts_overdraw();
        let costs = self.measure_steps(gpu, fx, advance).and_then(|mut costs| {
            for cost in &mut costs {
                fx.simulation.probe().solo = Some((cost.effect.clone(), cost.name.clone()));
                self.measure_drawing(gpu, fx, shot, cost)?;
            }
            Ok(costs)
        });
        fx.set_overdraw(overdraw);
        fx.simulation.probe().solo = None;
        costs
    }

    fn measure_steps(
        &mut self,
        gpu: &Gpu,
        fx: &mut Effects,
        advance: impl FnOnce(&mut Effects),
    ) -> Result<Vec<EmitterCost>, StageError> {
        let probe = fx.simulation.probe();
        probe.timings = Some(Vec::new());
        probe.wants_timestamps = self.timer.is_some();
        let writer =
            self.timer.clone().map(|timer| Arc::new(move |it: &mut _| toggle(&timer, it)) as _);
        fx.renderer.set_timestamp_writer(writer);
        advance(fx);
        gpu.submit_steps(fx, None);
        fx.renderer.set_timestamp_writer(None);
        let probe = fx.simulation.probe();
        probe.wants_timestamps = false;
        let timings = probe.timings.take().unwrap_or_default();

        let blank =
            EmitterCost { gpu_sim_ms: self.timer.as_ref().map(|_| 0.0), ..Default::default() };
        let emitters = fx.simulation.busy_emitters().into_iter();
        let mut costs: Vec<_> =
            emitters.map(|(effect, name)| EmitterCost { effect, name, ..blank.clone() }).collect();
        let mut spans = self.spans(gpu)?.into_iter();
        for timing in timings {
            let gpu_ms = if timing.has_timestamps { spans.next().unwrap_or(0.0) } else { 0.0 };
            for ((effect, name), share) in timing.shares {
                if let Some(cost) =
                    costs.iter_mut().find(|it| it.effect == effect && it.name == name)
                {
                    cost.cpu_ms += timing.cpu_seconds * 1e3 * share;
                    cost.gpu_sim_ms.iter_mut().for_each(|sum| *sum += gpu_ms * share);
                }
            }
        }
        Ok(costs)
    }

    fn measure_drawing(
        &mut self,
        gpu: &Gpu,
        fx: &mut Effects,
        shot: &Shot,
        cost: &mut EmitterCost,
    ) -> Result<(), StageError> {
        let Gpu { device, queue, .. } = gpu;
        for counted in [false, true] {
            fx.set_overdraw(counted);
            let (mut encoder, started) =
                (device.create_command_encoder(&Default::default()), Instant::now());
            fx.prepare(queue, &mut encoder);
            let timer = self.timer.as_ref().filter(|_| !counted);
            if !counted {
                cost.cpu_ms += started.elapsed().as_secs_f64() * 1e3;
            }
            let mut drawn = Ok(());
            let staged = self.stage.render(device, queue, &mut encoder, shot, |encoder, view| {
                timer.iter().for_each(|timer| toggle(timer, encoder));
                drawn = fx.render(queue, encoder, view);
                timer.iter().for_each(|timer| toggle(timer, encoder));
            });
            queue.submit([encoder.finish()]);
            staged?;
            drawn.map_err(|error| StageError::Device(error.to_string()))?;
        }
        cost.pixels = self.sum_of_counts(gpu)?;
        cost.gpu_draw_ms = self.spans(gpu)?.pop();
        Ok(())
    }

    fn sum_of_counts(&mut self, gpu: &Gpu) -> Result<f64, StageError> {
        let targets = self.stage.targets.get().ok_or(StageError::NoPicture)?;
        let size = targets.size.map(|side| side.div_ceil(BLOCK));
        let blocks = self
            .blocks
            .get_or_create(size, || self.stage.context.sampled_texture("overdraw", size));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        context::fullscreen_pass(&mut encoder, &self.total, &[&targets.linear], &blocks.view);
        gpu.queue.submit([encoder.finish()]);
        let bytes = read_texture(gpu, blocks.view.texture(), 8)?;
        let means =
            bytes.chunks_exact(8).map(|it| half::f16::from_le_bytes([it[0], it[1]]).to_f64());
        Ok(means.sum::<f64>() * f64::from(BLOCK * BLOCK))
    }

    /// The milliseconds between each pair of marks since the last call.
    fn spans(&self, gpu: &Gpu) -> Result<Vec<f64>, StageError> {
        let Some(stopwatch) = &self.timer else { return Ok(Vec::new()) };
        Ok(stopwatch.lock().unwrap_or_else(PoisonError::into_inner).timer.wait(gpu)?.concat())
    }
}
