//! How many particles are born, when and where.

use std::f64::consts::TAU;

use mizzle::glam::{DVec3, Quat, Vec3};
use mizzle::{Pose, Spawn};

use crate::rig::{BOTH, DT, Rig, assert_at, assert_near, on_both, pack};

#[test]
fn a_burst_is_there_before_any_time_has_passed() {
    on_both("emitter a { burst = 2.6; born { position.x = nth } }", |rig| {
        let places: Vec<_> =
            rig.particles("a").iter().map(|it| (it.index, it.position.x, it.age)).collect();
        assert_eq!(places, [(0, 0.0, 0.0), (1, 1.0, 0.0), (2, 2.0, 0.0)]);
    });
}

#[test]
fn rates_carry_their_fractions() {
    let text = "emitter a { rate = 0.5 }\nemitter b { rate = 7 }\nemitter c { rate = 1000 }";
    on_both(text, |rig| {
        let report = rig.steps(600).report();
        assert_eq!(report.emitters.iter().map(|it| it.born).collect::<Vec<_>>(), [5, 70, 10_000]);
        assert_eq!((report.emitters[2].alive, report.emitters[2].dropped), (1000, 0));
    });
}

#[test]
fn delay_every_and_duration_set_the_times() {
    on_both(
        "emitter a { burst = 3; every = 0.25; delay = 0.11; duration = 1; born { life = 2; position.x = nth } }",
        |rig| {
            assert_eq!(rig.steps(6).counts("a"), [0; 3]);
            let particles = rig.steps(84).particles("a");
            assert_eq!(particles.len(), 12);
            for (particle, index) in particles.iter().zip(0..) {
                assert_near(particle.age, 1.5 - 0.11 - 0.25 * f64::from(index / 3), 1e-5);
                assert_eq!(particle.position.x, f64::from(index % 3));
            }
            assert!(rig.steps(100).is_finished());
        },
    );
}

#[test]
fn prewarm_gives_what_waiting_would() {
    let text = |prewarm| {
        format!(
            "emitter a {{ rate = 30; prewarm = {prewarm}; born {{ velocity = on_sphere(2) }}; update {{ gravity() }} }}"
        )
    };
    for backend in BOTH {
        let (warmed, waited) = (
            Rig::started(&text(5), backend).particles("a"),
            Rig::started(&text(0), backend).steps(300).particles("a"),
        );
        assert_eq!((warmed.len(), waited.len()), (30, 30));
        for (warmed, waited) in warmed.iter().zip(&waited) {
            assert_eq!(warmed.index, waited.index);
            assert_at(warmed.position, waited.position.into(), 1e-4);
        }
    }
}

#[test]
fn a_capacity_replaces_the_oldest_and_counts_only_the_living() {
    let text = "emitter flood { burst = 1000; capacity = 100; born { position.x = index } }
        emitter stream { rate = 60; capacity = 10; born { life = if index % 2 == 0 { 9 } else { 0.05 } } }
        emitter neighbour { burst = 7 }";
    on_both(text, |rig| {
        let flood = rig.steps(30).emitter("flood");
        assert_eq!((flood.alive, flood.born, flood.dropped), (100, 1000, 900));
        assert!(flood.particles.iter().map(|it| it.position.x).eq((900..1000).map(f64::from)));
        assert_eq!(rig.counts("stream"), [5 + 2, 30, 10]);
        assert_eq!(rig.counts("neighbour"), [7, 7, 0]);
    });
}

#[test]
fn a_mortal_population_is_reborn_with_new_values_until_it_is_stopped() {
    on_both("emitter a { count = 300; born { life = 0.5; position.x = rand() } }", |rig| {
        let first = rig.particles("a");
        let second = rig.steps(45).particles("a");
        assert_eq!(rig.counts("a"), [300, 600, 0]);
        assert!(second.iter().map(|it| it.index).eq(300..600));
        assert!(
            first
                .iter()
                .zip(&second)
                .all(|(a, b)| a.position != b.position && (b.age - 0.25).abs() < 1e-5)
        );
        rig.stop();
        assert_eq!(rig.steps(14).counts("a"), [300, 600, 0]);
        assert_eq!(rig.steps(1).counts("a"), [0, 600, 0]);
        assert!(rig.steps(20).is_finished());
    });
}

#[test]
fn immortals_linger_after_a_stop() {
    on_both(
        "emitter a { count = 3; linger = 0.5; update { alpha = 1 - since_stop * 2 } }",
        |rig| {
            rig.steps(10).stop();
            assert_near(rig.steps(15).particles("a")[0].alpha, 0.5, 1e-5);
            assert_eq!(rig.steps(14).counts("a")[0], 3);
            assert!(rig.steps(1).is_finished());
        },
    );
}

#[test]
fn live_amounts_grow_and_shrink_without_losing_a_particle() {
    let text = "param n = 10 in 0..5000
        emitter standing { count = n; born { velocity.x = 1 } }
        emitter stream { rate = n * 6; born { life = 5; position.y = index; velocity.x = 1 } }";
    on_both(text, |rig| {
        rig.steps(60).set("n", 9999);
        let [standing, stream] = &rig.steps(6).report().emitters[..] else { panic!() };
        assert_eq!((standing.alive, stream.alive, stream.dropped), (5000, 60 + 3000, 0));
        assert_near(standing.particles[9].position.x, 1.1, 1e-5);
        assert_near(standing.particles[10].position.x, 5.0 * DT, 1e-5);
        assert!(stream.particles.iter().all(|it| it.position.y == f64::from(it.index)
            && (it.position.x - f64::from(it.age)).abs() < 1e-5));
        rig.set("n", 4);
        assert_eq!(rig.steps(1).counts("standing")[0], 4);
    });
}

#[test]
fn triggers_of_one_frame_stay_apart_with_their_own_values() {
    let text = "param push = (0, 0, 0)\nemitter a { burst = 50; born { velocity = push; color = on_sphere() }; update { color += on_sphere(0.1) } }";
    for backend in BOTH {
        let mut rig = Rig::new(&pack(text), backend);
        for nth in 0..100 {
            rig.fx
                .trigger(
                    "test",
                    Spawn::at([nth as f32, 0.0, 0.0]).with("push", Vec3::Y * nth as f32),
                )
                .unwrap();
        }
        let particles = rig.steps(6).particles("a");
        assert_eq!(particles.len(), 5000);
        for (burst, nth) in particles.chunks(50).zip(0..) {
            burst.iter().for_each(|it| {
                assert_at(it.position, [nth.into(), f64::from(nth) * 0.1, 0.0], 1e-4)
            });
        }
        assert!(
            (particles.iter().step_by(50).map(|it| it.color).sum::<Vec3>() / 100.0).length() < 0.3
        );
    }
}

#[test]
fn a_fast_emitter_spreads_its_births_along_its_path() {
    on_both("emitter a { rate = 1000 }\nemitter b { per_meter = 10 }", |rig| {
        for frame in 1..=6 {
            rig.fx.move_to(rig.handle, DVec3::X * f64::from(frame) * 100.0 / 30.0).unwrap();
            rig.fx.update(1.0 / 30.0);
        }
        for name in ["a", "b"] {
            let particles = rig.particles(name);
            assert_eq!(particles.len(), 200);
            particles
                .windows(2)
                .for_each(|pair| assert_near(pair[1].position.x - pair[0].position.x, 0.1, 1e-3));
        }
    });
}

#[test]
fn a_blade_leaves_a_round_arc_at_thirty_frames_a_second() {
    on_both("emitter tip { rate = 600; born { position.x = 1 } }", |rig| {
        for frame in 0..=10 {
            let turn = Quat::from_rotation_y((TAU * f64::from(frame) / 10.0) as f32);
            rig.fx.move_to(rig.handle, (turn * Vec3::X, turn)).unwrap();
            rig.fx.update(if frame == 0 { 0.0 } else { 1.0 / 30.0 });
        }
        // A straight path between frames would dip to 1.95. The first frame has no curve to follow.
        rig.particles("tip")[20..]
            .iter()
            .for_each(|it| assert_near(it.position.length(), 2.0, 0.012));
    });
}

#[test]
fn a_teleport_leaves_nothing_on_the_way() {
    on_both("emitter a { rate = 600; per_meter = 5 }", |rig| {
        rig.steps(3).stop();
        rig.fx.teleport(rig.handle, [1000.0, 0.0, 0.0]).unwrap();
        rig.fx.resume(rig.handle);
        let places: Vec<_> = rig.steps(3).particles("a").iter().map(|it| it.position.x).collect();
        assert_eq!(places, [[0.0; 30], [1000.0; 30]].concat());
    });
}

#[test]
fn the_instance_turns_scales_and_mirrors_births() {
    let text = "emitter world { burst = 1; born { position.x = 1; velocity.z = -1 } }
        emitter riding { burst = 1; space = local; born { position.x = 1 }; update { color = to_world(position); velocity = instance.velocity * 0 } }
        emitter speed { burst = 1; update { color = instance.velocity } }";
    for backend in BOTH {
        let mut rig = Rig::new(&pack(text), backend);
        let pose = Pose {
            position: DVec3::Y,
            rotation: Quat::from_rotation_y(90f32.to_radians()),
            scale: Vec3::new(-2.0, 1.0, 1.0),
        };
        rig.start(Spawn::at(pose));
        let world = &rig.particles("world")[0];
        assert_at(world.position, [0.0, 1.0, 2.0], 1e-5);
        assert_at(world.velocity, [-1.0, 0.0, 0.0], 1e-5);
        rig.fx.move_to(rig.handle, Pose { position: DVec3::Y * 1.5, ..pose }).unwrap();
        let riding = &rig.steps(1).particles("riding")[0];
        assert_at(riding.position, [1.0, 0.0, 0.0], 0.0);
        assert_at(riding.color, [0.0, 1.5, 2.0], 1e-5);
        assert_at(rig.particles("speed")[0].color, [0.0, 30.0, 0.0], 1e-3);
    }
}

#[test]
fn a_prewarmed_emitter_waits_for_its_delay_and_a_duration_ends_immortals() {
    let text = "emitter a { rate = 10; delay = 0.5; prewarm = 1; born { life = 9 } }\nemitter b { count = 2; duration = 0.25; linger = 0.25 }";
    on_both(text, |rig| {
        assert_eq!((rig.steps(29).counts("a")[0], rig.counts("b")[0]), (0, 2));
        assert_eq!((rig.steps(1).counts("a")[0], rig.counts("b")[0]), (10, 0));
    });
}

#[test]
fn a_birth_can_inherit_the_velocity_of_a_turned_instance() {
    on_both("emitter a { rate = 60; born { inherit_velocity(0.5) } }", |rig| {
        let turn = Quat::from_rotation_y(1.0);
        rig.fx.teleport(rig.handle, (Vec3::ZERO, turn)).unwrap();
        rig.fx.move_to(rig.handle, (Vec3::X * 0.1, turn)).unwrap();
        assert_at(rig.steps(1).particles("a")[0].velocity, [3.0, 0.0, 0.0], 1e-3);
    });
}

#[test]
fn a_life_that_is_a_remainder_has_a_bound() {
    for (life, alive) in [("index % 2", 90), ("mod(index, 2)", 90), ("fract(index / 2) * 2", 90)] {
        on_both(&format!("emitter a {{ rate = 60; born {{ life = 0.995 + {life} }} }}"), |rig| {
            let [found, born, dropped] = rig.steps(300).counts("a");
            assert!(found.abs_diff(alive) <= 1 && (born, dropped) == (300, 0), "{life}: {found}");
        });
    }
}

#[test]
fn the_reborn_keep_their_index_through_a_change_of_count() {
    let text = "param n = 4 in 0..9
        emitter a { count = n; born { life = 0.5; size = index }; update { alpha = index } }";
    on_both(text, |rig| {
        rig.steps(40).set("n", 3);
        let particles = rig.steps(2).particles("a");
        let found: Vec<_> =
            particles.iter().map(|it| [it.index as f32, it.size, it.alpha]).collect();
        assert_eq!(found, [[4.0; 3], [5.0; 3], [6.0; 3]]);
    });
}
