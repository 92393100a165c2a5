//! Every function of the library against values worked out by hand or by Rust's own maths.

use std::f64::consts::{E, FRAC_PI_2, LN_2, PI, SQRT_2, TAU};

use mizzle::glam::DVec3;

use super::assert_values;
use crate::rig::{BOTH, DT, Rig, assert_at, assert_near, on_both};

#[test]
fn numbers_colours_and_operators() {
    let cases: &[(&str, &[f64])] = &[
        ("(.5, 1e-3, 8_000) * X", &[0.5, 0.001, 8000.0]),
        ("(180deg, 55ms, tau - pi) * X", &[PI, 0.055, PI]),
        ("#F80 * X", &[1.0, 0.246_201, 0.0]),
        ("#0a80ff.bgr * X", &[1.0, 0.215_861, 0.003_035]),
        ("((1, 2, 3) * X).zx", &[3.0, 1.0]),
        ("((4, 5, 6).yz, X)", &[5.0, 6.0, 1.0]),
        ("2 + 3 * X * 4 - 6 / (2 * X)", &[11.0]),
        ("(-X % 2, 7 * X % -4, mod(-X, 2))", &[-1.0, 3.0, 1.0]),
        ("(49 * X % 49, floor(49 * X / 49), mod(7 * X, -4))", &[0.0, 1.0, -1.0]),
        ("if X < 2 && !(X >= 2) || X != 1 { 5 } else { 6 }", &[5.0]),
        ("if X == 0 { 1 } else if X <= 1 { 2 } else { 3 }", &[2.0]),
        ("curve(X * 0.65, 0: (0, 0), 0.3: (1, 2), 1: (3, 2))", &[2.0, 2.0]),
        (
            "(curve(-X, 0: 4, 1: 5), curve(9 * X, 0: 4, 1: 5), curve(X, 1: 0, 1: 7))",
            &[4.0, 5.0, 7.0],
        ),
        ("(tier(ultra: 3, low: 1), tier(medium: 8, low: 1), budget.rain) * X", &[3.0, 8.0, 8000.0]),
    ];
    assert_values("", cases, 1e-5);
}

#[test]
fn maths() {
    let cases: &[(&str, &[f64])] = &[
        ("abs((-2, 3) * X)", &[2.0, 3.0]),
        ("(min(3 * X, 2, 5), max(3 * X, 2, 5), clamp(9 * X, 1, 4))", &[2.0, 5.0, 4.0]),
        ("saturate((-1, 0.5, 2) * X)", &[0.0, 0.5, 1.0]),
        ("mix((0, 10), (4, 20), 0.25 * X)", &[1.0, 12.5]),
        ("step(1, (0.5, 1, 2) * X)", &[0.0, 1.0, 1.0]),
        (
            "(smoothstep(0, 4, X), smoothstep(4, 0, X), smoothstep(1, 1, X))",
            &[0.156_25, 0.843_75, 0.0],
        ),
        ("(floor(-1.5 * X), ceil(-1.5 * X), fract(-0.25 * X))", &[-2.0, -1.0, 0.75]),
        ("round((2.5, 3.5, -0.6) * X)", &[2.0, 4.0, -1.0]),
        ("sign((-3, 0, 2) * X)", &[-1.0, 0.0, 1.0]),
        ("(sqrt(2 * X), exp(X), log(2 * X))", &[SQRT_2, E, LN_2]),
        (
            "(exp2(-3.3 * X), log2(1000 * X), log(0.7 * X))",
            &[(-3.3f64).exp2(), 1000f64.log2(), 0.7f64.ln()],
        ),
        ("pow((2, -2, 9) * X, (10, 3, 0.5))", &[1024.0, -8.0, 3.0]),
        ("sin((0.5, -4, 100) * X)", &[0.5f64.sin(), (-4f64).sin(), 100f64.sin()]),
        ("cos((0.5, -4, 100) * X)", &[0.5f64.cos(), 4f64.cos(), 100f64.cos()]),
        ("(tan(X), asin(0.5 * X), acos(-0.5 * X))", &[1f64.tan(), PI / 6.0, TAU / 3.0]),
        (
            "atan2((1, -3, 2) * X, (4, -1, -7))",
            &[1f64.atan2(4.0), (-3f64).atan2(-1.0), 2f64.atan2(-7.0)],
        ),
        ("atan2((0, -1, 0) * X, (-1, 0, 1))", &[PI, -FRAC_PI_2, 0.0]),
        (
            "(dot((1, 2, 3) * X, (4, 5, 6)), length((3, 4) * X), distance((1, 1, 1) * X, (3, 4, 7)))",
            &[32.0, 5.0, 7.0],
        ),
        ("normalize((0, 3, 4) * X)", &[0.0, 0.6, 0.8]),
        ("cross((1, 2, 3) * X, (4, 5, 6))", &[-3.0, 6.0, -3.0]),
        ("reflect((1, -2, 0) * X, (0, 1, 0))", &[1.0, 2.0, 0.0]),
        ("remap(5 * X, 0, 4, 10, 20)", &[22.5]),
        ("rotate((2, 0) * X, 90deg)", &[0.0, 2.0]),
        ("rotate((1, 5, 0) * X, 90deg)", &[0.0, 5.0, -1.0]),
        ("rotate((1, 0, 0) * X, 90deg, axis: (0, 0, 3))", &[0.0, 1.0, 0.0]),
        ("rotate_by((0, 1, 0) * X, (pi / 2, 0, 0))", &[0.0, 0.0, 1.0]),
        ("rotate_by((0, 7, 0), aim((2, -3, 6) * X))", &[2.0, -3.0, 6.0]),
        ("rotate_by((0, 1, 0), aim((0, -X, 0)))", &[0.0, -1.0, 0.0]),
        ("(ease_in(X / 2), ease_out(X / 2), ease_in_out(X / 4))", &[0.125, 0.875, 0.0625]),
        ("ease_out_back((0, 0.5, 1) * X)", &[0.0, 1.087_697_5, 1.0]),
        ("fade((0.05, 0.3, 0.75) * X)", &[0.5, 1.0, 0.5]),
        ("fade((-0.1, 0, 0.75) * X, rise: 0)", &[0.0, 1.0, 0.5]),
        ("hsv(X / 2, 0.75, 2)", &[0.5, 2.0, 2.0]),
        ("frame_uv((1, -1) * X, (4, 2), 5)", &[0.0, -1.0]),
        ("disc((0.3, 0.4) * X)", &[0.5]),
        ("(glint(at: (0, 0) * X), glint(at: (0, 0.5) * X), glint(at: (1, X)))", &[1.0, 0.25, 0.0]),
        ("(cloud(0, at: (0.6, 0.8) * X), cloud(0, 3, (0, X / 2)))", &[0.0, 0.0]),
        ("cloud(0, -3, (0, X / 2))", &[0.75]),
        ("incandescent(X / 2)", &[1.5, 0.2325, 0.013_125]),
    ];
    assert_values("", cases, 2e-5);
}

#[test]
fn what_is_undefined_has_one_finite_result() {
    let cases: &[(&str, &[f64])] = &[
        ("(1 / (X - 1), 5 % (X - 1), mod(5, X - 1))", &[0.0, 5.0, 5.0]),
        ("normalize((0, 0, X - 1))", &[0.0; 3]),
        ("(sqrt(-X), log2(X - 1), log2(-X))", &[0.0, -126.0, -126.0]),
        ("pow((0, 0, -2) * X, (0, -1, 0.5))", &[1.0, 0.0, 0.0]),
        ("(atan2(X - 1, X - 1), exp2(500 * X) / exp2(126), 1e30 * X * 1e30)", &[0.0, 1.0, 0.0]),
    ];
    assert_values("", cases, 1e-5);
}

#[test]
fn solids_and_their_gradients() {
    let top = "fn at(p) { position = p; 0 }\nfn bowl(p) { p.x * p.x * p.y + sin(p.z) }\nfn slope(p) { gradient(bowl(p), p) }";
    let cases: &[(&str, &[f64])] = &[
        ("at((3, 4, 0) * X) + (ground(), ground(y: 5), sphere((0, 0, 0), 2))", &[4.0, -1.0, 3.0]),
        (
            "(box((0, 0, 0), (1, 1, 1)), box((3, 4, 0), (1, 2, 3)), capsule((0, 0, 0), (0, 9, 0), 1))",
            &[13f64.sqrt(), -1.0, 2.0],
        ),
        ("gradient(sphere((0, 0, 0), 2))", &[0.6, 0.8, 0.0]),
        ("gradient(min(ground(), box((5, 4, 0), 1)))", &[-1.0, 0.0, 0.0]),
        ("slope((3, 2, 0) * X)", &[12.0, 9.0, 1.0]),
    ];
    assert_values(top, cases, 1e-5);
}

#[test]
fn forces_add_what_they_say() {
    for (force, change) in [
        ("accelerate((1, 2, 3))", [1.0, 2.0, 3.0]),
        ("gravity()", [0.0, -9.81, 0.0]),
        ("attract((2, 3, 4), 10)", [0.0, 6.0, 8.0]),
        ("vortex(strength: 5)", [0.0, 0.0, -5.0]),
    ] {
        on_both(
            &format!("emitter a {{ burst = 1; born {{ position.x = 2 }}; update {{ {force} }} }}"),
            |rig| {
                assert_at(rig.steps(1).particles("a")[0].velocity.as_dvec3() / DT, change, 1e-4);
            },
        );
    }
}

#[test]
fn noise_is_smooth_bounded_and_the_same_on_both_back_ends() {
    let text = "emitter a { burst = 2000
        attr slope = 0; attr flow = (0, 0, 0); attr divergence = 0; attr flat = (0, 0)
        born {
            let p = in_box((20, 20, 20))
            color = (noise(p), noise(p.xy), noise(p.x))
            alpha = fbm(p)
            slope = (noise(p + (0.01, 0, 0)) - noise(p - (0.01, 0, 0))) / 0.02 - gradient(noise(p), p).x
            flow = curl(p)
            flat = curl(p.xy)
            divergence = gradient(flow.x, p).x + gradient(flow.y, p).y + gradient(flow.z, p).z
        } }";
    let [cpu, gpu] = BOTH.map(|backend| Rig::started(text, backend).particles("a"));
    assert_eq!([cpu.len(), gpu.len()], [2000; 2]);
    for (cpu, gpu) in cpu.iter().zip(&gpu) {
        assert_at(cpu.color, gpu.color.as_dvec3().into(), 1e-4);
        assert!(cpu.color.abs().max_element() <= 1.0 && cpu.alpha.abs() <= 1.0);
    }
    let mean =
        |value: &dyn Fn(&mizzle::Particle) -> f64| cpu.iter().map(value).sum::<f64>() / 2000.0;
    assert_near(mean(&|it| it.color.x.into()), 0.0, 0.04);
    assert_near(mean(&|it| it.color.x.abs().into()), 0.2, 0.05);
    assert_near(mean(&|it| it.custom[0].1.components()[0].abs()), 0.0, 0.003);
    assert_near(mean(&|it| DVec3::from_slice(it.custom[1].1.components()).length()), 1.0, 0.25);
    assert_near(mean(&|it| it.custom[2].1.components()[0].abs()), 0.0, 1e-4);
}
