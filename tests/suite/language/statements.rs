//! Statements, functions, files and parameters.

use mizzle::glam::Vec3;
use mizzle::{Backend, Pack, Spawn};

use super::assert_values;
use crate::rig::{BOTH, Rig, assert_at, assert_near, on_both};

#[test]
fn functions_branch_loop_and_take_named_arguments() {
    let top = "let base = 10
        fn scaled(a, by = 2, plus = base) { a * by + plus }
        fn sum_to(n) { let sum = 0; for i in 0..5 { if i < n { sum += i } else { sum -= 0.25 } }; sum }
        fn swapped(v) { v.xy = v.yx; v.z /= 2; v }
        fn mix(a, b, c) { 77 }";
    let cases: &[(&str, &[f64])] = &[
        ("(scaled(X), scaled(X, 3), scaled(plus: 0, a: X))", &[12.0, 13.0, 2.0]),
        ("sum_to(4 * X)", &[5.75]),
        ("swapped((1, 2, 3) * X)", &[2.0, 1.0, 1.5]),
        // The library still uses its own `mix`.
        ("(mix(1, 2, X), remap(X, 0, 2, 0, 10))", &[77.0, 5.0]),
    ];
    assert_values(top, cases, 1e-6);
}

#[test]
fn die_ends_a_life_once_and_age_can_start_part_way() {
    let text = "emitter a { burst = 3; born { life = 2; age = nth * 0.9 }; update { size = t; if index == 0 && time > 0.49 { die() } }; died { emit(b) } }
        emitter b { born { life = 9; size = parent.age; alpha = parent.index } }";
    on_both(text, |rig| {
        assert_near(rig.steps(1).particles("a")[1].size, 0.45, 1e-6);
        let deaths = rig.steps(119).particles("b");
        assert_eq!(deaths.iter().map(|it| it.alpha).collect::<Vec<_>>(), [2.0, 0.0, 1.0]);
        deaths
            .iter()
            .zip([2.0, 31.0 / 60.0, 2.0])
            .for_each(|(death, age)| assert_near(death.size, age, 1e-5));
    });
}

#[test]
fn a_used_file_gives_functions_and_values() {
    let pack = Pack::from_files([
        ("test.fx", "use \"lib/push.fx\"\nemitter a { burst = 1; born { push(strength) } }"),
        ("lib/push.fx", "let strength = 3\nfn push(by) { velocity.x += by }"),
    ]);
    let mut rig = Rig::new(&pack.unwrap(), Backend::Cpu);
    rig.start(Spawn::default());
    assert_eq!(rig.particles("a")[0].velocity.x, 3.0);
}

#[test]
fn parameters_are_live_and_clamped_and_a_birth_sees_them_as_they_were() {
    let text = "param power = 10 in 0..45\nparam tint = #fff\nparam on = false
        emitter a { burst = 1; born { size = power }; update { alpha = power; color = if on { tint } else { 0 } } }";
    for backend in BOTH {
        let mut rig = Rig::new(&crate::rig::pack(text), backend);
        rig.start(Spawn::default().with("power", 99).with("tint", Vec3::new(1.0, 2.0, 3.0)));
        rig.steps(1).set("power", 5);
        rig.set("on", true);
        let particle = &rig.steps(1).particles("a")[0];
        assert_eq!((particle.size, particle.alpha), (45.0, 5.0));
        assert_at(particle.color, [1.0, 2.0, 3.0], 0.0);
    }
}
