//! Events, handles, keys and time.

use mizzle::glam::{DVec3, Vec3};
use mizzle::{Detail, Error, Group, Handle, Options, Pack, Spawn};

use super::screen::*;
use crate::rig::{BOTH, DT, Rig, assert_at, assert_near, gpu, on_both, pack};

const DART: &str = "param speed = 1 in 0..10
    emitter dart { burst = 1; born { life = 2; position.y = rand() }; update { velocity.x = speed } }";
const STREAM: &str = "param tint = (1, 0, 0)
    emitter stream { rate = 60; born { life = 0.5; color = tint; size = 1 }; draw sprite { } }";

fn travelled(rig: &mut Rig, handle: Handle) -> f64 {
    rig.particles("dart").iter().find(|it| it.instance == handle).unwrap().position.x
}

#[test]
fn an_event_starts_its_effects_and_a_wrong_name_lists_the_right_ones() {
    let events = r#"(events: {"hit": ["test", "stream"]})"#;
    let pack =
        Pack::from_files([("pack.ron", events), ("test.fx", DART), ("stream.fx", STREAM)]).unwrap();
    let mut rig = Rig::new(&pack, None);
    let mut refusal = |event, spawn| rig.fx.trigger(event, spawn).unwrap_err();
    assert!(
        matches!(refusal("hot", Spawn::default()), Error::Name(it) if it.to_string().contains("`hit`, `stream`, `test`"))
    );
    assert!(
        matches!(refusal("hit", Spawn::default().with("sped", 1.0)), Error::Name(it) if it.to_string().contains("`speed`, `tint`"))
    );
    assert!(matches!(refusal("hit", Spawn::default().with("speed", Vec3::X)), Error::Value(_)));
    assert!(matches!(refusal("hit", Spawn::at([f32::NAN; 3])), Error::Value(_)));
    assert_eq!(rig.fx.usage().instances, 0);

    rig.fx
        .trigger("hit", Spawn::at([5.0, 0.0, 0.0]).with("speed", 99.0).with("tint", Vec3::Z))
        .unwrap();
    assert_near(rig.steps(6).particles("dart")[0].position.x, 6.0, 1e-3);
    assert_eq!(rig.particles("stream")[0].color, Vec3::Z);
}

#[test]
fn a_handle_moves_sets_and_stops_and_is_harmless_once_stale() {
    on_both(STREAM, |rig| {
        let handle = rig.handle;
        rig.fx.move_to(handle, [6.0, 0.0, 0.0]).unwrap();
        rig.fx.update(0.1);
        rig.fx.teleport(handle, [1000.0, 0.0, 0.0]).unwrap();
        rig.set("tint", Vec3::Y);
        let particles = rig.steps(2).particles("stream");
        assert_eq!(particles.len(), 8);
        for (particle, x) in particles.iter().zip([1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 1000.0, 1000.0]) {
            assert_at(particle.position, [x, 0.0, 0.0], 1e-2);
            assert_eq!(particle.color, if x < 10.0 { Vec3::X } else { Vec3::Y });
        }
        rig.stop();
        assert!(!rig.steps(29).is_finished() && rig.steps(4).is_finished());

        let other = rig.fx.spawn("test", Spawn::default()).unwrap();
        rig.fx.kill(handle);
        rig.fx.stop(handle);
        rig.fx.set_speed(handle, 0.0);
        assert_eq!(rig.fx.teleport(handle, [9.0; 3]).and(rig.fx.set(handle, "none", 1.0)), Ok(()));
        assert_eq!(rig.steps(6).counts("stream")[0], 6);
        rig.fx.kill(other);
        assert_eq!(rig.counts("stream")[0], 0);
    });
}

#[test]
fn a_hit_stop_freezes_one_group_while_the_rest_go_on() {
    on_both(DART, |rig| {
        let (free, fight) = (rig.handle, Group(1));
        rig.fx.set_group_speed(fight, 0.0);
        let [frozen, slow] = [(); 2].map(|()| rig.start(Spawn::default().group(fight)));
        rig.steps(30);
        assert_near(travelled(rig, free), 0.5, 1e-3);
        assert_near(travelled(rig, frozen), 0.0, 0.0);
        rig.fx.set_group_speed(fight, 0.5);
        rig.fx.set_speed(slow, 0.2);
        rig.steps(60);
        assert_near(travelled(rig, frozen), 0.5, 1e-3);
        assert_near(travelled(rig, slow), 0.1, 1e-3);
    });
}

#[test]
fn a_hidden_instance_is_not_drawn_and_goes_on() {
    on_both(STREAM, |rig| {
        rig.fx.set_visible(rig.handle, false);
        assert_eq!(rig.steps(20).picture().lit(), 0);
        assert_eq!(rig.counts("stream")[0], 20);
        rig.fx.set_visible(rig.handle, true);
        assert!(rig.picture().lit() > 50);
    });
}

#[test]
fn a_stall_is_caught_up_with_only_so_far() {
    on_both(DART, |rig| {
        [600.0, -1.0, f64::NAN].into_iter().for_each(|seconds| rig.fx.update(seconds));
        assert_near(travelled(rig, rig.handle), 0.5, 1e-3);
    });
}

#[test]
fn a_spawn_at_an_age_is_as_if_it_had_run_that_long() {
    let text = "emitter a { rate = 50; born { velocity = on_sphere(3) }; update { gravity(9); collide(ground(-1)) } }";
    on_both(text, |rig| {
        let lived = rig.steps(300).particles("a");
        rig.fx.clear();
        rig.start(Spawn::default().seed(0).age(5.0));
        let aged = rig.particles("a");
        assert!(aged.len() >= 49 && aged.len() == lived.len());
        for (aged, lived) in aged.iter().zip(&lived) {
            assert_eq!(aged.index, lived.index);
            assert_at(aged.position, lived.position.into(), 1e-3);
        }
    });
}

#[test]
fn a_repeated_key_keeps_its_effect_and_a_retracted_one_disappears() {
    for backend in BOTH {
        let mut rig = Rig::new(&pack(DART), backend);
        let first = rig.start(Spawn::default().key(7));
        let shown = rig.steps(6).particles("dart");
        assert_eq!(rig.start(Spawn::at([9.0; 3]).key(7)), first);
        assert_eq!(rig.particles("dart"), shown);

        rig.fx.retract(7);
        assert!(rig.is_finished() && rig.particles("dart").is_empty());
        rig.start(Spawn::default().key(7).age(6.0 * DT));
        assert_at(rig.particles("dart")[0].position, shown[0].position.into(), 1e-5);

        rig.steps(180).fx.trigger("test", Spawn::default().key(7)).unwrap();
        assert_eq!(rig.fx.usage().instances, 0, "a rollback has played a finished hit again");
        rig.steps(600).fx.trigger("test", Spawn::default().key(7)).unwrap();
        assert_eq!(rig.fx.usage().instances, 1);
    }
}

#[test]
fn a_shift_of_the_origin_leaves_the_picture_as_it_was() {
    let text = "emitter a { burst = 30; born { life = 9; velocity = on_sphere(2); size = 0.4 }
        update { drag(1) }; draw sprite { }; draw trail { size = 0.1 } }
        emitter b { rate = 30; space = local; born { velocity.y = 2; size = 0.3 }; draw sprite { } }";
    for backend in BOTH {
        let gpu = gpu();
        let (screen, mut fx) =
            (Screen::new(&gpu, FLAT), load(&gpu, &pack(text), FLAT, on(backend)));
        fx.spawn("test", Spawn::at([100_000.0, 0.0, 0.0])).unwrap();
        fx.update(0.5);
        let far = screen.shoot(&mut fx, front_from(100_000.0, 0.0));
        fx.shift_origin(DVec3::X * -100_000.0).unwrap();
        let near = screen.shoot(&mut fx, front());
        assert!(near.lit() > 200 && near.lit().abs_diff(far.lit()) < near.lit() / 20);
        (0..2).for_each(|axis| assert_near(near.centre()[axis], far.centre()[axis].into(), 0.1));
        fx.update(0.5);
        let report = gpu.report(&mut fx, Detail::Particles).unwrap();
        assert!(report.emitters[0].particles.iter().all(|it| it.position.length() < 1.5));
    }
}

#[test]
fn lights_and_signals_come_back_to_the_game() {
    let text = r#"emitter a { burst = 1; born { life = 0.1; size = 4; color = (3, 2, 1) }
        died { signal("pop") }; draw light { } }"#;
    let mut rig = Rig::new(&pack(text), None);
    let handle = rig.start(Spawn::at([1.0, 2.0, 3.0]));
    rig.picture();
    let position = Vec3::new(1.0, 2.0, 3.0);
    assert_eq!(
        rig.fx.lights(),
        [mizzle::Light { position, radius: 2.0, color: Vec3::new(3.0, 2.0, 1.0) }]
    );
    let signals: Vec<_> = rig.steps(10).fx.signals().collect();
    let signals: Vec<_> = signals.iter().map(|it| (&*it.name, it.position, it.instance)).collect();
    assert_eq!(signals, [("pop", position, handle)]);
}

#[test]
fn a_new_instance_shows_nothing_of_the_one_whose_place_it_takes() {
    on_both(STREAM, |rig| {
        assert!(rig.steps(20).picture().sum().x > 0.0);
        rig.fx.kill(rig.handle);
        rig.start(Spawn::default().with("tint", Vec3::Z).age(0.1));
        let light = rig.picture().sum();
        assert!(light.x == 0.0 && light.z > 0.0);
        assert_eq!(rig.counts("stream")[0], 6);
    });
}

#[test]
fn a_killed_instances_children_reach_no_other_instance() {
    let text = "emitter shell { burst = 4; born { life = 0.1 }; died { emit(star, 5) } }
        emitter star { born { life = 9 } }";
    on_both(text, |rig| {
        rig.steps(7);
        rig.fx.kill(rig.handle);
        rig.start(Spawn::at([50.0, 0.0, 0.0]));
        assert_eq!(rig.steps(1).counts("star")[0], 0);
        let stars = rig.steps(7).particles("star");
        assert!(stars.len() == 20 && stars.iter().all(|star| star.position.x == 50.0));
    });
}

#[test]
fn ten_thousand_spawns_and_kills_leave_the_right_counts_and_no_leak() {
    let text = "emitter a { burst = 3; born { life = 1000; emit(b, 2) }; draw sprite { } }
        emitter b { born { life = 1000 }; draw sprite { blend = over } }";
    for backend in BOTH {
        let gpu = gpu();
        let options = Options { backend: Some(backend), ..Options::default() };
        let (screen, mut fx) = (Screen::new(&gpu, FLAT), load(&gpu, &pack(text), FLAT, options));
        let (mut live, mut dice, mut early_bytes) = (Vec::new(), 1u32, 0);
        for turn in 0..10_000 {
            dice = dice.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            // The population swings between 0 and its limit.
            let grows = (dice >> 24) < if turn / 250 % 2 == 0 { 200 } else { 50 };
            if grows && live.len() < 40 {
                live.push(fx.spawn("test", Spawn::default()).unwrap());
            } else if !live.is_empty() {
                fx.kill(live.swap_remove((dice >> 8) as usize % live.len()));
            }
            if turn % 100 == 99 {
                fx.update(DT);
                screen.frame(&mut fx, |fx, encoder| {
                    live.pop().into_iter().for_each(|handle| fx.kill(handle));
                    screen.draw(fx, encoder, front());
                });
                assert_eq!(
                    gpu.report(&mut fx, Detail::Counts).unwrap().alive(),
                    live.len() as u64 * 9
                );
            }
            early_bytes = if turn == 1000 { fx.usage().simulation_bytes } else { early_bytes };
        }
        assert!(fx.usage().simulation_bytes <= early_bytes, "{:?} after {early_bytes}", fx.usage());
    }
}
