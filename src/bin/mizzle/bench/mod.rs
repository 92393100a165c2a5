//! `mizzle bench`.

mod measure;
mod workload;

use mizzle::{
    stage::{Backdrop, FrameTimer, Gpu, percentile},
    tools::Script,
};
use serde::Serialize;
use serde_json::json;

use self::{measure::Benchmark, workload::Workload};
use crate::{
    failure::{Failure, Outcome},
    flags::{self, Picture, Play},
    output,
    progress::Progress,
};

/// Measure what a frame costs once the population is steady
///
/// One-shot effects start again as they end. The picture is 1920x1080, on the black stage.
#[derive(clap::Args)]
pub struct Arguments {
    /// Simulate without drawing
    #[arg(long)]
    no_draw: bool,
    /// How many instances of each effect run at once
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..), conflicts_with = "scene")]
    instances: u32,
    /// Scatter the instances over a disc of this radius
    #[arg(long, value_name = "METRES", default_value_t = 0.0, value_parser = flags::between(0.0, 1e6), conflicts_with = "scene")]
    spread: f64,
    /// The seconds to simulate first [default: until the population stops growing]
    #[arg(long, value_name = "S", value_parser = flags::seconds, conflicts_with = "scene")]
    warmup: Option<f64>,
    /// How many frames to time [default: 600 or two seconds' worth, in whole cycles of a one-shot
    /// or scene]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    play: Play,
    #[command(flatten)]
    picture: Picture,
}

/// Every time but `frame_p99_ms` is a median over frames.
#[derive(Serialize)]
struct Results {
    adapter: String,
    tier: String,
    instances: u32,
    alive: u64,
    cpu_ms: f64,
    gpu_sim_ms: Option<f64>,
    gpu_draw_ms: Option<f64>,
    frame_ms: f64,
    frame_p99_ms: f64,
    bytes: u64,
    drawing_bytes: u64,
    frames: usize,
    /// Whether the population had stopped growing, if that was waited for.
    steady: Option<bool>,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { no_draw, instances, spread, warmup, frames, json, play, picture } = arguments;
    let framing = picture.framing([1920, 1080])?;
    let framing = (!no_draw).then_some(framing);
    let (pack, setup) = play.load()?;
    if setup.script == Script::Ambient && pack.ambient().is_empty() {
        return Err(Failure::Failed("there is nothing to measure".into()));
    }
    let gpu = if no_draw { flags::device_if_needed(&pack, &setup)? } else { Some(Gpu::open()?) };
    let backdrop = framing.map(|_| picture.backdrop(Backdrop::Black));
    let workload = Workload::new(gpu.as_ref(), &pack, &setup, backdrop, instances, spread)?;
    let mut benchmark = Benchmark { workload, framing, frames, was_cut_short: false };

    let progress = Progress::new("measuring");
    let steady = benchmark.warm_up(warmup)?;
    _ = progress.show(0.25);
    let mut frame = benchmark.time_frames()?;
    _ = progress.show(0.45);
    let mut cpu =
        gpu.as_ref().map_or_else(|| Ok(frame.clone()), |gpu| benchmark.time_on_the_cpu(gpu))?;
    _ = progress.show(0.7);
    let (gpu_sim_ms, gpu_draw_ms) = match gpu.as_ref().map(|gpu| (gpu, FrameTimer::new(gpu))) {
        Some((gpu, Some(timer))) => {
            benchmark.time_on_the_device(gpu, timer).map(|[sim, draw]| (Some(sim), Some(draw)))?
        }
        Some((_, None)) => (None, None),
        None => (Some(0.0), Some(0.0)),
    };
    _ = progress.show(0.9);
    let usage = benchmark.workload.playback.effects.usage();
    let results = Results {
        adapter: gpu.map_or("none".into(), |gpu| gpu.adapter.get_info().name),
        tier: setup.tier.name,
        instances,
        alive: benchmark.population()?,
        cpu_ms: percentile(&mut cpu, 50),
        gpu_sim_ms,
        gpu_draw_ms,
        frame_ms: percentile(&mut frame, 50),
        frame_p99_ms: percentile(&mut frame, 99),
        bytes: usage.simulation_bytes,
        drawing_bytes: usage.drawing_bytes,
        frames: frame.len(),
        steady,
    };
    drop(progress);
    if steady == Some(false) {
        output::note("warning: the population was still growing; give a longer `--warmup`");
    }
    if benchmark.was_cut_short {
        output::note("warning: the frames cover only part of a cycle of the scene or one-shot");
    }
    output::print(if json { format!("{}\n", json!(results)) } else { results.table() })
}

impl Results {
    fn table(&self) -> String {
        let time = |ms: Option<f64>| {
            ms.map_or("unknown: the device has no timestamps".into(), |ms| format!("{ms:.3} ms"))
        };
        let [simulation, drawing] = [self.bytes, self.drawing_bytes].map(indicatif::BinaryBytes);
        let rows = [
            ("adapter", self.adapter.clone()),
            ("tier", self.tier.clone()),
            ("alive", indicatif::HumanCount(self.alive).to_string()),
            ("CPU", time(Some(self.cpu_ms))),
            ("GPU simulation", time(self.gpu_sim_ms)),
            ("GPU drawing", time(self.gpu_draw_ms)),
            (
                "frame",
                format!(
                    "{:.3} ms; 99% of {} within {:.3} ms",
                    self.frame_ms, self.frames, self.frame_p99_ms
                ),
            ),
            ("memory", format!("{simulation} to simulate, {drawing} to draw")),
        ];
        rows.map(|(name, value)| format!("{name:<16}{value}\n")).concat()
    }
}
