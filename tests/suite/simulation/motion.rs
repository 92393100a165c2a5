//! Motion against closed forms.

use mizzle::{Backend, Spawn};

use crate::rig::{BOTH, DT, Rig, assert_at, assert_near, on_both, pack};

#[test]
fn a_throw_follows_its_sum() {
    let text =
        "emitter a { burst = 1; born { life = 9; velocity = (2, 5, 0) }; update { gravity(10) } }";
    on_both(text, |rig| {
        let particle = &rig.steps(60).particles("a")[0];
        // Each step moves by the velocity after its own gravity: 1 + 2 + ... + 60 parts.
        assert_at(particle.position, [2.0, 5.0 - 10.0 * DT * DT * 1830.0, 0.0], 1e-4);
        assert_at(particle.velocity, [2.0, -5.0, 0.0], 1e-4);
        assert_near(particle.age, 1.0, 1e-6);
    });
}

#[test]
fn drag_is_exponential_and_never_turns_a_particle_round() {
    let text = "emitter a { burst = 2; born { life = 9; velocity.x = 10 }; update { drag(if index == 0 { 2 } else { 1000 }) } }";
    on_both(text, |rig| {
        let particles = rig.steps(60).particles("a");
        assert_near(particles[0].velocity.x, 10.0 * (-2.0f64).exp(), 1e-3);
        assert!((0.0..1e-6).contains(&particles[1].velocity.x));
    });
}

#[test]
fn a_life_of_one_ends_on_step_sixty() {
    on_both("emitter a { burst = 5 }", |rig| {
        assert_eq!(rig.steps(59).counts("a"), [5, 5, 0]);
        assert_eq!(rig.steps(1).counts("a"), [0, 5, 0]);
        assert!(rig.steps(2).is_finished());
    });
}

#[test]
fn debris_bounces_lower_each_time_and_comes_to_rest() {
    let text = "emitter a { burst = 1; born { life = 9; size = 0.2; position.y = 2.1 }
        update { gravity(10); collide(ground(), bounce: 0.5) } }";
    on_both(text, |rig| {
        let heights: Vec<_> = (0..80).map(|_| rig.steps(1).particles("a")[0].position.y).collect();
        assert!(heights.iter().all(|&height| height > 0.0999));
        // Half the speed gives a quarter of the height.
        assert_near(heights[45..].iter().copied().fold(0.0, f64::max), 0.1 + 0.5, 0.06);
        let rested = &rig.steps(200).particles("a")[0];
        assert_at(rested.position, [0.0, 0.1, 0.0], 1e-4);
        assert_at(rested.velocity, [0.0; 3], 1e-4);
    });
}

#[test]
fn collide_follows_the_normal_of_any_solid() {
    let text = "emitter a { burst = 1; attr impact = 0
        born { life = 9; size = 0; position = (-3, 0.7071, 0); velocity.x = 4 }
        update { impact += collide(sphere((0, 0, 0), 1), bounce: 1) } }";
    on_both(text, |rig| {
        let particle = &rig.steps(60).particles("a")[0];
        assert_at(particle.velocity, [0.0, 4.0, 0.0], 0.25);
        assert_near(particle.custom[0].1.components()[0], 4.0 * 0.5f64.sqrt(), 0.1);
    });
}

#[test]
fn wrap_keeps_a_population_in_its_box() {
    let text = "emitter a { count = 1; born { velocity = (0, -3, 0); position.y = 1 }; update { wrap((-1, 0, -1), (1, 2, 1)) } }";
    on_both(text, |rig| {
        let particle = &rig.steps(150).particles("a")[0];
        assert_at(particle.position, [0.0, (1.0 - 7.5f64).rem_euclid(2.0), 0.0], 1e-4);
        assert_eq!(particle.life, None);
    });
}

#[test]
fn the_frame_rate_changes_nothing() {
    let text = "emitter a { rate = 70; born { life = 2; velocity = on_sphere(3) }; update { turbulence(2); drag(rand()) } }";
    for backend in BOTH {
        let runs = [24, 60, 144].map(|fps| {
            let mut rig = Rig::started(text, backend);
            (0..fps).for_each(|_| rig.fx.update(1.0 / f64::from(fps)));
            rig.particles("a")
        });
        assert_eq!(runs[0].len(), 70);
        assert!(runs[0] == runs[1] && runs[1] == runs[2]);
    }
}

#[test]
fn a_slow_drift_survives_far_from_the_origin() {
    let text = "emitter a { burst = 1; born { life = 9; velocity.x = 0.1 }; update { collide(ground(-5)) } }";
    for backend in BOTH {
        let mut rig = Rig::new(&pack(text), backend);
        rig.start(Spawn::at([100_000.0, 0.0, 0.0]));
        assert_at(rig.steps(60).particles("a")[0].position, [100_000.1, 0.0, 0.0], 1e-3);
        rig.fx.shift_origin([-100_000.0, 0.0, 0.0].into()).unwrap();
        assert_at(rig.steps(60).particles("a")[0].position, [0.2, 0.0, 0.0], 1e-3);
    }
}

#[test]
fn nothing_that_is_stored_overflows() {
    let text = "emitter a { burst = 20; born { life = 9; velocity = normalize((0, 0, 0)) + 1e20 }
        update { velocity *= 1e10; size = sqrt(-size) / 0 + log(0) } }";
    on_both(text, |rig| {
        for _ in 0..4 {
            let particles = rig.steps(1).particles("a");
            assert_eq!(particles.len(), 20);
            assert!(particles.iter().all(|it| it.position.is_finite()
                && it.velocity.is_finite()
                && it.size.is_finite()));
        }
    });
}

#[test]
fn bad_times_change_nothing_and_a_stall_is_bounded() {
    let mut rig = Rig::started("emitter a { rate = 100; born { life = 9 } }", Backend::Cpu);
    [-1.0, f64::NAN, f64::INFINITY].into_iter().for_each(|seconds| rig.fx.update(seconds));
    assert_eq!(rig.counts("a"), [0; 3]);
    rig.fx.update(600.0);
    assert_eq!(rig.counts("a"), [50, 50, 0]);
}
