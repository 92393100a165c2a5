//! `sim` and `bench`.

use serde_json::json;

use super::Harness;

const MOVER: &str = "param speed = 2
emitter a {
    burst = 2
    attr heat = 0.1
    attr cell = (1, 2)
    attr lucky = true
    born { velocity = (speed, nth, 0); life = 4 }
}
emitter b { count = 1 }";

const SPRAY: &str = "emitter a {
    rate = 50
    born { velocity = on_sphere(3) }
    update { gravity(); collide(ground(-1)) }
}";

#[test]
fn sim_prints_the_particles_on_both_back_ends() {
    // With this step, the sums are exact.
    let harness = Harness::new(&[("mover.fx", MOVER), ("pack.ron", r#"(step: "1/64")"#)]);
    for backend in ["cpu", "gpu"] {
        let line =
            format!("sim mover.fx --time 500ms --set speed=6 --particles --backend {backend}");
        let mut found = harness.json(&line);
        assert_eq!(found["emitters"][1].take()["particles"][0]["life"], json!(null));
        let particle = |nth: u32| {
            let up = f64::from(nth);
            json!({"index": nth, "position": [3.0, up / 2.0, 0.0], "velocity": [6.0, up, 0.0],
                "age": 0.5, "life": 4.0, "size": 0.1, "color": [1.0, 1.0, 1.0], "alpha": 1.0,
                "angle": 0.0, "heat": 0.1, "cell": [1.0, 2.0], "lucky": true})
        };
        let emitter = json!({"effect": "mover", "name": "a", "backend": backend, "alive": 2,
            "born": 2, "dropped": 0, "particles": [particle(0), particle(1)]});
        assert_eq!(found, json!({"time": 0.5, "tier": "ultra", "emitters": [emitter, null]}));
    }
    assert_eq!(harness.json("sim mover.fx")["emitters"][0].get("particles"), None);
}

#[test]
fn a_stop_ends_births_and_then_the_immortals() {
    let text = "emitter stream { rate = 60; born { life = 9 } }
        emitter core { count = 3; linger = 0.5; attr waited = 0; update { waited = since_stop } }";
    let harness = Harness::new(&[("a.fx", text)]);
    for backend in ["cpu", "gpu"] {
        let at = |time| {
            let line =
                format!("sim a.fx --stop 500ms --time {time} --particles --backend {backend}");
            harness.json(&line)["emitters"].take()
        };
        let (ending, ended) = (at(0.75), at(1.1));
        assert_eq!([&ending[0]["born"], &ending[1]["alive"]], [30, 3]);
        let waited = ending[1]["particles"][0]["waited"].as_f64().unwrap();
        assert!((waited - 0.25).abs() < 0.02, "{waited}");
        assert_eq!([&ended[0]["born"], &ended[1]["alive"]], [30, 0]);
    }
}

#[test]
fn the_seed_changes_the_result_and_the_frame_rate_does_not() {
    let harness = Harness::new(&[("a.fx", SPRAY)]);
    for backend in ["cpu", "gpu"] {
        let run = |flags| {
            harness.ok(&format!("sim a.fx --time 1.3 --particles --backend {backend} {flags}"))
        };
        let usual = run("");
        assert_eq!([run("--fps 1"), run("--fps 144")], [usual.as_str(); 2]);
        assert_ne!(run("--seed 1"), usual);
    }
}

#[test]
fn a_file_gives_the_same_particles_however_it_was_saved() {
    let text = format!("// Spray, by Zoë.\n{SPRAY}\n");
    let harness = Harness::without_adapter(&[("a.fx", &text)]);
    let run = || harness.ok("sim a.fx --time 0.2 --particles --backend cpu");
    let expected = run();
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [text.replace('\n', "\r\n").into_bytes(), text.replace('\n', "\r").into(), utf16] {
        harness.write("a.fx", saved);
        assert_eq!(run(), expected);
    }
    harness.write("a.fx", "");
    harness.fails("sim a.fx", 1, "no emitter");
}

#[test]
fn an_error_in_an_effect_that_does_not_play_is_not_in_the_way() {
    let harness = Harness::without_adapter(&[("good.fx", super::DOT), ("bad.fx", "emitter {")]);
    assert_eq!(harness.json("sim . --effect good --time 0.5")["emitters"][0]["alive"], 1);
    harness.fails("sim . --effect bad", 1, "bad.fx:1:");
}

#[test]
fn bench_waits_for_a_steady_population() {
    let slow = "emitter a { delay = 5; rate = 100; born { life = 8 } }";
    let harness = Harness::without_adapter(&[("a.fx", slow)]);
    let found = harness.json("bench a.fx --no-draw --backend cpu --instances 3 --frames 5 --json");
    assert!(found["alive"].as_u64().unwrap().abs_diff(2400) <= 3, "{found}");
    assert_eq!([&found["steady"], &found["frames"]], [&json!(true), &json!(5)]);
}

#[test]
fn bench_takes_a_burst_that_lives_for_hours_as_steady() {
    let harness =
        Harness::without_adapter(&[("a.fx", "emitter a { burst = 7; born { life = 1e4 } }")]);
    let found = harness.json("bench a.fx --no-draw --json");
    assert_eq!([&found["steady"], &found["alive"]], [&json!(true), &json!(7)]);
}

#[test]
fn bench_keeps_one_shots_going_and_times_both_halves() {
    let shot = "emitter a { burst = 100; born { life = 0.5 }\n update { drag(position.y) }\n draw sprite { } }";
    let harness = Harness::new(&[("a.fx", shot)]);
    let found = harness.json("bench a.fx --instances 4 --size 32x32 --warmup 3 --frames 12 --json");
    assert_eq!(found["alive"], 400);
    let time = |key: &str| found[key].as_f64().unwrap_or_else(|| panic!("{key}: {found}"));
    assert!(time("cpu_ms") > 0.0 && time("frame_ms") <= time("frame_p99_ms"));
    assert!(time("gpu_sim_ms") >= 0.0 && time("gpu_draw_ms") > 0.0 && time("bytes") > 0.0);
    assert!(found["adapter"].is_string());
}

#[test]
fn bench_times_whole_passes_of_a_scene() {
    let scene = r#"(duration: 0.7, cues: [(event: "a")])"#;
    let harness =
        Harness::without_adapter(&[("a.fx", "emitter a { burst = 9 }"), ("scenes/s.ron", scene)]);
    let found = harness.json("bench . --scene s --no-draw --json");
    assert_eq!((found["frames"].as_u64().unwrap() % 42, &found["alive"]), (0, &json!(9)));
}
