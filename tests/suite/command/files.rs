//! The subcommands that read and write files, none of which needs an adapter.

use std::{fs, io::Write, process::Stdio};

use serde_json::{Value, json};

use super::{DOT, Harness};

const UNTIDY: &str = "emitter a{burst=1_200;}// é\r\n";
const TIDY: &str = "emitter a { burst = 1_200 } // é\r\n";

#[test]
fn a_new_pack_is_sound_and_tidy_and_never_replaces_a_file() {
    let harness = Harness::without_adapter(&[]);
    harness.ok("new art/fx");
    assert_eq!(harness.ok("check art/fx"), "no errors in 3 effects\n");
    harness.ok("fmt --check art/fx");
    let emitters = harness.json("sim art/fx --scene demo --time 1.1 --tier low")["emitters"].take();
    let emitters = emitters.as_array().unwrap();
    assert!(emitters.len() > 3 && emitters.iter().all(|it| it["alive"].as_u64() > Some(0)));
    harness.write("art/fx/pop.fx", DOT);
    harness.fails("new art/fx", 1, "already exists");
    assert_eq!(harness.read("art/fx/pop.fx"), DOT.as_bytes());
}

#[test]
fn check_reports_each_error_of_each_path_and_tier_once() {
    let harness = Harness::without_adapter(&[
        ("a.fx", "emitter a {\n  burst = 1\n  born { velocty = 1 }\n}"),
        ("b.fx", "emitter b { burst = tier(ultra: 1, low: (1, 2)) }"),
        ("dot.fx", DOT),
    ]);
    harness.fails("check dot.fx a.fx", 1, "a.fx:3:10");
    let ran = harness.run("check --json a.fx b.fx dot.fx a.fx");
    let found: Value = serde_json::from_str(&ran.out).unwrap();
    let errors = found["errors"].as_array().unwrap().iter();
    let locations: Value = errors.map(|it| json!([it["file"], it["line"]])).collect();
    assert_eq!((ran.status, locations), (1, json!([["a.fx", 3], ["b.fx", 1]])));
    assert_eq!(found["errors"][0]["hint"], "did you mean `velocity`?");
    assert_eq!(harness.json("check --json dot.fx"), json!({"ok": true, "errors": []}));
}

#[test]
fn check_finds_a_cue_that_sets_what_no_effect_has() {
    let scene = r#"(duration: 2, cues: [(time: 1, event: "dot", set: {"pwer": 2})])"#;
    let harness = Harness::without_adapter(&[("dot.fx", DOT), ("scenes/jab.ron", scene)]);
    harness.fails("check .", 1, "jab.ron: in the cue `dot` at 1 s, there is no parameter `pwer`");
}

#[test]
fn explain_gives_each_tiers_plan_and_code() {
    let harness = Harness::without_adapter(&[(
        "rain.fx",
        "emitter drops { count = budget.rain; update { drag(position.y) }\n draw sprite { } }",
    )]);
    let rows = harness.json("explain rain.fx --json")["emitters"].take();
    let rows = rows.as_array().unwrap().iter();
    let rows: Value = rows.map(|it| json!([it["tier"], it["backend"], it["capacity"]])).collect();
    assert_eq!(
        rows,
        json!([["ultra", "gpu", 8000], ["high", "gpu", 5000], ["medium", "cpu", 2000]])
    );
    let table = harness.ok("explain rain.fx");
    assert!(table.contains("low     off") && table.contains("has no compute"), "{table}");
    assert!(
        !table.contains("@vertex") && harness.ok("explain rain.fx --wgsl").contains("@compute")
    );
    assert!(harness.ok("explain rain.fx --recipe").contains("// rain.drops on medium"));
}

#[test]
fn an_archive_is_reproducible_plays_as_its_folder_and_survives_a_bad_edit() {
    let harness =
        Harness::without_adapter(&[("fx/dot.fx", DOT), ("fx/pack.ron", r#"(ambient: ["dot"])"#)]);
    harness.ok("pack fx -o out/a.fxpack");
    harness.ok("pack fx -o fx/b.fxpack");
    assert_eq!(harness.read("out/a.fxpack"), harness.read("fx/b.fxpack"));
    let played = harness.json("sim out/a.fxpack --time 0.5 --particles");
    assert_eq!(played["emitters"][0]["alive"], 1);
    assert_eq!(played, harness.json("sim fx --time 0.5 --particles"));
    harness.write("fx/dot.fx", "emitter dot { burst = nothing }");
    harness.fails("pack fx -o out/a.fxpack", 1, "unknown name `nothing`");
    assert_eq!(harness.read("out/a.fxpack"), harness.read("fx/b.fxpack"));
}

#[test]
fn converting_there_and_back_keeps_the_text_and_the_particles() {
    let text = include_str!("../../../effects/starter/pop.fx");
    let harness = Harness::without_adapter(&[("a/pop.fx", text)]);
    harness.ok("convert a/pop.fx -o b/pop.fx.ron");
    let [from_text, from_ron] = ["a/pop.fx", "b/pop.fx.ron"]
        .map(|path| harness.ok(&format!("sim {path} --time 0.3 --particles")));
    assert_eq!(from_text, from_ron);
    assert_eq!(harness.ok("convert b/pop.fx.ron"), text);
}

#[test]
fn fmt_keeps_a_files_encoding_and_leaves_alone_what_it_cannot_keep() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.replace("\r\n", "\n").replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let harness = Harness::without_adapter(&[(".hidden/a.fx", UNTIDY), ("locked/a.fx", UNTIDY)]);
    for encode in encodings {
        harness.write("fx/a.fx", encode(UNTIDY));
        let ran = harness.run("fmt --check fx");
        assert!(ran.status == 1 && ran.out.ends_with("a.fx\n"));
        assert_eq!(harness.read("fx/a.fx"), encode(UNTIDY));
        harness.ok("fmt fx");
        assert_eq!(harness.read("fx/a.fx"), encode(TIDY));
    }
    let locked = harness.folder.path().join("locked/a.fx");
    let mut permissions = fs::metadata(&locked).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(locked, permissions).unwrap();
    let kept: [(_, &[u8], _); 2] =
        [("latin.fx", b"let a=1 // \xe9", "not UTF-8"), ("broken.fx", b"let a=(", "broken.fx:1:")];
    kept.iter().for_each(|(path, bytes, _)| harness.write(path, bytes));
    harness.fails("fmt .", 1, "read-only");
    for (path, bytes, words) in kept {
        harness.fails("fmt .", 1, words);
        assert_eq!(harness.read(path), bytes);
    }
    assert_eq!([harness.read(".hidden/a.fx"), harness.read("locked/a.fx")], [UNTIDY.as_bytes(); 2]);
}

#[test]
fn fmt_works_as_a_filter() {
    let harness = Harness::without_adapter(&[]);
    let mut child =
        harness.command("fmt -").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(UNTIDY.as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, TIDY.as_bytes());
}

#[test]
fn check_shows_a_warning_and_succeeds() {
    let harness = Harness::without_adapter(&[("a.fx", "param spare = 1\nemitter a { burst = 1 }")]);
    let ran = harness.run("check a.fx");
    assert!(ran.status == 0 && ran.err.starts_with("warning[unused-parameter]: "), "{}", ran.err);
    let report = harness.json("check --json a.fx");
    let warning = &report["warnings"][0];
    assert_eq!(
        json!([report["ok"], report["errors"], warning["severity"], warning["code"]]),
        json!([true, [], "warning", "unused-parameter"])
    );
}

#[test]
fn explain_prints_the_intermediate_form() {
    let harness = Harness::without_adapter(&[("a.fx", "emitter a { burst = 7; draw sprite {} }")]);
    let text = harness.ok("explain a.fx --ir --tier low");
    assert!(text.contains("// a.a on low: amounts\nv0: number = 7.0\n"), "{text}");
    assert!(text.contains("\nout burst = v0\n"), "{text}");
    let listings = harness.json("explain a.fx --ir --json")["emitters"][0]["ir"].take();
    let names: Value = listings.as_array().unwrap().iter().map(|it| it["name"].clone()).collect();
    assert_eq!(
        names,
        json!(["amounts", "born", "is_alive", "inspect", "feed 1", "vertex 1", "pixel 1"])
    );
}
