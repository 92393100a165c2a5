//! Closed forms against the steps that they stand for.

use mizzle::{Options, Spawn, explain};

use crate::rig::{BOTH, Rig, assert_at, gpu, pack};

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
