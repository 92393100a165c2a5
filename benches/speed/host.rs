//! What a game pays beside its particles: allocations, triggers and start-up.

use std::{
    alloc::System,
    backtrace::Backtrace,
    process::Command,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use mizzle::glam::Vec3;
use mizzle::stage::{Backdrop, Gpu, Shot, Stage, TARGET};
use mizzle::{Effects, Loader, Options, Pack, Spawn};
use tracking_allocator::{AllocationGroupId, AllocationRegistry, AllocationTracker, Allocator};

use crate::{
    arena::arena,
    measure::{DT, GPU, median, once, repeated},
};

/// Tells a child process which start-up to measure, since a driver remembers shaders in memory too.
const START_UP: &str = "MIZZLE_BENCH_START_UP";

#[global_allocator]
static ALLOCATOR: Allocator<System> = Allocator::system();
static OURS: AtomicUsize = AtomicUsize::new(0);
static WGPUS: AtomicUsize = AtomicUsize::new(0);

/// Counts an allocation as wgpu's if wgpu is anywhere on the stack.
struct AllocationCounter;

impl AllocationTracker for AllocationCounter {
    fn allocated(&self, _: usize, _: usize, _: usize, _: AllocationGroupId) {
        let stack = Backtrace::force_capture().to_string();
        assert!(stack.contains("speed::"), "this binary has been stripped of its symbols");
        let count = if stack.contains("wgpu") { &WGPUS } else { &OURS };
        count.fetch_add(1, Relaxed);
    }

    fn deallocated(
        &self,
        _: usize,
        _: usize,
        _: usize,
        _: AllocationGroupId,
        _: AllocationGroupId,
    ) {
    }
}

fn hit() -> Spawn<'static> {
    Spawn::at([0.0, 1.4, 0.0])
        .with("power", 18.0)
        .with("direction", Vec3::X)
        .with("tint", Vec3::ONE)
}

fn verdict(figure: f64, limit: f64) -> String {
    format!("target {limit}: {}", if figure <= limit { "met" } else { "MISSED" })
}

/// Plays a round of a fight. With `counted`, the effects' allocations are counted. The frame is
/// encoded here, as a game would, so that the stage's allocations stay out of the count.
fn round(fx: &mut Effects, stage: &mut Stage, frames: u32, counted: bool) {
    let Gpu { device, queue, .. } = &*GPU;
    let watched = |work: &mut dyn FnMut()| {
        if counted {
            AllocationRegistry::enable_tracking();
        }
        work();
        AllocationRegistry::disable_tracking();
    };
    let shot = Shot { size: [160, 90], ..Shot::default() };
    for frame in 0..frames {
        let mut encoder = device.create_command_encoder(&Default::default());
        watched(&mut || {
            match frame {
                0 => fx.trigger("ko", Spawn::default()).unwrap(),
                _ if frame % 20 == 0 => fx.trigger("hit", hit()).unwrap(),
                _ if frame % 20 == 10 => fx.trigger("block", Spawn::default()).unwrap(),
                _ => {}
            }
            fx.update(DT);
            fx.prepare(queue, &mut encoder);
        });
        let draw = |encoder: &mut mizzle::wgpu::CommandEncoder, view: &mizzle::View| {
            watched(&mut || fx.render(queue, encoder, view).unwrap());
        };
        stage.render(device, queue, &mut encoder, &shot, draw).unwrap();
        queue.submit([encoder.finish()]);
        GPU.wait().unwrap();
    }
}

pub fn frames() {
    const FRAMES: u32 = 120;
    AllocationRegistry::set_global_tracker(AllocationCounter).unwrap();
    let (pack, mut stage) = (arena(), Stage::new(&GPU.device, Backdrop::Black));
    for tier in [&pack.tiers()[0], &pack.tiers()[2]] {
        let mut fx = Effects::new(&GPU.device, &pack, tier, TARGET).unwrap();
        // The first frame does allocate, which shows that the count can see ours.
        round(&mut fx, &mut stage, 1, true);
        assert!(OURS.swap(0, Relaxed) > 0 && WGPUS.swap(0, Relaxed) > 0);
        for nth in 0..6 {
            round(&mut fx, &mut stage, FRAMES, nth == 5);
        }
        let [ours, wgpus] = [&OURS, &WGPUS].map(|count| count.swap(0, Relaxed) as f64);
        println!(
            "{:<7}allocations in {FRAMES} frames with 12 triggers: {ours} of ours ({}), and {:.0} a frame of wgpu's",
            tier.name,
            verdict(ours, 0.0),
            wgpus / f64::from(FRAMES)
        );

        const TRIGGERS: u32 = 16;
        let each = 1e3 / f64::from(TRIGGERS);
        let mut first_steps = Vec::new();
        let trigger = repeated(|| {
            fx.clear();
            let time = once(|| {
                for _ in 0..TRIGGERS {
                    fx.trigger("hit", hit()).unwrap();
                }
            });
            first_steps.push(once(|| fx.update(0.0)) * each);
            time * each
        });
        println!(
            "{:<7}a trigger of `hit`: {trigger:.2} µs ({}); its births in the next update: {:.1} µs",
            tier.name,
            verdict(trigger, 2.0),
            median(first_steps)
        );
    }
}

/// Effects on the GPU of which no two have the same `born`, `update` or `draw`.
fn twenty_effects() -> Pack {
    let positions = ["in_box(1)", "in_sphere(1)", "on_sphere(1)", "in_disc(1)", "on_ring(1)"];
    let throws =
        ["cone((0, 1, 0), 20deg) * rand(4, 8)", "position * 3", "on_sphere(4)", "in_box(3)"];
    let forces = ["gravity(9)", "drag(size)", "accelerate(-position)", "velocity += sin(position)"];
    let bounds =
        ["", "drag(1)", "collide(ground())", "wrap(-9, 9)", "collide(sphere((0, 3, 0), 1))"];
    let colors = ["1 - t", "t * t", "sin(age)", "rand()", "length(velocity)"];
    let kinds = ["sprite", "streak", "ring", "mesh"];
    let effect = |nth: usize| {
        let (fifth, fourth) = (nth % 5, nth / 5);
        let text = format!(
            "emitter particles {{ rate = 400
                born {{ life = rand(2, 3); position = {}; velocity = {} }}
                update {{ {}\n{} }}
                draw {} {{ color *= {} }} }}",
            positions[fifth],
            throws[fourth],
            forces[fourth],
            bounds[fifth],
            kinds[fourth],
            colors[fifth]
        );
        (format!("effect{nth}.fx"), text)
    };
    Pack::from_files((0..20).map(effect)).unwrap()
}

/// Prints the milliseconds of loading, the milliseconds of the first frame, and the pipelines
/// built.
fn start_once(case: &str) {
    let gpu = Gpu::open().unwrap();
    let device = &gpu.device;
    let (mut stage, mut fx) = (Stage::new(device, Backdrop::Black), None);
    let ready = once(|| {
        let pack = if case.starts_with("arena") { arena() } else { twenty_effects() };
        let loader = Loader::new(Some(device), Some(TARGET), Options::default());
        let load = if case.ends_with("one tier") { Loader::load } else { Loader::load_every_tier };
        fx = Some(Effects::from_loaded(load(&loader, &pack, &pack.tiers()[0]).strict().unwrap()));
    });
    let mut fx = fx.unwrap();
    let first_frame = once(|| {
        for name in fx.pack().clone().effects().keys() {
            fx.trigger(name, Spawn::default()).unwrap();
        }
        fx.update(DT);
        let shot = Shot { size: [640, 360], ..Shot::default() };
        stage.submit_frame(&gpu, &mut fx, &shot, None).unwrap();
        gpu.wait().unwrap();
    });
    assert_eq!(fx.faults().next(), None);
    println!("{ready} {first_frame} {}", fx.usage().pipelines_built);
}

pub fn start_up() {
    if let Ok(case) = std::env::var(START_UP) {
        return start_once(&case);
    }
    for (pack, limit) in [("arena", 150.0), ("20 effects", 250.0)] {
        for case in ["every tier", "one tier"].map(|tiers| format!("{pack}, {tiers}")) {
            let runs = [(); 3].map(|()| -> Vec<f64> {
                let mut child = Command::new(std::env::current_exe().unwrap());
                child.arg("start-up").env(START_UP, &case);
                child.env("__GL_SHADER_DISK_CACHE", "0").env("MESA_SHADER_CACHE_DISABLE", "true");
                let output = child.output().unwrap();
                assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
                let words = String::from_utf8_lossy(&output.stdout);
                words.split_whitespace().filter_map(|word| word.parse().ok()).collect()
            });
            let [ready, first_frame, pipelines] =
                [0, 1, 2].map(|figure| median(runs.iter().map(|run| run[figure]).collect()));
            println!(
                "{case:<24}{pipelines:>4} pipelines ready in {ready:6.1} ms ({}); first frame {first_frame:.1} ms",
                verdict(ready, limit)
            );
        }
    }
}
