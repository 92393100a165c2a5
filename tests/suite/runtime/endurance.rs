//! Long runs, odd clocks and many changes.

use mizzle::stage::Gpu;
use mizzle::{Backend, Group, Options, Spawn, wgpu};

use crate::rig::{BOTH, Rig, assert_at, assert_near, on_both, pack};

const SPARKLER: &str =
    "emitter a { rate = 30; born { velocity = on_sphere(2) }; update { gravity(2); turbulence() }
    draw trail { size = 0.2; alpha = noise(position + time) + 1 } }";

#[test]
fn a_pause_changes_nothing_and_slow_time_ends_in_the_same_place() {
    on_both(SPARKLER, |rig| {
        rig.fx.update(0.31);
        rig.fx.set_group_speed(Group::DEFAULT, 0.0);
        let (particles, picture) = (rig.particles("a"), rig.picture());
        assert!(picture.lit() > 10);
        assert!(rig.steps(600).picture() == picture);
        assert_eq!(rig.particles("a"), particles);
        rig.fx.set_group_speed(Group::DEFAULT, 0.1);
        let backend = rig.emitter("a").backend;
        assert_eq!(
            rig.steps(414).particles("a"),
            Rig::started(SPARKLER, backend).steps(60).particles("a")
        );
    });
}

#[test]
fn after_seven_days_ages_births_and_waves_are_as_exact_as_at_first() {
    const WEEK: f64 = 7.0 * 86_400.0;
    let text = "emitter a { rate = 50; born { velocity.x = 1 }; draw sprite { position = (sin(index * 0 + age * 0.1 + time * 3) * 2, 0, 0); size = 0.5 } }";
    for backend in BOTH {
        let mut rig = Rig::new(&pack(text), backend);
        rig.start(Spawn::default().age(WEEK));
        let sums = (0..12).map(|_| {
            rig.fx.update(1.0 / 144.0);
            rig.picture()
                .0
                .enumerate_pixels()
                .map(|(x, _, pixel)| x as f32 * pixel[0])
                .sum::<f32>()
                .to_bits()
        });
        assert_eq!(sums.collect::<std::collections::BTreeSet<_>>().len(), 12);
        let particles = rig.steps(55).particles("a");
        assert_eq!(particles.len(), 50);
        for (particle, nth) in particles.iter().rev().zip(0..) {
            assert_eq!(particle.index, (WEEK as u32 + 1) * 50 - 1 - nth);
            assert_near(particle.age, f64::from(nth) / 50.0, 1e-5);
            assert_at(particle.position, [f64::from(nth) / 50.0, 0.0, 0.0], 1e-5);
        }
    }
}

#[test]
fn an_hour_of_frames_takes_exactly_an_hour_of_steps() {
    let mut rig =
        Rig::undrawn(&pack("emitter a { burst = 1; born { life = forever } }"), Some(Backend::Gpu));
    rig.start(Spawn::default());
    (0..3600 * 24).for_each(|_| rig.fx.update(1.0 / 24.0));
    assert_eq!(rig.particles("a")[0].age.round(), 3600.0);
    assert_near(rig.particles("a")[0].age, 3600.0, 0.001);
}

#[test]
fn a_dispatch_past_one_dimension_visits_each_particle_once() {
    let gpu = Gpu::open_with(wgpu::Limits {
        max_compute_workgroups_per_dimension: 20,
        ..Default::default()
    })
    .unwrap();
    let text = "emitter a { count = 20001; update { size += 1; emit(b, 1) } }\nemitter b { born { life = 0.01; size = parent.index } }";
    let mut rig = Rig::on(gpu, &pack(text), Options::default());
    rig.start(Spawn::default());
    let report = rig.steps(2).report();
    assert!(report.emitters[0].particles.iter().map(|it| it.size).eq([2.1; 20_001]));
    assert!(report.emitters[1].particles.iter().map(|it| it.size as u32).eq(0..20_001));
}

#[test]
fn degenerate_particles_live_on_and_draw_nothing_that_is_not_finite() {
    let text = "emitter a { burst = 4; update { attract((0, 0, 0)); vortex(); collide(sphere((0, 0, 0), 0) + 1) }
        draw streak { size = t - 0.5 }; draw trail {}; draw ribbon {}; draw ring { size = 0 }
        draw sprite { face = velocity; color = 1e30 * 1e30 * (index + 1); alpha = -1 / age }
        draw mesh { scale = t - 0.5; lit = true } }";
    on_both(text, |rig| {
        for _ in 0..3 {
            assert!(rig.picture().0.iter().all(|channel| channel.is_finite() && *channel >= 0.0));
            assert_eq!(rig.counts("a"), [4, 4, 0]);
            rig.steps(29);
        }
    });
}

#[test]
fn births_past_the_memory_limit_are_dropped_and_counted() {
    let text = "param n = 10 in 0..1e8\nemitter a { burst = n; born { velocity = on_sphere() }; update { collide(ground()) } }";
    for backend in BOTH {
        let options =
            Options { backend: Some(backend), memory_limit: 1 << 18, ..Options::default() };
        let mut rig = Rig::on(crate::rig::gpu(), &pack(text), options);
        (0..3).for_each(|_| _ = rig.start(Spawn::default().with("n", 1e8)));
        let [alive, born, dropped] = rig.steps(1).counts("a");
        assert!(alive > 5000 && (born, dropped) == (300_000_000, born - alive));
        assert!(rig.emitter("a").bytes < 5 << 16);
    }
}
