//! The arena over a long time, and through many spawns and changes.
//!
//! With `MIZZLE_SOAK` set to a number of hours, each runs in full: see `scripts/soak`.

use std::collections::BTreeMap;

use mizzle::stage::Gpu;
use mizzle::{Backend, Detail, Effects, Loader, Options, Pack, Particle, Spawn, Usage};

use crate::rig::{ARENA_LIGHTS, BOTH, DT, Rig, assert_near, gpu, load_except, shipped};

fn hours() -> Option<u32> {
    std::env::var("MIZZLE_SOAK").ok().map(|hours| hours.parse().unwrap())
}

fn amount(usual: u32, full: u32) -> u32 {
    hours().map_or(usual, |_| full)
}

/// The memory of the whole process, driver included, where the system tells it.
fn resident() -> String {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or_default().trim().into()
}

/// The arena with a tenth of its rain and fog.
fn arena() -> Pack {
    let pack = shipped("arena");
    let mut tiers = pack.tiers().to_vec();
    tiers.iter_mut().flat_map(|tier| tier.budget.values_mut()).for_each(|it| *it /= 10.0);
    pack.with_file("tiers.ron", ron::to_string(&tiers).unwrap()).unwrap()
}

/// An edit, a return to the best tier, and the loss of the device.
fn disturb(rig: &mut Rig, backend: Option<Backend>, nth: u32) {
    let pack = arena();
    let rain =
        pack.source("rain.fx").unwrap().text.replace("rand(0.25,", &format!("rand(0.25{nth},"));
    let pack = pack.with_file("rain.fx", rain).unwrap();
    rig.fx.reload(&pack).unwrap();
    rig.steps(5).fx.set_tier(&pack.tiers()[0]).unwrap();
    if backend.is_none() {
        rig.gpu.device.destroy();
        rig.steps(5).gpu = Gpu::open().unwrap();
        let loader = Loader::new(Some(&rig.gpu.device), None, Options::default());
        rig.fx.apply(loader.load(&pack, &pack.tiers()[0]));
    }
}

/// A standing population's number, the cells of 2 m that it fills, its mean speed, how much that
/// changes in a step, and the share of it that moves by just its velocity.
fn measure(before: &[Particle], after: &[Particle]) -> [f64; 5] {
    let earlier: BTreeMap<_, _> = before.iter().map(|it| (it.index, it)).collect();
    let pairs: Vec<_> =
        after.iter().filter_map(|it| Some((*earlier.get(&it.index)?, it))).collect();
    let mean = |of: &dyn Fn(&Particle, &Particle) -> f64| {
        pairs.iter().map(|(a, b)| of(a, b)).sum::<f64>() / pairs.len() as f64
    };
    let cell = |it: &Particle| (it.position / 2.0).floor().as_ivec3().to_array();
    [
        after.len() as f64,
        after.iter().map(cell).collect::<std::collections::BTreeSet<_>>().len() as f64,
        mean(&|_, b| b.velocity.length().into()),
        mean(&|a, b| a.velocity.distance(b.velocity).into()),
        mean(&|a, b| {
            let moved = b.position.distance(a.position + b.velocity.as_dvec3() * DT) < 1e-5;
            f64::from(moved && (f64::from(b.age - a.age) - DT).abs() < 1e-5)
        }),
    ]
}

/// Plays with a blow in every second.
fn pass(rig: &mut Rig, seconds: u32) {
    for second in 0..seconds {
        let event = if second % 120 == 0 { "ko" } else { ["hit", "block"][second as usize % 2] };
        rig.fx.trigger(event, Spawn::at([0.0, 1.4, 0.0])).unwrap();
        rig.gpu.clone().report(&mut rig.steps(60).fx, Detail::Counts).unwrap();
    }
}

/// Plays for `seconds`, and measures the rain and the fog over the last ten.
fn play(rig: &mut Rig, seconds: u32) -> [[f64; 5]; 2] {
    pass(rig, seconds - 10);
    let mut means = [[0.0; 5]; 2];
    for _ in 0..10 {
        rig.steps(59);
        let [before, after] = [rig.report(), rig.steps(1).report()];
        for (means, name) in means.iter_mut().zip(["drops", "wisps"]) {
            let [before, after] = [&before, &after].map(|it| &it.emitter(name).unwrap().particles);
            means.iter_mut().zip(measure(before, after)).for_each(|(mean, it)| *mean += it / 10.0);
        }
    }
    means
}

fn stays_as_it_began(backend: Option<Backend>) {
    let (gpu, pack) = (Gpu::open().unwrap(), arena());
    let options = Options { backend, ..Options::default() };
    let fx = load_except(&gpu, &pack, None, options, ARENA_LIGHTS);
    let mut rig = Rig::around(gpu, fx);
    let (first, bytes) = (play(&mut rig, amount(12, 60)), rig.fx.usage().simulation_bytes);
    println!("at first: {first:.5?}, {bytes} bytes");
    for period in 1..=hours().unwrap_or(1) {
        // A software driver would take hours, so the kernels get the last minute of each.
        let kept = if backend.is_none() { amount(12, 60) } else { amount(12, 3600) };
        rig.fx.set_tier(&pack.tiers()[2]).unwrap();
        pass(&mut rig, amount(13, 3601) - kept);
        disturb(&mut rig, backend, period);
        let now = play(&mut rig, kept);
        println!(
            "after period {period}: {now:.5?}, {} bytes, {}",
            rig.fx.usage().simulation_bytes,
            resident()
        );
        for (now, first) in now.iter().zip(first) {
            for ((now, first), share) in now.iter().zip(first).zip([1e-9, 0.15, 0.35, 0.5, 0.01]) {
                assert_near(*now, first, first * share + 1e-6);
            }
        }
        assert!(rig.fx.usage().simulation_bytes <= bytes * 2 && rig.fx.faults().next().is_none());
    }
}

#[test]
fn the_arena_stays_as_dense_and_as_smooth_on_the_cpu() {
    stays_as_it_began(Some(Backend::Cpu));
}

#[test]
fn the_arena_stays_as_dense_and_as_smooth_on_the_gpu() {
    stays_as_it_began(None);
}

fn tell_of_memory(nth: u32, turns: u32) {
    if (nth + 1).is_multiple_of(turns / 5) {
        println!("after {} turns: {}", nth + 1, resident());
    }
}

/// Nothing is higher at any time than it was in the first `early` of the turns.
#[track_caller]
fn assert_flat(usages: &[Usage], early: usize) {
    let most = |usages: &[Usage]| {
        let parts: [fn(&Usage) -> u64; 4] = [
            |it| it.instances as u64,
            |it| it.simulation_bytes,
            |it| it.drawing_bytes,
            |it| it.pipelines as u64,
        ];
        parts.map(|part| usages.iter().map(part).max().unwrap())
    };
    let (before, after) = (most(&usages[..early]), most(&usages[early..]));
    println!("instances, bytes, bytes for drawing and pipelines: {before:?}, then {after:?}");
    assert!(after.iter().zip(before).all(|(&after, before)| after <= before));
}

#[test]
fn one_shots_leave_nothing_behind() {
    let text = "emitter a { burst = 20; born { life = 0.05; velocity = on_sphere(9) }; died { emit(b) }; draw streak {} }
        emitter b { born { life = 0.05 }; update { collide(ground()) }; draw sprite { blend = over } }";
    for backend in BOTH {
        let mut rig = Rig::new(&crate::rig::pack(text), backend);
        let frames = amount(25, 1000);
        let usages = (0..frames).map(|nth| {
            tell_of_memory(nth, frames);
            (0..100).for_each(|_| rig.fx.trigger("test", Spawn::default()).unwrap());
            assert!(rig.steps(2).picture().lit() > 0);
            rig.fx.usage()
        });
        assert_flat(&usages.collect::<Vec<_>>(), 10);
        assert_eq!(rig.steps(10).counts("b"), [0, u64::from(frames) * 2000, 0]);
        assert_eq!(rig.fx.usage().instances, 0);
    }
}

#[test]
fn reloads_and_tier_changes_leave_memory_and_pipelines_flat() {
    // No two are the same text, and each needs other kernels than the one before.
    let version = |nth: u32| {
        let update = ["gravity(3)", "drag(2); size += 0.01", "velocity.x = sin(age)"];
        let (update, rate) = (update[nth as usize % 3], 100 + nth % 5);
        crate::rig::pack(&format!(
            "emitter a {{ rate = {rate}; born {{ life = 0.2 }}; update {{ {update} }}; died {{ emit(b) }} }}
            emitter b {{ born {{ life = 0.1; size = 0.3{nth} }}; draw sprite {{ blend = over }} }}"
        ))
    };
    let mut rig = Rig::new(&version(0), None);
    (0..3).for_each(|_| _ = rig.start(Spawn::default()));
    rig.steps(20);
    // Every pairing of kernels, rate and tier has come up after 60 turns.
    let reloads = amount(120, 1000);
    let usages = (0..reloads).map(|nth| {
        tell_of_memory(nth, reloads);
        rig.fx.reload(&version(nth)).unwrap();
        if nth % 5 == 4 {
            rig.fx.set_tier(rig.fx.pack().tiers()[nth as usize / 5 % 4].clone()).unwrap();
        }
        assert!(rig.steps(15).picture().lit() > 0);
        rig.fx.usage()
    });
    assert_flat(&usages.collect::<Vec<_>>(), 60);
}

#[test]
fn the_arena_changes_tier_without_building_or_growing() {
    let (gpu, pack) = (gpu(), arena());
    let loader = Loader::new(Some(&gpu.device), None, Options::default());
    let mut fx = Effects::from_loaded(loader.load_every_tier(&pack, &pack.tiers()[0]));
    let built = fx.usage().pipelines_built;
    let usages = (0..amount(12, 200) as usize).map(|nth| {
        fx.set_tier(&pack.tiers()[nth % 4]).unwrap();
        fx.update(0.1);
        gpu.report(&mut fx, Detail::Counts).unwrap();
        fx.usage()
    });
    assert_flat(&usages.collect::<Vec<_>>(), 8);
    assert_eq!(fx.usage().pipelines_built, built);
}
