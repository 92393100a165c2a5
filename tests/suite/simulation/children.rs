//! `emit` and `signal`.

use mizzle::{Backend, Spawn};

use crate::rig::{BOTH, Rig, assert_at, assert_near, on_both, pack};

#[test]
fn children_appear_where_and_when_their_parents_die() {
    let text =
        "emitter child { born { velocity.y = nth; color = parent.color; size = parent.heat } }
        emitter parent { burst = 100; attr heat = 0
            born { position.z = index; velocity.x = 2; color = (index, 0, 1) }
            update { heat += 1 }
            died { emit(child, 3) } }";
    on_both(text, |rig| {
        assert_eq!(rig.steps(59).counts("child"), [0; 3]);
        let children = rig.steps(1).particles("child");
        assert_eq!(children.len(), 300);
        for (child, index) in children.iter().zip(0..) {
            let parent = f64::from(index / 3);
            assert_at(child.position, [2.0, 0.0, parent], 1e-4);
            assert_at(child.color, [parent, 0.0, 1.0], 0.0);
            assert_eq!(
                (child.index, child.velocity.y, child.size, child.age),
                (index, (index % 3) as f32, 60.0, 0.0)
            );
        }
        assert_eq!(rig.steps(60).counts("child"), [0, 300, 0]);
        assert!(rig.steps(2).is_finished());
    });
}

#[test]
fn births_pass_down_any_number_of_generations_in_one_step() {
    let text = "emitter a { burst = 2; born { position.x = nth * 100; emit(b, 3) } }
        emitter b { born { position.x = nth * 10; emit(c, 4); emit(c) } }
        emitter c { born { position.x = nth; size = parent.nth } }";
    on_both(text, |rig| {
        let found: Vec<_> = rig.particles("c").iter().map(|it| it.position.x as u32).collect();
        let parents = [0, 10, 20, 100, 110, 120];
        let expected = parents.iter().flat_map(|&at| at..at + 4).chain(parents);
        assert_eq!(found, expected.collect::<Vec<_>>());
    });
}

#[test]
fn a_fraction_of_a_child_is_met_on_average() {
    on_both("emitter a { burst = 4000; born { emit(b, 1.25) } }\nemitter b {}", |rig| {
        assert_near(rig.counts("b")[0] as f64, 5000.0, 110.0);
    });
}

#[test]
fn children_keep_to_their_capacity() {
    let text =
        "emitter a { burst = 3; update { if age < 0.1 { emit(b, 4) } }; died { emit(b, 1000000) } }
        emitter b { capacity = 20; born { life = 9; size = nth } }";
    on_both(text, |rig| {
        assert_eq!(rig.steps(30).counts("b"), [20, 72, 52]);
        assert!(rig.particles("b").iter().map(|it| it.index).eq(52..72));
        assert_eq!(rig.steps(30).counts("b"), [20, 3_000_072, 3_000_052]);
        assert!(rig.particles("b").iter().map(|it| it.size as u32).eq(999_980..1_000_000));
    });
}

#[test]
fn an_emitter_may_have_both_parents_and_an_amount() {
    let text = "emitter a { burst = 2; born { position.y = 5; emit(b, 2) } }\nemitter b { burst = 3; born { position.x = nth } }";
    on_both(text, |rig| {
        let mut places: Vec<_> = rig
            .particles("b")
            .iter()
            .map(|it| (it.position.y as u32, it.position.x as u32))
            .collect();
        places.sort_unstable();
        assert_eq!(places, [(0, 0), (0, 1), (0, 2), (5, 0), (5, 0), (5, 1), (5, 1)]);
    });
}

#[test]
fn each_instance_keeps_its_own_children_when_others_are_killed() {
    let text = "param n = 1 in 0..9
        emitter a { count = 700; born { life = 0.1 }; died { emit(b, n) } }
        emitter b { born { life = 0.05 } }";
    for backend in BOTH {
        let mut rig = Rig::new(&pack(text), backend);
        let handles = [1, 2, 3].map(|n| rig.start(Spawn::at([n as f32, 0.0, 0.0]).with("n", n)));
        rig.steps(5).fx.kill(handles[1]);
        rig.start(Spawn::at([4.0, 0.0, 0.0]).with("n", 4));
        let at = |rig: &mut Rig| {
            let children = rig.particles("b");
            [1.0, 2.0, 3.0, 4.0].map(|x| children.iter().filter(|it| it.position.x == x).count())
        };
        assert_eq!(at(rig.steps(1)), [700, 0, 2100, 0]);
        assert_eq!(at(rig.steps(5)), [0, 0, 0, 2800]);
    }
}

#[test]
fn a_signal_reaches_the_game_with_its_place() {
    let text = "emitter a { count = 2; born { position.x = index; life = 0.5 + index }; died { signal(\"clink\") } }";
    let mut rig = Rig::except(&pack(text), Backend::Gpu, &["test.a"]);
    let handle = rig.start(Spawn::at([0.0, 3.0, 0.0]));
    assert_eq!(rig.emitter("a").backend, Backend::Cpu);
    assert_eq!(rig.steps(29).fx.signals().count(), 0);
    let signals: Vec<_> = rig.steps(1).fx.signals().collect();
    assert_eq!(signals.len(), 1);
    assert_eq!(
        (&*signals[0].name, signals[0].position.to_array(), signals[0].instance),
        ("clink", [0.0, 3.0, 0.0], handle)
    );
}

#[test]
fn a_life_ends_where_die_is_called_and_one_born_dead_never_updates() {
    let text = "emitter drop { burst = 1; born { position.y = 2.2; velocity.y = -30 }; update { if collide(ground()) > 0 { die() } }; died { emit(splash) } }
        emitter dud { burst = 1; born { velocity.x = 60; die() }; update { emit(trace); life = 5 }; died { emit(splash) } }
        emitter splash {}
        emitter trace { capacity = 9 }";
    on_both(text, |rig| {
        let splashes = rig.steps(10).particles("splash");
        assert_eq!(
            (splashes.len(), rig.counts("trace"), rig.counts("dud")),
            (2, [0; 3], [0, 1, 0])
        );
        assert_at(splashes[0].position, [0.0; 3], 0.0);
        assert_at(splashes[1].position, [0.0, 0.05, 0.0], 1e-5);
    });
}

#[test]
fn a_fraction_emitted_on_each_step_comes_at_even_intervals() {
    let text = "emitter a { burst = 1; born { life = 2; velocity.x = 60 }; update { emit(b, 10 * dt) } }\nemitter b { born { life = 9 } }";
    on_both(text, |rig| {
        let puffs = rig.steps(120).particles("b");
        assert_eq!(puffs.len(), 20);
        puffs
            .windows(2)
            .for_each(|pair| assert_near(pair[1].position.x - pair[0].position.x, 6.0, 1e-3));
    });
}

#[test]
fn a_population_that_starts_part_way_needs_little_room_for_its_children() {
    let text = "emitter a { count = 1000; born { life = 1; age = if index == nth { rand(0, life) } else { 0 } }; died { emit(b) } }\nemitter b {}";
    assert!(
        mizzle::tools::explain(&pack(text), "test", &mizzle::Tier::built_in()[0], None).unwrap()[1]
            .capacity
            < 2100
    );
    on_both(text, |rig| assert_eq!(rig.steps(180).counts("b"), [1000, 3000, 0]));
}

#[test]
fn children_have_room_after_their_parents_have_ceased_to_come() {
    for amount in ["burst = 10; every = 0.1 * on", "rate = 100; duration = 0.01 + 9 * on"] {
        let text = format!(
            "param on = 1 in 0..1
            emitter a {{ {amount}; died {{ emit(b) }} }}
            emitter b {{ born {{ life = 9 - 8.95 * on }} }}"
        );
        on_both(&text, |rig| {
            rig.steps(57).set("on", 0);
            let parents = rig.steps(90).counts("a")[1];
            assert!(parents >= 95);
            assert_eq!(rig.counts("b"), [parents, parents, 0], "{amount}");
        });
    }
}

#[test]
fn an_emitters_own_births_have_a_default_parent_whether_or_not_an_emit_reaches_it() {
    for children in [0, 1] {
        let text = format!(
            "emitter child {{ burst = 1; born {{ size = parent.size * 2 }} }}
            emitter parent {{ burst = 1; died {{ emit(child, {children}) }} }}"
        );
        on_both(&text, |rig| assert_near(rig.steps(1).particles("child")[0].size, 0.2, 1e-6));
    }
}
