//! Each failure, on a pack that is made to have it.

use std::ops::ControlFlow;

use mizzle::{
    Pack,
    smoke::{self, Baseline, FailureKind, FailureKind::*, Outcome, Settings},
    stage::Gpu,
};

use super::{POP, pack, run, settings, with_dust};
use crate::plumbing::png;

/// The one run that fails does so for this reason alone.
#[track_caller]
fn assert_fails(outcome: &Outcome, run: &str, kind: FailureKind, words: &str) {
    let failures = &outcome.failures;
    assert!(
        !outcome.ok && failures.iter().all(|it| it.run == run && it.kind == kind),
        "{failures:#?}"
    );
    assert!(failures[0].to_string().contains(words), "{}", failures[0]);
}

fn on_low(pop: &str) -> Outcome {
    run(&pack(&[("pop.fx", pop)]), &settings(&["low"]))
}

fn soaked(dust: &str) -> Outcome {
    let manifest = r#"(ambient: ["dust"], step: "1/10")"#;
    let pack =
        pack(&[("pack.ron", manifest), ("dust.fx", dust), ("scenes/brief.ron", "(duration: 0.1)")]);
    run(&pack, &Settings { soak_seconds: 60.0, ..settings(&["low"]) })
}

#[test]
fn an_error_on_one_tier_leaves_the_others_to_play() {
    let tiers = r#"[(name: "a", compute: false, burst_cap: 9), (name: "b", compute: false, burst_cap: 9, budget: {"n": 2})]"#;
    let pack = pack(&[("tiers.ron", tiers), ("pop.fx", &POP.replace('8', "tier(a: 1e12, b: 2)"))]);
    let outcome = run(&pack, &settings(&["a", "b"]));
    assert_fails(&outcome, "a", Compile, "pop.fx:1:");
    assert_eq!(outcome.runs.len(), 1);
}

#[test]
fn a_lost_device() {
    let gpu = Gpu::open().unwrap();
    let outcome = smoke::run(&gpu, &pack(&[]), &settings(&["low"]), |share, _| {
        if share > 0.2 {
            gpu.device.destroy();
        }
        ControlFlow::Continue(())
    });
    assert_fails(&outcome.unwrap(), "low", Device, "the graphics device");
}

#[test]
fn an_emitter_that_webgl2_cannot_run() {
    let png = png(image::RgbaImage::new(4096, 1));
    let wide = "emitter wide { burst = 1; born { life = 0.1 }; draw sprite { shade { alpha = sample_alpha(\"wide.png\", uv) } } }";
    let pack = pack(&[("pop.fx", &format!("{POP}\n{wide}"))]).with_file("wide.png", png);
    let outcome = run(&pack.unwrap(), &settings(&["low", "webgl2"]));
    assert_fails(&outcome, "webgl2", EmitterOff, "`wide` is switched off: a texture is 4096x1");
}

#[test]
fn a_missed_target() {
    let outcome = run(&pack(&[]), &Settings { target_ms: Some(1e-6), ..settings(&["low"]) });
    assert_fails(&outcome, "low", Target, "over the target");
}

#[test]
fn a_number_that_overflows_in_any_block() {
    let with =
        |blocks: &str| format!("{POP}\nemitter wild {{ burst = 1; priority = 1; {blocks} }}");
    for blocks in [
        "born { life = 0.2; velocity.x = 1 }; update { velocity.x *= 1e9 }",
        "born { life = 0.2; position.x = rand(1e30, 2e30) * rand(1e30, 2e30) }; update { drag(1) }; draw sprite {}",
        "born { life = 0.2 }; draw sprite { size = exp(t * 900) * exp(t * 800) }",
        "born { life = 0.2 }; update { position.x = exp(time * 900) * exp(time * 800) }",
        "born { life = 0.2 }; update { position.x += 1e30 * 1e30 }",
    ] {
        assert_fails(&on_low(&with(blocks)), "low", NonFinite, "a number in `wild`");
    }
    let on_gpu =
        with("run = gpu; born { life = 0.2; velocity.x = 1 }; update { velocity.x *= 1e9 }");
    let outcome = run(&pack(&[("pop.fx", &on_gpu)]), &settings(&["high"]));
    assert_fails(&outcome, "high", NonFinite, "pop.fx:2:");
    let blinding = POP.replace("size = 3", "size = 3; color = #fff * 60000");
    assert_fails(&on_low(&blinding), "low", NonFinite, "more than a half float holds");
}

#[test]
fn a_particle_that_has_ended_overflows_nothing() {
    let brief = "emitter brief { burst = 5; priority = 1; born { velocity.x = 9; life = 0.3 }
    update { drag(4); if age > index * 0.04 { die() } }; draw sprite { size = exp(-age) * exp(-age) } }";
    let outcome = on_low(&format!("{POP}\n{brief}"));
    assert!(outcome.ok, "{:#?}", outcome.failures);
}

#[test]
fn an_effect_that_draws_nothing() {
    let drawn = |settings| on_low(&POP.replace("size = 3", settings));
    assert_fails(
        &drawn("position.z += 99"),
        "low",
        Blank,
        "`pop` draws nothing in `events`: its particles are out of view",
    );
    assert_fails(&drawn("size = 3; color = #000"), "low", Blank, "change no pixel");
    assert_fails(&drawn("size = 3; alpha = 0"), "low", Blank, "`pop` draws nothing");
    assert_eq!(drawn("size = 3; color = #000; blend = over").failures, [], "black smoke shows");
    let points = POP.replace("sprite { size = 3 }", "points {}");
    assert_eq!(run(&pack(&[("pop.fx", &points)]), &settings(&["high"])).failures, []);
    let late_and_brief = POP
        .replace("burst = 8; born { life = 0.1 }", "burst = 8; delay = 0.37; born { life = 0.04 }");
    assert_eq!(on_low(&late_and_brief).failures, []);
}

#[test]
fn an_ambient_emitter_that_drains_or_clumps() {
    let dust = |setting: &str, update: &str| {
        soaked(&format!(
            "emitter motes {{ {setting}; born {{ position = in_box((4, 4, 4)) }}; update {{ {update} }}; draw sprite {{ size = 1 }} }}"
        ))
    };
    let count = "count = 200";
    assert_fails(&dust(count, "velocity.x = 1"), "low", Drains, "`dust.motes` drains: 0%");
    assert_fails(&dust("rate = 30; duration = 20", ""), "low", Drains, "to 0");
    assert_fails(&dust(count, "velocity = -position * 0.1"), "low", Clumps, "`dust.motes` clumps");
    assert_eq!(dust(count, "velocity.x = 1; wrap((-4, -4, -4), (4, 4, 4))").failures, []);
    assert_eq!(dust("burst = 5; every = 7", "").failures, [], "a repeating burst does not drain");
}

#[test]
fn an_events_effect_that_never_ends() {
    let scene = r#"(duration: 0.1, cues: [(event: "hit")])"#;
    let manifest = r#"(step: "1/10", events: {"hit": ["pop"]})"#;
    let endless = POP.replace("burst = 8; born { life = 0.1 }", "count = 2");
    let pack = pack(&[("pack.ron", manifest), ("scenes/jab.ron", scene), ("pop.fx", &endless)]);
    assert_fails(&run(&pack, &settings(&["low"])), "low", Leftovers, "`pop` is still running");
}

#[test]
fn a_changed_picture_or_a_slower_frame() {
    let dust = |alpha: f32| {
        with_dust(&format!(
            "emitter a {{ count = 1; draw sprite {{ size = 9; alpha = {alpha} }} }}"
        ))
    };
    let stored = run(&dust(0.1), &settings(&["low"])).to_json();
    let against = |pack: &Pack, ms: f64, adapter: Option<&str>| {
        let mut json: serde_json::Value = serde_json::from_str(&stored).unwrap();
        json["runs"][0]["frame_ms"]["median"] = ms.into();
        json["runs"][0]["frame_ms"]["p99"] = ms.into();
        json["adapter"] = adapter.map_or(json["adapter"].clone(), Into::into);
        let baseline = Some(Baseline::from_json(&json.to_string()).unwrap());
        run(pack, &Settings { baseline, ..settings(&["low"]) })
    };
    assert_eq!(against(&dust(0.1), 1e5, None).failures, []);
    assert_fails(
        &against(&dust(0.15), 1e5, None),
        "low",
        PictureChanged,
        "of `events` has changed",
    );
    assert_fails(&against(&dust(0.1), -1.0, None), "low", Slower, "in the baseline");
    let elsewhere = against(&dust(0.1), -1.0, Some("another card"));
    assert!(elsewhere.ok && elsewhere.notes[0].contains("only its pictures"));
}
