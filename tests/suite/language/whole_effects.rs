//! Generated effects, in every way that they can be run, against the plainest way.

use mizzle::glam::{Quat, Vec3};
use mizzle::{Backend, Effects, Loader, Options, Particle, Report, Spawn, tools::explain};

use crate::generator::{effect, programs, storing_everything, torrent};
use crate::rig::{DT, gpu, pack};

/// Building kernels takes a software driver twenty times as long as all the rest.
const ON_GPU_EVERY: u64 = 25;

/// Two instances, which are moved, set and stopped as they run.
fn run(text: &str, backend: Backend, vector_bits: u32, rewrites: bool) -> [Report; 3] {
    let (gpu, pack) = (gpu(), pack(text));
    let options = Options { backend: Some(backend), vector_bits, rewrites, ..Options::default() };
    let loader = Loader::new(Some(&gpu.device).filter(|_| backend == Backend::Gpu), None, options);
    let loaded = loader.load(&pack, &pack.tiers()[0]).strict();
    let mut fx = Effects::from_loaded(loaded.unwrap_or_else(|errors| panic!("{text}\n{errors}")));
    assert!(backend == Backend::Cpu || loader.lack().is_none(), "the device cannot run kernels");
    let moved = fx.spawn("test", Spawn::at([1.0, 2.0, 0.5]).with("flood", 0).seed(1)).unwrap();
    let stopped =
        fx.spawn("test", Spawn::default().with("p", 0.83).with("flood", 0).seed(2)).unwrap();
    [0..1, 1..11, 11..20].map(|steps| {
        for step in steps {
            let turn = Quat::from_rotation_z(step as f32 * 0.05);
            fx.move_to(moved, (Vec3::new(1.0 + step as f32 * 0.07, 2.0, 0.5), turn)).unwrap();
            match step {
                6 => fx.set(moved, "p", 0.71).unwrap(),
                8 => fx.set(stopped, "w", Vec3::Y).unwrap(),
                13 => fx.stop(stopped),
                _ => {}
            }
            fx.update(DT);
        }
        assert_eq!(fx.faults().next(), None, "{text}");
        gpu.report(&mut fx, mizzle::Detail::Particles).unwrap()
    })
}

fn numbers(it: &Particle) -> Vec<f64> {
    let vectors = [it.position, it.velocity.into(), it.color.into()].map(|it| it.to_array());
    let scalars = [it.index as f32, it.age, it.life.unwrap_or(0.0), it.size, it.alpha, it.angle];
    let custom = it.custom.iter().flat_map(|(_, value)| value.components().to_vec());
    vectors.concat().into_iter().chain(scalars.map(f64::from)).chain(custom).collect()
}

/// How many particles were compared, or the first difference.
fn compare(found: &[Report], plain: &[Report]) -> Result<usize, String> {
    let emitters = |reports: &[Report]| -> Vec<_> {
        reports.iter().flat_map(|report| report.emitters.clone()).collect()
    };
    let mut compared = 0;
    for (found, plain) in emitters(found).iter().zip(emitters(plain)) {
        let counts = [found, &plain].map(|it| (it.alive, it.born, it.dropped));
        if counts[0] != counts[1] {
            return Err(format!("{} has {:?}, not {:?}", plain.name, counts[0], counts[1]));
        }
        for (a, b) in found.particles.iter().zip(&plain.particles) {
            let is_near = |(a, b): (f64, f64)| (a - b).abs() <= 1e-3 * (1.0 + b.abs());
            if !numbers(a).into_iter().zip(numbers(b)).all(is_near) {
                return Err(format!("{} has\n{a:?}, not\n{b:?}", plain.name));
            }
            compared += 1;
        }
    }
    Ok(compared)
}

#[test]
fn generated_effects_are_the_same_however_they_are_run() {
    let (seeds, mut compared, mut failures) = (programs(200) as u64, 0, Vec::new());
    let first = std::env::var("MIZZLE_FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    for seed in first..first + seeds {
        let text = effect(seed);
        let plain = run(&storing_everything(&text), Backend::Cpu, 128, false);
        let on_cpu = [128, 256, 512].map(|bits| (Backend::Cpu, bits));
        let on_gpu = (seed % ON_GPU_EVERY == 0).then_some((Backend::Gpu, 128));
        for (backend, bits) in on_cpu.into_iter().chain(on_gpu) {
            for rewrites in [true, false] {
                match compare(&run(&text, backend, bits, rewrites), &plain) {
                    Ok(count) => compared += count as u64,
                    Err(difference) => {
                        println!(
                            "seed {seed}, {backend} {bits}, rewrites {rewrites}: {difference}\n{text}"
                        );
                        failures.push(seed);
                    }
                }
            }
        }
    }
    failures.dedup();
    assert!(failures.is_empty(), "these seeds differ: {failures:?}");
    assert!(compared > seeds * 100, "only {compared} particles were compared");
    println!("{compared} particles were compared");
}

#[test]
fn generated_streams_are_the_same_replayed_as_stepped() {
    let seeds = programs(200) as u64 / ON_GPU_EVERY;
    let is_replayed = |text: &String| {
        let pack = pack(text);
        explain(&pack, "test", &pack.tiers()[0], None).unwrap()[0].bytes_per_particle == 0
    };
    let texts: Vec<_> = (0..seeds).map(torrent).filter(is_replayed).collect();
    assert!(texts.len() as u64 > seeds / 2);
    for text in texts {
        let compared =
            compare(&run(&text, Backend::Gpu, 128, true), &run(&text, Backend::Cpu, 128, false));
        assert!(compared.as_ref().is_ok_and(|&count| count > 0), "{compared:?}\n{text}");
    }
}
