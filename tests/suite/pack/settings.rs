//! `pack.ron`, `tiers.ron`, and parameter values.

use mizzle::{Pack, Tier, Value};

use super::{SPARKS, assert_error, assert_refused};

fn with_manifest(text: impl Into<Vec<u8>>) -> Result<Pack, mizzle::Diagnostics> {
    Pack::from_files([("pack.ron", text.into()), ("sparks.fx", SPARKS.into())])
}

#[test]
fn the_step_is_a_number_a_time_or_a_fraction() {
    for (written, step) in [("0.02", 0.02), ("1", 1.0), (r#""5ms""#, 0.005), (r#""1/8""#, 0.125)] {
        assert_eq!(with_manifest(format!("(step: {written})")).unwrap().step(), step);
    }
}

#[test]
fn there_are_four_built_in_tiers_and_the_arena_has_the_same_names() {
    let pack = Pack::from_files([("tiers.ron", include_str!("../../../effects/arena/tiers.ron"))]);
    let names = |tiers: &[Tier]| tiers.iter().map(|tier| tier.name.clone()).collect::<Vec<_>>();
    assert_eq!(names(pack.unwrap().tiers()), names(&Tier::built_in()));
    let row = |tier: Tier| (tier.compute, tier.burst_cap, tier.budget["rain"], tier.budget["fog"]);
    assert!(Tier::built_in().into_iter().map(row).eq([
        (true, 1500, 8000.0, 4000.0),
        (true, 1000, 5000.0, 2500.0),
        (false, 600, 2000.0, 0.0),
        (false, 300, 0.0, 0.0),
    ]));
}

#[test]
fn the_manuals_examples_load() {
    let blocks = include_str!("../../../docs/packs.md").split("```");
    let examples = blocks.filter_map(|block| block.strip_prefix("ron"));
    let files = ["pack.ron", "tiers.ron", "scenes/jab.ron"].into_iter().zip(examples);
    let pack = Pack::from_files(files.chain([("sparks.fx", SPARKS), ("rain.fx", SPARKS)])).unwrap();
    assert_eq!((pack.tiers(), pack.scenes().len()), (&*Tier::built_in(), 1));
}

#[test]
fn every_way_of_saving_text_gives_the_same_pack_and_the_same_errors() {
    let savings = |text: &str| {
        let windows = text.replace('\n', "\r\n");
        let marked = format!("\u{feff}{windows}");
        let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        let (little, big) = (utf16(u16::to_le_bytes), utf16(u16::to_be_bytes));
        [text.into(), text.trim_end().into(), windows.into(), marked.into_bytes(), little, big]
    };
    let text = "// 霓虹雨\n(\n\tname: \"café\", ambient: [\"sparks\"],\n)\n";
    for bytes in savings(text) {
        let pack = with_manifest(bytes).unwrap();
        assert_eq!((pack.name(), &*pack.ambient()[0]), ("café", "sparks"));
    }
    for (slip, column) in [(("sparks", "sprks"), 26), (("ambient", "ambeint"), 16)] {
        for bytes in savings(&text.replace(slip.0, slip.1)) {
            let error = &with_manifest(bytes).unwrap_err().0[0];
            assert_eq!((error.line, error.column), (3, column), "{error}");
        }
    }
}

#[test]
fn slips_in_pack_ron_are_shown_in_place() {
    for (text, words) in [
        ("(\n  §ambeint: [],\n)", "did you mean `ambient`?"),
        (r#"(ambient: ["sparks", §"sprks"])"#, "did you mean `sparks`?"),
        (r#"Pack(events: {"hit": [§"spark"]})"#, "no effect named `spark`"),
        (r#"(events: {"hit": [], "hit": §["sparks"]})"#, "`hit` is given twice"),
        (r#"(ambient: §"sparks")"#, "square brackets"),
        (r#"(name: "a" §step: 1)"#, "a comma"),
        ("(name: §“a”)", "curly quote"),
        ("§（name: \"a\"）", "full-width character; type `(`"),
        ("(step: §60)", "1/60"),
        (r#"(step: §"1/0")"#, "from 1 ms to 1 s"),
        ("(step: 0,§5)", "decimal comma"),
        ("(ambient: [§\n", "ends too soon"),
        ("§", "the file is empty"),
        ("(format: §2, unheard_of: [1])", "needs a newer Mizzle"),
        ("§(version: 2)", "needs a newer Mizzle"),
    ] {
        assert_error("pack.ron", text, words);
    }
}

#[test]
fn slips_in_tiers_ron_are_shown_in_place() {
    assert_error("tiers.ron", "§[]", "there are no tiers");
    for (rest, words) in [
        ("§", "`burst_cap` is missing"),
        ("burst_cap: 1§.5", "whole number"),
        (r#"burst_cap: 1, budget: {"rain": §-1}"#, "cannot be negative"),
        (r#"burst_cap: 1, budget: {"rain": §NaN}"#, "out of range"),
        (r#"burst_cap: 1, budget: {"rain": §1e39}"#, "out of range"),
        (r#"burst_cap: 1, budget: {"burst_cap": §2}"#, "rename this budget"),
        (r#"burst_cap: 1), (name: §"a", compute: true, burst_cap: 1"#, "two tiers are named `a`"),
    ] {
        assert_error("tiers.ron", &format!(r#"[(name: "a", compute: true, {rest})]"#), words);
    }
}

#[test]
fn one_load_reports_the_errors_of_every_file() {
    let files =
        [("pack.ron", r#"(ambient: ["a", "b"])"#), ("tiers.ron", "["), ("scenes/s.ron", "")];
    assert_eq!(Pack::from_files(files).unwrap_err().0.len(), 4);
}

#[test]
fn huge_or_deep_settings_are_refused() {
    assert_refused(with_manifest(" ".repeat(1 << 20) + "()"), "limit of 1 MiB");
    let tiers = (0..33).map(|nth| format!("(name: \"t{nth}\", compute: true, burst_cap: 1),"));
    let tiers = format!("[{}]", tiers.collect::<String>());
    assert_refused(Pack::from_files([("tiers.ron", tiers)]), "limit of 32 tiers");
    for opening in ["[", "(", "(a:", "{1:", "Some("] {
        for field in ["step", "format: 2, other"] {
            assert!(with_manifest(format!("({field}: {}", opening.repeat(50_000))).is_err());
        }
    }
}

#[test]
fn values_are_read_as_the_language_writes_them() {
    for (text, value) in [
        ("8_000", Value::Number(8000.0)),
        ("-.5", Value::Number(-0.5)),
        ("180deg", Value::Number(std::f64::consts::PI)),
        ("250ms", Value::Number(0.25)),
        ("true", Value::Bool(true)),
        ("1,2", Value::Vec2([1.0, 2.0])),
        (" (1, 2, 3) ", Value::Vec3([1.0, 2.0, 3.0])),
        ("#F0f", Value::Vec3([1.0, 0.0, 1.0])),
    ] {
        assert_eq!(text.parse(), Ok(value));
        assert_eq!(value.to_string().parse(), Ok(value));
    }
    let Ok(Value::Vec3([grey, ..])) = "#808080".parse() else { panic!("not a colour") };
    assert!((grey - 0.21586).abs() < 1e-5);
    for text in ["", "NaN", "inf", "1e39", "1,2,3,4", "(1,", "#ff", "#ééé", "fast"] {
        assert!(text.parse::<Value>().is_err(), "{text}");
    }
}
