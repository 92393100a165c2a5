//! Timing that all benchmarks share. Every figure is a median.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use mizzle::glam::Vec3;
use mizzle::stage::{Backdrop, Gpu, Shot, Stage, TARGET, Timer};
use mizzle::{Backend, Detail, Effects, Loader, Options, Pack, Spawn, wgpu};

pub const DT: f64 = 1.0 / 60.0;
const PATIENCE: Duration = Duration::from_millis(250);

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    let gpu = Gpu::open().unwrap_or_else(|error| panic!("{error}"));
    println!("on {}", gpu.adapter.get_info().name);
    gpu
});

/// Those of `counts` that the adapter can time in a few seconds.
pub fn sizes<const N: usize>(counts: [u32; N]) -> impl Iterator<Item = u32> {
    counts.into_iter().filter(|&count| !GPU.is_software() || count <= 10_000)
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The milliseconds that `work` takes.
pub fn once(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}

/// Repeats `sample` at least five times, and for a quarter of a second.
pub fn repeated(mut sample: impl FnMut() -> f64) -> f64 {
    let (start, mut samples) = (Instant::now(), Vec::new());
    while samples.len() < 5 || start.elapsed() < PATIENCE {
        samples.push(sample());
    }
    median(samples)
}

/// Prints a figure beside its baseline, with the ratio that it should reach.
pub fn compare(
    work: &str,
    unit: &str,
    ours: f64,
    (baseline, theirs): (&str, f64),
    target: Option<f64>,
) {
    let verdict = |target| {
        format!("target {target}x: {}", if theirs / ours >= target { "met" } else { "MISSED" })
    };
    let verdict = target.map(verdict).unwrap_or_default();
    println!(
        "{work:<34}{ours:>10.4} {unit}   {baseline} {theirs:.4}   {:.2}x  {verdict}",
        theirs / ours
    );
}

/// Loads one effect, named `effect`. With no device, it runs on the CPU and is not drawn.
pub fn load(text: &str, gpu: Option<&Gpu>, backend: Backend) -> Effects {
    load_with(text, gpu, Options { backend: Some(backend), ..Options::default() })
}

fn load_with(text: &str, gpu: Option<&Gpu>, options: Options) -> Effects {
    let pack = Pack::from_files([("effect.fx", text)]).unwrap();
    let options = Options { memory_limit: 32 << 30, ..options };
    let loader = Loader::new(gpu.map(|gpu| &gpu.device), Some(TARGET), options);
    Effects::from_loaded(loader.load(&pack, &pack.tiers()[0]).strict().unwrap())
}

/// Starts one instance of an effect, with its parameter `live` made a constant.
pub fn start(text: &str, gpu: Option<&Gpu>, backend: Backend, live: u32) -> Effects {
    start_with(text, gpu, Options { backend: Some(backend), ..Options::default() }, live)
}

pub fn start_with(text: &str, gpu: Option<&Gpu>, options: Options, live: u32) -> Effects {
    let mut fx =
        load_with(&text.replace("param live =", &format!("let live = {live} //")), gpu, options);
    fx.spawn("effect", Spawn::default()).unwrap();
    fx
}

/// The GPU's milliseconds between the marks that `frame` sets, with several frames in flight.
pub fn gpu_spans(frame: impl FnMut(&mut wgpu::CommandEncoder, &mut Timer)) -> Vec<f64> {
    spans_for(PATIENCE, frame)
}

fn spans_for(
    patience: Duration,
    mut frame: impl FnMut(&mut wgpu::CommandEncoder, &mut Timer),
) -> Vec<f64> {
    let Gpu { device, queue, .. } = &*GPU;
    let mut timer = Timer::new(device, queue).expect("the adapter has timestamps");
    let (start, mut frames) = (Instant::now(), Vec::new());
    while frames.is_empty() || start.elapsed() < patience {
        for _ in 0..5 {
            let mut encoder = device.create_command_encoder(&Default::default());
            frame(&mut encoder, &mut timer);
            timer.resolve(&mut encoder);
            queue.submit([encoder.finish()]);
        }
        frames.extend(timer.wait(&GPU).unwrap());
    }
    (0..frames[0].len())
        .map(|span| median(frames.iter().map(|frame| frame[span]).collect()))
        .collect()
}

/// Milliseconds a frame, at 1920x1080.
#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu: f64,
    pub simulation: f64,
    pub drawing: f64,
    pub alive: u64,
    pub bytes: u64,
}

pub fn shot() -> Shot<'static> {
    Shot {
        size: [1920, 1080],
        eye: Vec3::new(0.0, 4.0, 14.0),
        look: Vec3::Y * 2.0,
        fov_degrees: 45.0,
        ..Shot::default()
    }
}

/// Runs for `warm_up` seconds unseen, then measures.
pub fn cost(fx: &mut Effects, warm_up: f64, draw: bool) -> Cost {
    (0..(warm_up / DT) as u32).for_each(|_| fx.update(DT));
    cost_for(PATIENCE, fx, draw)
}

/// Over the next five frames alone, for effects that soon end.
pub fn brief_cost(fx: &mut Effects) -> Cost {
    cost_for(Duration::ZERO, fx, true)
}

fn cost_for(patience: Duration, fx: &mut Effects, draw: bool) -> Cost {
    let Gpu { device, queue, .. } = &*GPU;
    let alive = GPU.report(fx, Detail::Counts).unwrap().alive();
    let (mut stage, mut cpu) = (draw.then(|| Stage::new(device, Backdrop::Black)), Vec::new());
    let spans = spans_for(patience, |encoder, timer| {
        timer.mark(encoder);
        cpu.push(once(|| {
            fx.update(DT);
            fx.prepare(queue, encoder);
        }));
        timer.mark(encoder);
        let draw = |encoder: &mut wgpu::CommandEncoder, view: &mizzle::View| {
            timer.mark(encoder);
            fx.render(queue, encoder, view).unwrap();
            timer.mark(encoder);
        };
        if let Some(stage) = &mut stage {
            stage.render(device, queue, encoder, &shot(), draw).unwrap();
        }
    });
    assert_eq!(fx.faults().next(), None);
    let drawing = spans.get(2).copied().unwrap_or_default();
    Cost {
        cpu: median(cpu),
        simulation: spans[0],
        drawing,
        alive,
        bytes: fx.usage().simulation_bytes,
    }
}

impl Cost {
    pub fn print(self, work: &str) -> Self {
        let Self { cpu, simulation, drawing, alive, bytes } = self;
        let each = bytes as f64 / alive.max(1) as f64;
        println!(
            "{work:<34}{alive:>10} alive  CPU {cpu:7.3}  GPU step {simulation:7.4}  draw {drawing:8.3} ms  {each:6.1} B each"
        );
        self
    }
}
