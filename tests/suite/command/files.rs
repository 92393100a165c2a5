//! The subcommands that read and write files, none of which needs an adapter.

use std::{fs, io::Write, process::Stdio};

use serde_json::{Value, json};

use super::{DOT, Desk};

const UNTIDY: &str = "emitter a{burst=1_200;}// é\r\n";
const TIDY: &str = "emitter a { burst = 1_200 } // é\r\n";

#[test]
fn a_new_pack_is_sound_and_tidy_and_never_replaces_a_file() {
    let desk = Desk::without_adapter(&[]);
    desk.ok("new art/fx");
    assert_eq!(desk.ok("check art/fx"), "no errors in 3 effects\n");
    desk.ok("fmt --check art/fx");
    let emitters = desk.json("sim art/fx --scene demo --time 1.1 --tier low")["emitters"].take();
    let emitters = emitters.as_array().unwrap();
    assert!(emitters.len() > 3 && emitters.iter().all(|it| it["alive"].as_u64() > Some(0)));
    desk.write("art/fx/pop.fx", DOT);
    desk.fails("new art/fx", 1, "already exists");
    assert_eq!(desk.read("art/fx/pop.fx"), DOT.as_bytes());
}

#[test]
fn check_reports_each_error_of_each_path_and_tier_once() {
    let desk = Desk::without_adapter(&[
        ("a.fx", "emitter a {\n  burst = 1\n  born { velocty = 1 }\n}"),
        ("b.fx", "emitter b { burst = tier(ultra: 1, low: (1, 2)) }"),
        ("dot.fx", DOT),
    ]);
    desk.fails("check dot.fx a.fx", 1, "a.fx:3:10");
    let ran = desk.run("check --json a.fx b.fx dot.fx a.fx");
    let found: Value = serde_json::from_str(&ran.out).unwrap();
    let errors = found["errors"].as_array().unwrap().iter();
    let places: Value = errors.map(|it| json!([it["file"], it["line"]])).collect();
    assert_eq!((ran.status, places), (1, json!([["a.fx", 3], ["b.fx", 1]])));
    assert_eq!(found["errors"][0]["hint"], "did you mean `velocity`?");
    assert_eq!(desk.json("check --json dot.fx"), json!({"ok": true, "errors": []}));
}

#[test]
fn check_finds_a_cue_that_sets_what_no_effect_has() {
    let scene = r#"(duration: 2, cues: [(time: 1, event: "dot", set: {"pwer": 2})])"#;
    let desk = Desk::without_adapter(&[("dot.fx", DOT), ("scenes/jab.ron", scene)]);
    desk.fails("check .", 1, "jab.ron: in the cue `dot` at 1 s, there is no parameter `pwer`");
}

#[test]
fn explain_gives_each_tiers_plan_and_code() {
    let desk = Desk::without_adapter(&[(
        "rain.fx",
        "emitter drops { count = budget.rain; update { drag(position.y) }\n draw sprite { } }",
    )]);
    let rows = desk.json("explain rain.fx --json")["emitters"].take();
    let rows = rows.as_array().unwrap().iter();
    let rows: Value = rows.map(|it| json!([it["tier"], it["backend"], it["capacity"]])).collect();
    assert_eq!(
        rows,
        json!([["ultra", "gpu", 8000], ["high", "gpu", 5000], ["medium", "cpu", 2000]])
    );
    let table = desk.ok("explain rain.fx");
    assert!(table.contains("low     off") && table.contains("has no compute"), "{table}");
    assert!(!table.contains("@vertex") && desk.ok("explain rain.fx --wgsl").contains("@compute"));
    assert!(desk.ok("explain rain.fx --recipe").contains("// rain.drops on medium"));
}

#[test]
fn an_archive_is_reproducible_plays_as_its_folder_and_survives_a_bad_edit() {
    let desk =
        Desk::without_adapter(&[("fx/dot.fx", DOT), ("fx/pack.ron", r#"(ambient: ["dot"])"#)]);
    desk.ok("pack fx -o out/a.fxpack");
    desk.ok("pack fx -o fx/b.fxpack");
    assert_eq!(desk.read("out/a.fxpack"), desk.read("fx/b.fxpack"));
    let played = desk.json("sim out/a.fxpack --time 0.5 --particles");
    assert_eq!(played["emitters"][0]["alive"], 1);
    assert_eq!(played, desk.json("sim fx --time 0.5 --particles"));
    desk.write("fx/dot.fx", "emitter dot { burst = nothing }");
    desk.fails("pack fx -o out/a.fxpack", 1, "unknown name `nothing`");
    assert_eq!(desk.read("out/a.fxpack"), desk.read("fx/b.fxpack"));
}

#[test]
fn converting_there_and_back_keeps_the_text_and_the_particles() {
    let text = include_str!("../../../effects/starter/pop.fx");
    let desk = Desk::without_adapter(&[("a/pop.fx", text)]);
    desk.ok("convert a/pop.fx -o b/pop.fx.ron");
    let [from_text, from_ron] = ["a/pop.fx", "b/pop.fx.ron"]
        .map(|path| desk.ok(&format!("sim {path} --time 0.3 --particles")));
    assert_eq!(from_text, from_ron);
    assert_eq!(desk.ok("convert b/pop.fx.ron"), text);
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
    let desk = Desk::without_adapter(&[(".hidden/a.fx", UNTIDY), ("locked/a.fx", UNTIDY)]);
    for encode in encodings {
        desk.write("fx/a.fx", encode(UNTIDY));
        let ran = desk.run("fmt --check fx");
        assert!(ran.status == 1 && ran.out.ends_with("a.fx\n"));
        assert_eq!(desk.read("fx/a.fx"), encode(UNTIDY));
        desk.ok("fmt fx");
        assert_eq!(desk.read("fx/a.fx"), encode(TIDY));
    }
    let locked = desk.folder.path().join("locked/a.fx");
    let mut permissions = fs::metadata(&locked).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(locked, permissions).unwrap();
    let kept: [(_, &[u8], _); 2] =
        [("latin.fx", b"let a=1 // \xe9", "not UTF-8"), ("broken.fx", b"let a=(", "broken.fx:1:")];
    kept.iter().for_each(|(path, bytes, _)| desk.write(path, bytes));
    desk.fails("fmt .", 1, "read-only");
    for (path, bytes, words) in kept {
        desk.fails("fmt .", 1, words);
        assert_eq!(desk.read(path), bytes);
    }
    assert_eq!([desk.read(".hidden/a.fx"), desk.read("locked/a.fx")], [UNTIDY.as_bytes(); 2]);
}

#[test]
fn fmt_works_as_a_filter() {
    let desk = Desk::without_adapter(&[]);
    let mut child =
        desk.command("fmt -").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(UNTIDY.as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, TIDY.as_bytes());
}

#[test]
fn check_shows_a_warning_and_succeeds() {
    let desk = Desk::without_adapter(&[("a.fx", "param spare = 1\nemitter a { burst = 1 }")]);
    let ran = desk.run("check a.fx");
    assert!(ran.status == 0 && ran.err.starts_with("warning[unused-parameter]: "), "{}", ran.err);
    let report = desk.json("check --json a.fx");
    let warning = &report["warnings"][0];
    assert_eq!(
        json!([report["ok"], report["errors"], warning["severity"], warning["code"]]),
        json!([true, [], "warning", "unused-parameter"])
    );
}

#[test]
fn explain_prints_the_intermediate_form() {
    let desk = Desk::without_adapter(&[("a.fx", "emitter a { burst = 7; draw sprite {} }")]);
    let text = desk.ok("explain a.fx --ir --tier low");
    assert!(text.contains("// a.a on low: amounts\nv0: number = 7.0\n"), "{text}");
    assert!(text.contains("\nout burst = v0\n"), "{text}");
    let listings = desk.json("explain a.fx --ir --json")["emitters"][0]["ir"].take();
    let names: Value = listings.as_array().unwrap().iter().map(|it| it["name"].clone()).collect();
    assert_eq!(
        names,
        json!(["amounts", "born", "is_alive", "inspect", "feed 1", "vertex 1", "pixel 1"])
    );
}
