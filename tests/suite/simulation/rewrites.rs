//! Closed forms against the steps that they stand for.

use mizzle::{Backend, Options, Spawn, tools::explain};

use crate::rig::{BOTH, Rig, assert_at, assert_near, gpu, pack};

fn note(text: &str) -> String {
    let pack = pack(text);
    explain(&pack, "test", &pack.tiers()[0], None).unwrap()[0].rewrites[0].clone()
}

#[test]
fn closed_forms_match_stepping_for_any_order_of_forces() {
    let forces = [
        "gravity(7)",
        "drag(1.5)",
        "accelerate((2, 0, -1))",
        "velocity.xz *= 0.97",
        "velocity = (velocity + 0.1) / 1.02",
        "drag(40)",
    ];
    let amounts = ["burst = 6", "rate = 7", "count = 5", "burst = 2; every = 0.31; space = local"];
    let emitter = |nth: usize| {
        // Its digits in base 7 choose up to three forces.
        let digits = [1, 7, 49].map(|place| (nth * 29 + 3) / place % 7);
        let update: Vec<_> =
            digits.iter().filter_map(|&digit| forces.get(digit).copied()).collect();
        let (amount, update) = (amounts[nth % 4], update.join("; "));
        format!(
            "emitter e{nth} {{ {amount}; born {{ life = rand(0.5, 3); velocity = on_sphere(5) }}; update {{ {update} }}; died {{ emit(last) }} }}\n"
        )
    };
    let text = (0..8).map(emitter).collect::<String>()
        + "emitter last { born { life = 9; velocity = parent.velocity } }";
    let pack = pack(&text);
    let plans = explain(&pack, "test", &pack.tiers()[0], None).unwrap();
    assert!(plans.iter().all(|plan| plan.rewrites[0].contains("has a closed form")), "{text}");
    for backend in BOTH {
        let [closed, stepped] = [true, false].map(|rewrites| {
            let mut rig = Rig::on(
                gpu(),
                &pack,
                Options { backend: Some(backend), rewrites, ..Options::default() },
            );
            rig.start(Spawn::at([1.0, 2.0, 3.0]));
            rig.steps(110).report().emitters
        });
        assert_eq!([closed.len(), stepped.len()], [9; 2]);
        for (closed, stepped) in closed.iter().zip(&stepped) {
            assert!(
                closed.alive > 0 && (closed.alive, closed.born) == (stepped.alive, stepped.born)
            );
            for (closed, stepped) in closed.particles.iter().zip(&stepped.particles) {
                assert_at(closed.position, stepped.position.into(), 3e-4);
                assert_at(closed.velocity, stepped.velocity.as_dvec3().into(), 3e-4);
            }
        }
    }
}

#[test]
fn explain_says_what_prevents_a_closed_form() {
    for (body, cause) in [
        ("update { gravity(); collide(ground()) }", "`collide`"),
        ("update { drag(k) }", "not all constant"),
        ("update { attract((0, 1, 0)) }", "not all constant"),
        ("update { gravity(); size += dt }", "other attributes"),
        ("update { gravity(); drag(0.01) }", "too weak"),
        ("born { life = 100 }; update { gravity() }", "over a minute"),
        ("update { gravity() }; draw trail {}", "trail"),
    ] {
        assert!(
            note(&format!("param k = 1\nemitter a {{ burst = 1; {body} }}")).contains(cause),
            "{body}"
        );
    }
}

#[test]
fn a_burst_of_plain_sparks_stores_nothing() {
    let text = "emitter a { burst = 5000; born { life = rand(1, 2); velocity = in_box(3) }; update { gravity(); drag(1) }; draw streak {} }";
    let pack = pack(text);
    assert_eq!(explain(&pack, "test", &pack.tiers()[0], None).unwrap()[0].bytes_per_particle, 0);
    assert!(Rig::started(text, None).steps(20).picture().lit() > 100);
}

/// With room for 70,000, but only `share` of them born, so that the test is quick.
const TORRENT: &str = "param share = 1 in 0..1
    param push = 1
    emitter a {
        rate = 70000 * share
        burst = 40
        born { life = rand(0.3, 1); velocity = on_sphere(2) * push + instance.velocity; size = 0.1 + time * 0.1 }
        update { gravity(3); drag(1) }
        draw points { color = (1, t, push) }
    }";

fn torrent(text: &str, rewrites: bool) -> Rig {
    let options = Options { backend: Some(Backend::Gpu), rewrites, ..Options::default() };
    let mut rig = Rig::on(gpu(), &pack(text), options);
    rig.start(Spawn::default().with("share", 0.02));
    rig
}

#[test]
fn a_large_stream_stores_nothing_and_is_the_same_for_it() {
    let bytes = |text| {
        let pack = pack(text);
        explain(&pack, "test", &pack.tiers()[0], None).unwrap()[0].bytes_per_particle
    };
    assert_eq!(bytes(TORRENT), 0);
    let capped = TORRENT.replace("rate = 70000 * share", "rate = 90000; capacity = 66000");
    let capped = capped.replace("rand(0.3, 1)", "rand(0.7, 1)");
    assert_eq!(bytes(&capped), 0);
    for text in [TORRENT, &capped] {
        let [mut replayed, mut stored] = [true, false].map(|rewrites| torrent(text, rewrites));
        for act in 0..4 {
            for rig in [&mut replayed, &mut stored] {
                match act {
                    1 => rig.set("push", 0.3),
                    2 => rig.reload(&text.replace("(1, t, push)", "(t, 1, push)")),
                    3 => rig.stop(),
                    _ => {}
                }
                for step in 0..20 {
                    let angle = (act * 20 + step) as f32 * 0.1;
                    rig.fx.move_to(rig.handle, [angle.sin(), angle.cos() - 1.0, 0.0]).unwrap();
                    rig.steps(1);
                }
            }
            let [found, expected] = [&mut replayed, &mut stored].map(|rig| rig.emitter("a"));
            assert!(expected.alive > 300);
            assert_eq!((found.born, found.alive), (expected.born, expected.alive), "act {act}");
            assert_eq!(found.dropped, expected.dropped);
            for (found, expected) in found.particles.iter().zip(&expected.particles) {
                assert_at(found.position, expected.position.into(), 3e-4);
                assert_near(found.size, expected.size.into(), 1e-5);
                assert_near(found.age, expected.age.into(), 1e-5);
            }
            let [found, expected] = [&mut replayed, &mut stored].map(|rig| rig.picture().sum());
            assert_at(found / expected, [1.0; 3], 0.01);
        }
    }
}

#[test]
fn explain_says_why_a_large_stream_is_stored() {
    for (from, to, cause) in [
        ("", "", "not stored"),
        ("burst = 40", "burst = 40; every = 1", "repeats a burst"),
        ("life = rand(0.3, 1)", "life = 10", "over 400 steps"),
        ("draw points", "draw ring", "raster hardware"),
        ("on_sphere(2)", "curl(curl(in_box(1)))", "over 400 operations"),
    ] {
        let pack = pack(&TORRENT.replacen(from, to, 1));
        let notes = explain(&pack, "test", &pack.tiers()[0], None).unwrap().remove(0).rewrites;
        assert!(notes[1].contains(cause), "{notes:?}");
    }
}
