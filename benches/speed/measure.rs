//! Timing that all benchmarks share. Every figure is a median.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use mizzle::glam::Vec3;
use mizzle::stage::{Backdrop, FrameTimer, Gpu, Shot, Stage, TARGET, Timer, percentile};
use mizzle::{Backend, Detail, Effects, Loader, Options, Pack, Spawn, wgpu};

pub const DT: f64 = 1.0 / 60.0;
/// How long a measurement is repeated for.
const MIN_DURATION: Duration = Duration::from_millis(250);
const FRAMES_IN_FLIGHT: usize = 5;

pub static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    let gpu = Gpu::open().unwrap_or_else(|error| panic!("{error}"));
    println!("on {}", gpu.adapter.get_info().name);
    gpu
});

/// The counts that the adapter can time in a few seconds.
pub fn sizes<const N: usize>(counts: [u32; N]) -> impl Iterator<Item = u32> {
    counts.into_iter().filter(|&count| !GPU.is_software() || count <= 10_000)
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    percentile(&mut samples, 50)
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
    while samples.len() < 5 || start.elapsed() < MIN_DURATION {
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

/// Calls `batch` at least once and for `duration`, and collects what it returns.
fn collect_for<T>(duration: Duration, mut batch: impl FnMut() -> Vec<T>) -> Vec<T> {
    let start = Instant::now();
    let mut samples = batch();
    while start.elapsed() < duration {
        samples.extend(batch());
    }
    samples
}

/// The GPU's milliseconds between the marks that `frame` sets, for hand-written baselines.
pub fn gpu_spans(mut frame: impl FnMut(&mut wgpu::CommandEncoder, &mut Timer)) -> Vec<f64> {
    let Gpu { device, queue, .. } = &*GPU;
    let mut timer = Timer::new(device, queue).expect("the adapter has timestamps");
    let frames = collect_for(MIN_DURATION, || {
        for _ in 0..FRAMES_IN_FLIGHT {
            let mut encoder = device.create_command_encoder(&Default::default());
            frame(&mut encoder, &mut timer);
            timer.resolve(&mut encoder);
            queue.submit([encoder.finish()]);
        }
        timer.wait(&GPU).unwrap()
    });
    (0..frames[0].len())
        .map(|span| median(frames.iter().map(|frame| frame[span]).collect()))
        .collect()
}

/// The GPU's milliseconds of simulation and of drawing, for the frames that `submit` submits.
fn gpu_times(duration: Duration, mut submit: impl FnMut(&mut FrameTimer)) -> (f64, f64) {
    let mut timer = FrameTimer::new(&GPU).expect("the adapter has timestamps");
    let frames = collect_for(duration, || {
        for _ in 0..FRAMES_IN_FLIGHT {
            submit(&mut timer);
        }
        timer.wait(&GPU).unwrap()
    });
    let simulation = median(frames.iter().map(|times| times.simulation_ms).collect());
    let drawing = median(frames.iter().map(|times| times.drawing_ms).collect());
    (simulation, drawing)
}

/// The GPU's milliseconds for drawing alone, with time standing still.
pub fn drawing(fx: &mut Effects, shot: &Shot) -> f64 {
    let mut stage = Stage::new(&GPU.device, Backdrop::Black);
    let (_, drawing) = gpu_times(MIN_DURATION, |timer| {
        stage.submit_frame(&GPU, &mut *fx, shot, Some(timer)).unwrap();
    });
    drawing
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

/// Lets `seconds` pass in whole frames, without submitting anything.
pub fn advance(fx: &mut Effects, seconds: f64) {
    for _ in 0..(seconds / DT) as u32 {
        fx.update(DT);
    }
}

/// Simulates for `warm_up` seconds, then measures.
pub fn cost(fx: &mut Effects, warm_up: f64, draw: bool) -> Cost {
    advance(fx, warm_up);
    cost_for(MIN_DURATION, fx, draw)
}

/// Measures only the next five frames, for effects that soon end.
pub fn brief_cost(fx: &mut Effects) -> Cost {
    cost_for(Duration::ZERO, fx, true)
}

fn cost_for(duration: Duration, fx: &mut Effects, draw: bool) -> Cost {
    let alive = GPU.report(fx, Detail::Counts).unwrap().alive();
    let mut stage = draw.then(|| Stage::new(&GPU.device, Backdrop::Black));
    let mut cpu = Vec::new();
    let (simulation, drawing) = gpu_times(duration, |timer| {
        let update = once(|| fx.update(DT));
        let submission = match &mut stage {
            Some(stage) => stage.submit_frame(&GPU, &mut *fx, &shot(), Some(timer)).unwrap(),
            None => GPU.submit_steps(fx, Some(timer)),
        };
        cpu.push(update + submission.prepare_time.as_secs_f64() * 1e3);
    });
    assert_eq!(fx.faults().next(), None);
    Cost { cpu: median(cpu), simulation, drawing, alive, bytes: fx.usage().simulation_bytes }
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
