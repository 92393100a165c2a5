//! Converting between the two forms.

use mizzle::{
    Source,
    syntax::{self, Form},
};

use super::{EVERYTHING, EVERYTHING_RON, Random, comments, outline::outline};

#[track_caller]
fn to_ron(text: &str) -> String {
    let ron = syntax::convert(&Source::new("a.fx", text), Form::Ron).expect(text);
    assert_eq!(outline("a.fx.ron", &ron), outline("a.fx", text), "{ron}");
    ron
}

#[track_caller]
fn to_text(ron: &str) -> String {
    let text = syntax::convert(&Source::new("a.fx.ron", ron), Form::Text).expect(ron);
    assert_eq!(outline("a.fx", &text), outline("a.fx.ron", ron), "{text}");
    text
}

#[test]
fn each_form_comes_out_as_it_would_be_written() {
    for ending in ["\n", "\r\n"] {
        let saved = |text: &str| text.replace('\r', "").replace('\n', ending);
        assert_eq!(to_ron(&saved(EVERYTHING)), saved(EVERYTHING_RON));
        let opened_up = EVERYTHING
            .replace("{ cells = (64, 36, 28); ", "{\n    cells = (64, 36, 28)\n    ")
            .replace("; high = (8, 9, 4) }", "\n    high = (8, 9, 4)\n}")
            .replace("{ born { life = 2 } ", "{\n    born { life = 2 }\n    ")
            .replace("draw sprite { } }", "draw sprite {}\n}");
        assert_eq!(to_text(&saved(EVERYTHING_RON)), saved(&opened_up));
    }
}

#[test]
fn awkward_text_survives_the_round_trip() {
    for text in [
        "",
        "// only this",
        "\u{feff}let a = 1",
        "let a = inf; let b = None; let c = NaN; let d = (r, b, Some); let inf = inff32",
        "let a = (1., 1_0.0_1, 1e1_0, 007, -0, --1, -(2), 18446744073709551616, 0.1)",
        "param a = ((1 + 2),) in (0)..(b * 2)",
        "use \"a\\b.fx\"; let a = f(\"#\", \"##\")",
        "fn f(a = (1 + 2), b) { ((a)); (a) + (b) }",
        "emitter e { let a = 1; attr b = 2; attr c = 3; let d = 4; draw ring {} born {} draw ring {} }",
        "/* a /* b /*/ let a = 1",
    ] {
        to_text(&to_ron(text));
    }
}

#[test]
fn awkward_ron_becomes_valid_text() {
    for (ron, text) in [
        ("Let(a: (0x10, +2.50, -3f32))", "let a = (16, 2.50, -3)"),
        ("Let(a: \"b\n- c\")", "let a = (b\n    - c)"),
        ("Param(in: (1., 2), a: \"1 // b\")", "param a = (1 // b\n) in 1. ..2"),
        ("Fn(name: f, body: [\"a // b\", \"- c\"])", "fn f() {\n    a // b\n    -c\n}"),
        ("Let(a: 1) /* b /* c */ d */", "let a = 1 /* b / * c * / d */"),
    ] {
        assert_eq!(to_text(&format!("[{ron}]")), format!("{text}\n"));
    }
}

#[test]
fn what_ron_would_misread_is_refused() {
    let source = Source::new("a.fx", "emitter e {\n  draw { }\n}");
    let rendered = syntax::convert(&source, Form::Ron).unwrap_err().to_string();
    assert!(rendered.contains("a.fx:2:3") && rendered.contains("draw sprite { }"), "{rendered}");
}

#[test]
fn converting_to_the_same_form_formats() {
    let source = Source::new("a.fx", "let a=1");
    assert_eq!(syntax::convert(&source, Form::Text).unwrap(), "let a = 1\n");
}

#[test]
fn any_layout_keeps_its_meaning_and_comments() {
    let mut random = Random(4);
    for _ in 0..60 {
        let text = random.effect();
        let back = to_text(&to_ron(&text));
        let [mut before, mut after] = [comments(&text), comments(&back)];
        before.sort_unstable();
        after.sort_unstable();
        assert_eq!(after, before, "{text}\n{back}");
    }
}
