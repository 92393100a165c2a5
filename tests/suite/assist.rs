//! The language service. A `§` in a text marks the caret.

use mizzle::{
    Pack,
    assist::{Assist, Completions, Kind},
};

const COMMON: &str = "// How hard it blows.\nlet gale = 9\nfn swirl(by, around = (0, 1, 0)) { by }";

fn ask<T>(path: &str, marked: &str, question: impl FnOnce(&Assist, usize) -> T) -> T {
    let files = [("lib/common.fx", COMMON), ("art/smoke.png", ""), ("art/chip.glb", "")];
    let (pack, text) = (Pack::from_files(files).unwrap(), marked.replace('§', ""));
    question(&Assist::new(&pack, path, &text), marked.find('§').unwrap())
}

fn complete(path: &str, marked: &str) -> Completions {
    ask(path, marked, |assist, at| assist.complete(at))
}

#[track_caller]
fn assert_offers(path: &str, marked: &str, wanted: &str, unwanted: &str) {
    let found = complete(path, marked);
    let has = |name| found.items.iter().any(|item| item.entry.name == name);
    let names: Vec<_> = found.items.iter().map(|item| &item.entry.name).collect();
    assert!(wanted.split_whitespace().all(has), "{marked}\nwants {wanted}: {names:?}");
    assert!(!unwanted.split_whitespace().any(has), "{marked}\nwants no {unwanted}: {names:?}");
    assert_eq!(wanted.is_empty(), names.is_empty(), "{marked}: {names:?}");
}

#[test]
fn completion_knows_its_block_in_text_that_does_not_parse() {
    for (marked, wanted, unwanted) in [
        ("§", "emitter param use fn", "burst gravity"),
        ("emitter a {\n burst = 3\n §\n born { }\n}", "rate update draw attr", "burst born size"),
        ("emitter a { bur§st = 3 }", "burst", "gravity"),
        ("param p = 1\nemitter a { burst = §", "p budget tier", "position rate"),
        ("emitter a { space = §", "world local", "gravity"),
        ("emitter a { draw §", "sprite streak light", "born"),
        ("emitter a { born { §", "life parent rand let", "stretch uv camera burst"),
        ("emitter a { draw streak { §", "stretch blend shade pixel", "thickness uv parent"),
        ("emitter a { draw light { §", "color", "shade camera soft"),
        ("emitter a { draw ring { shade { alpha = §", "uv normal thickness", "corner blend"),
        ("emitter a { draw ring { blend = o§", "over add", "size"),
        ("emitter a { born { let x = (1,\n update { let y = 1\n §", "y gravity", "x parent"),
        ("emitter a { attr heat = 0\nemitter b { update { §", "position", "heat"),
        ("emitter a { update { he§ }\n attr heat = 0 }", "heat", "a"),
        ("fn f(a, b = (c, d)) { for i in 0..2 { §\n let z = 1 } }", "a b i f", "c d z"),
        ("fn f() { if true { let x = 1 }\n let y = § }", "position", "x y"),
        ("emitter a { died { emit(§ } }\nemitter b { }", "a b", "size"),
        ("let n = tier(ultra: 2, §", "high low", "rand"),
        ("fn f() { collide(ground(), §", "bounce friction size", "solid"),
        ("let n = budget.§", "rain fog burst_cap", "x"),
        ("fn f() { instance.position.§", "x xz", "velocity"),
        ("grid g { }\nfn f() { g.§", "mean density", "x"),
        ("grid g { cells = (1, 1, 1); § }", "low high", "cells"),
        ("param b = points(\"a.glb\")\nfn f() { b[b.§", "count", "x"),
        ("use \"lib/common.fx\"\nlet n = §", "gale swirl", "by"),
        ("use \"§", "lib/common.fx", "art/smoke.png"),
        ("emitter a { draw mesh { shape = \"a§\"", "art/chip.glb", "art/smoke.png"),
        ("let n = 1 // gra§", "", ""),
        ("let n = 4§", "", ""),
        ("let §", "", ""),
        ("emitter §", "", ""),
    ] {
        assert_offers("a.fx", marked, wanted, unwanted);
    }
    assert_offers("lib/deep/a.fx", "let c = sample(\"§", "../../art/smoke.png", "../common.fx");
}

#[test]
fn the_compiler_accepts_the_values_that_completion_offers() {
    for block in [
        "born { § }",
        "died { § }",
        "draw light { § }",
        "draw trail { shade { § } }",
        "draw ring { place { § } }",
    ] {
        let marked =
            format!("emitter a {{ burst = 1; died {{ emit(b) }} }}\nemitter b {{ {block} }}");
        let offered = complete("a.fx", &marked).items.into_iter().map(|item| item.entry);
        let values = offered.filter(|it| matches!(it.kind, Kind::Attribute | Kind::Value));
        let reads: Vec<_> = values.map(|it| format!("let my_{0} = {0}", it.name)).collect();
        let pack = Pack::from_files([("a.fx", marked.replace('§', &reads.join("\n")))]).unwrap();
        assert!(reads.len() > 20);
        mizzle::tools::explain(&pack, "a", &pack.tiers()[0], None).unwrap();
    }
}

#[test]
fn completion_reads_the_ron_form() {
    let head = "[Use(\"lib/common.fx\"), Param(power: 1, in: (0, 4)), Let(a: 1, b: 2),";
    for (marked, wanted, unwanted) in [
        ("§", "Emitter Param", "burst"),
        ("Emitter(name: \"e\", burst: 3, ra§", "rate born", "burst size"),
        ("Emitter(name: \"e\", space: §", "local", "power"),
        ("Emitter(name: \"e\", rate: \"2 * §\")]", "power a b gale", "size"),
        ("Emitter(name: \"e\", attr: (heat: 0), born: [\"let x = 1\", \"§\"])]", "x heat", "uv"),
        ("Emitter(name: \"e\", draw: [light([]), ring([\"shade { §", "uv thickness", "parent"),
        ("Fn(name: \"f\", parameters: [\"x\", \"y = 2\"], body: [r#\"§\"#])]", "x y f", "name"),
    ] {
        assert_offers("a.fx.ron", &format!("{head}\n{marked}"), wanted, unwanted);
    }
}

#[test]
fn a_completion_brings_what_must_follow_it() {
    for (path, marked, expected) in [
        ("a.fx", "emitter a { bur§ }", "emitter a { burst = § }"),
        ("a.fx", "emitter a { upd§ }", "emitter a { update { § } }"),
        ("a.fx", "let é = 1; let a = smooths§", "let é = 1; let a = smoothstep(§)"),
        ("a.fx", "let a = smooths§(1)", "let a = smoothstep§(1)"),
        ("a.fx", "fn f() { collide(1, boun§) }", "fn f() { collide(1, bounce: §) }"),
        ("a.fx.ron", "[Emitter(name: \"a\", bor§)]", "[Emitter(name: \"a\", born: [§])]"),
    ] {
        let (found, mut text) = (complete(path, marked), marked.replace('§', ""));
        let best = found.matching(&text)[0];
        text.replace_range(found.replace.range(), &best.insert);
        text.insert(found.replace.start + best.caret, '§');
        assert_eq!(text, expected);
    }
}

#[test]
fn hover_explains_words_the_library_and_the_users_own_names() {
    for (marked, signature, meaning) in [
        ("emitter a { pre§warm = 1 }", "prewarm: number = 0", "already run"),
        ("emitter a { born { §color = 1 } }", "color: vec3 = (1, 1, 1)", "Linear light"),
        ("emitter a { update { drag§(1) } }", "drag(k)", "Slows"),
        ("emitter a { draw mesh { shape = sph§ere } }", "shape = sphere", "solid"),
        ("emitter a { draw tra§il { } }", "draw trail", "recent positions"),
        (
            "// Unrelated.\n\n// The\n// blow.\nparam p = 1 in 0..4\nlet a = p§",
            "param p = 1 in 0..4",
            "The blow.",
        ),
        ("let mix = 2 // Mine.\nlet a = m§ix", "let mix = 2", "Mine."),
        ("let mix = 2\nlet a = m§ix(0, 1, mix)", "mix(a, b, share)", "From `a`"),
        ("use \"lib/common.fx\"\nlet a = ga§le", "let gale = 9", "How hard it blows."),
        ("let a = budget.ra§in", "budget.rain: number", "8000 on ultra, 5000 on high"),
        ("let a = 90§deg", "90deg = 1.5708", "radians"),
    ] {
        let (_, entry) = ask("a.fx", marked, |assist, at| assist.hover(at)).expect(marked);
        assert_eq!(entry.signature, signature);
        assert!(
            entry.meaning.contains(meaning) && !entry.meaning.contains("Unrelated"),
            "{entry:?}"
        );
    }
}

#[test]
fn a_signature_marks_the_argument_being_written() {
    for (marked, active) in [
        ("fn f() { collide(§", Some("solid")),
        ("fn f() { collide(sphere((0, 1, 0), 2), §", Some("bounce = 0.5")),
        ("fn f() { collide(1, friction: §)", Some("friction = 0")),
        ("fn f() { collide(sphere((0, 1, §", Some("center")),
        ("use \"lib/common.fx\"\nlet a = swirl(1,\n  §", Some("around = (0, 1, 0)")),
        ("let a = curve(t, 0: 1, 1: §", Some("keys")),
        ("let a = sin(1)§", None),
        ("fn f() { drag(\n size = §", None),
    ] {
        let found = ask("a.fx", marked, |assist, at| assist.signature(at));
        let found = found
            .map(|it| it.entry.signature[it.parameters[it.active.unwrap()].range()].to_owned());
        assert_eq!(found.as_deref(), active, "{marked}");
    }
}

#[test]
fn definitions_and_references_follow_scope() {
    let marked = "let x = 1\nfn f() { let x = x + 1\n x§ * x }\nlet y = x";
    let starts = ask("a.fx", marked, |assist, at| assist.references(at));
    assert_eq!(starts.iter().map(|span| span.start).collect::<Vec<_>>(), [23, 34, 38]);
    let place = |marked| {
        let found = ask("a.fx", marked, |assist, at| assist.definition(at));
        found.map(|it| (it.path, it.span.start))
    };
    assert_eq!(place("let x = 1\nfn f() { let x = §x + 1 }"), Some(("a.fx".into(), 4)));
    assert_eq!(place("fn f() { emit(b§) }\nemitter b { }"), Some(("a.fx".into(), 27)));
    let swirl = COMMON.find("swirl").unwrap();
    assert_eq!(
        place("use \"lib/common.fx\"; let a = §swirl(1)"),
        Some(("lib/common.fx".into(), swirl))
    );
    assert_eq!(place("use \"lib/co§mmon.fx\""), Some(("lib/common.fx".into(), 0)));
    assert_eq!(place("let a = §sin(1)"), None);
}

#[test]
fn both_forms_have_the_same_declarations_and_colours() {
    let summary = |path, text: &str| {
        ask(path, &format!("§{text}"), |assist, _| {
            let names = assist.declarations().map(|(_, it)| (it.name.clone(), it.kind));
            (names.collect::<Vec<_>>(), assist.colors().map(|it| it.srgb).collect::<Vec<_>>())
        })
    };
    let from_text = summary("a.fx", include_str!("syntax/everything.fx"));
    assert!(from_text.0.iter().any(|(_, kind)| *kind == Kind::Emitter) && !from_text.1.is_empty());
    assert_eq!(from_text, summary("a.fx.ron", include_str!("syntax/everything.fx.ron")));
    assert_eq!(summary("a.fx", "let a = #F36 + #12 // #fff").1, [[255, 51, 102]]);
}

#[test]
fn highlighting_reaches_into_the_strings_of_a_ron_file() {
    let text = r#"[Emitter(name: "a", born: ["size = sin(x)"])] // c"#;
    let found = ask("a.fx.ron", &format!("§{text}"), |assist, _| assist.highlights());
    let found: Vec<_> =
        found.iter().map(|(span, it)| format!("{} {it:?}", &text[span.range()])).collect();
    let expected = "Emitter Keyword, a Title, born Keyword, size Builtin, = Operator, sin Function, // c Comment";
    assert_eq!(found.join(", "), expected);
}

#[test]
fn answers_stay_inside_a_file_that_is_cut_anywhere() {
    let pack = Pack::from_files([("b.fx", "")]).unwrap();
    let files = [
        ("a.fx", include_str!("syntax/everything.fx")),
        ("a.fx.ron", include_str!("syntax/everything.fx.ron")),
        ("a.fx.ron", "é\"\\é\" r#\"é ] Let(, /* é */ a: ) ) \"\\\"é"),
    ];
    for (path, whole) in files {
        for (cut, _) in whole.char_indices().step_by(whole.len() / 200 + 1) {
            for (text, at) in [(&whole[..cut], cut + 1), (&whole[cut..], 9)] {
                let assist = Assist::new(&pack, path, text);
                let spans = (assist.hover(at).map(|it| it.0).into_iter())
                    .chain([assist.complete(at).replace])
                    .chain(assist.highlights().into_iter().map(|it| it.0))
                    .chain(assist.declarations().map(|it| it.0));
                spans.for_each(|span| assert!(text.get(span.range()).is_some(), "{text}"));
                assist.signature(at);
            }
        }
    }
}

#[test]
fn a_fix_is_offered_only_for_the_text_that_was_checked() {
    use mizzle::assist::{QuickFix, diagnose};

    let text = "emitter a { burts = 1 }";
    let pack = Pack::from_files([("a.fx", text), ("b.fx", "emitter b {")]).unwrap();
    let found = diagnose(&pack, "a.fx").0;
    assert_eq!(found.len(), 1, "the other effect is not checked");
    let fix = QuickFix::new(&found[0], text).unwrap();
    assert_eq!((fix.span.range(), &*fix.replacement), (12..17, "burst"));
    assert_eq!(QuickFix::new(&found[0], "emitter ab { burts = 1 }"), None);
}
