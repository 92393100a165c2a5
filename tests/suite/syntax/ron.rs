//! The RON form: what it means, where its spans point, and its errors.

use mizzle::{
    Source,
    syntax::{self, Form, MAX_NESTING, MAX_SOURCE_BYTES, tree::*},
};

use super::{EVERYTHING, EVERYTHING_RON, Random, assert_error, outline::outline, refused};

#[test]
fn the_name_picks_the_form() {
    for name in ["a.fx.ron", "A.FX.RON", "火 花.Ron"] {
        assert_eq!(Form::of(name), Form::Ron);
    }
    for name in ["a.fx", "ron", "iron", "a.ron.fx", "a.ron/b", ""] {
        assert_eq!(Form::of(name), Form::Text);
    }
}

#[test]
fn both_forms_give_the_same_tree() {
    let expected = outline("a.fx", EVERYTHING);
    let from_notepad = format!("\u{feff}{}", EVERYTHING_RON.replace('\n', "\r\n"));
    let with_header = format!("// a\n#![enable(implicit_some)]\n{EVERYTHING_RON}// b");
    for text in [EVERYTHING_RON, &from_notepad, &with_header] {
        assert_eq!(outline("a.fx.ron", text), expected);
    }
}

#[test]
fn values_have_the_spellings_that_ron_allows() {
    for (ron, meaning) in [
        ("Let(a: 0.1, b: 16777217.5)", "let a = 0.1; let b = 16777217.5"),
        ("Let(a: (0x10, +2, -3f32))", "let a = vec(16, 2, (-3))"),
        ("Let(a: (\"b + 1\", c, true), d: (1))", "let a = vec((b + 1), c, <true>); let d = 1"),
        ("Let /* a /* b */ c */ (r#a: \"\\\"x\\\"\")", "let a = \"x\""),
        ("Param(in: -1.5..2, a: 1)", "param a = 1 in (-1.5)..2"),
        ("Param(a: 1, in: (0, \"tau\"))", "param a = 1 in 0..tau"),
        ("Fn(body: [\"a; b\", \"\"], name: f)", "fn f() {a; b}"),
        (
            "Emitter(let: (a: 1), b: 2, let: (c: 3), name: e)",
            "emitter e {let a = 1; b = 2; let c = 3}",
        ),
    ] {
        assert_eq!(outline("a.fx.ron", &format!("[{ron}]")), meaning);
    }
}

#[test]
fn spans_point_into_strings() {
    for string in [
        r#""f(1) + wind * 2""#,
        r##"r#"f("\n") + wind * 2"#"##,
        r#""f(\"é\u{706b}\x41\\\") +\n\twind * 2""#,
        "\"f(1) + \\\r\n     wind * 2\"",
    ] {
        let text = format!("\u{feff}[ /* 火 */ Let(gust: {string}, lift: -2.5)]");
        let file = syntax::parse(&Source::new("a.fx.ron", &text)).unwrap();
        let [Item::Let(gust), Item::Let(lift)] = &file.items[..] else { panic!("{file:?}") };
        let ExprKind::Chain(_, terms) = &gust.value.kind else { panic!("{gust:?}") };
        let ExprKind::Negate(size) = &lift.value.kind else { panic!("{lift:?}") };
        let spans = [gust.name.span, terms[0].1.span, lift.value.span, size.span];
        assert_eq!(spans.map(|span| &text[span.range()]), ["gust", "wind * 2", "-2.5", "2.5"]);
    }
}

#[test]
fn slips_in_the_ron_itself_are_named() {
    for (text, message, hint) in [
        ("§", "holds no effect", "[Emitter("),
        ("[Let(a: 1)§", "ends inside a bracket", "`]`"),
        ("[Let(a: 1§]", "`]` does not match", "close each"),
        ("[Let(a: 1)\n §Let(b: 2)]", "expected `,` before `Let`", "comma"),
        ("[Let(a §= 1)]", "set with `:`", "name: value"),
        ("[Let(a: 1, b §2)]", "expected `:`", "name: value"),
        ("[Let(a: 1§; b: 2)]", "separated by commas", "`,`"),
        ("[Let(a: 0,§5)]", "decimal comma", "0.5"),
        ("[Let(a: §40deg)]", "with a unit", "`\"40deg\"`"),
        ("[Let(a: §0.5ms)]", "with a unit", "`\"0.5ms\"`"),
        ("[Let(a: §#f36)]", "must be a string", "in quotes"),
        ("[Let(a: 1 §+ 2)]", "must be a string", "in quotes"),
        ("[Let(a: 1 §/ 2)]", "must be a string", "in quotes"),
        ("[/* 火 */ Let(a: §“b”)]", "curly quote", "plain `\"`"),
        ("[Let§（a: 1)]", "full-width bracket", "plain `(`"),
        ("[Let(a: §\"b)]", "never closed", "`\"`"),
        ("[Let(a: §\"b,\n c: \"d\")]", "never closed", "`\"`"),
        ("[Let(a: \"f(§\"b.png\")\")]", "ends the string", "r#"),
        ("[Use(\"a§\\b.fx\")]", "no escape", "r#"),
        ("[] §/* a", "comment is never closed", "*/"),
        ("[] §Let(a: 1)", "after the end", "between"),
    ] {
        assert_error("a.fx.ron", text, message, hint);
    }
}

#[test]
fn wrong_shapes_and_misspelt_fields_are_named() {
    assert_error("a.fx.ron", "§Let(a: 1)", "expected a list of declarations", "[Emitter(");
    for (item, message, hint) in [
        ("§Emiter(name: e)", "`Emiter` is not a declaration", "did you mean `Emitter`?"),
        ("§fn(name: f)", "`fn` is not a declaration", "`Fn`"),
        ("§(a: 1)", "expected a declaration", "`Param`"),
        ("§Param(\"a\", 1)", "how `Param` is written", "Param(power: 10"),
        ("§Param(in: 0..1)", "has no value", "Param(power: 10)"),
        ("Param(a: 1, §range: 0..1)", "`range` is not a field", "`in`"),
        ("Param(a: 1, in: §(0, 1, 2))", "expected a range", "(low, high)"),
        ("§Grid(cells: 1)", "has no name", "name:"),
        ("Emitter(§nmae: e)", "`nmae` is not a field", "did you mean `name`?"),
        ("Emitter(name: e, §name: f)", "given twice", "remove"),
        ("Emitter(name: \"§my sparks\")", "is not a name", "letters"),
        ("Emitter(name: e, §atr: (a: 1))", "`atr` is not a group", "did you mean `attr`?"),
        ("Emitter(name: e, §draws: [ring([])])", "not a group", "did you mean `draw`?"),
        ("Emitter(name: e, draw: [§\"size = 1\"])", "expected a draw", "sprite(["),
        ("Emitter(name: e, attr: §{\"a\": 1})", "names with values", "attr: (heat: 0)"),
        ("Emitter(name: e, born: §\"life = 1\")", "a list of statements", "[\""),
        ("Emitter(name: e, born: [§die()])", "a statement in quotes", "[\""),
        ("Emitter(name: e, born: [\"life = 1§,5\"])", "decimal comma", "1.5"),
        ("Fn(name: f, §bdy: [])", "`bdy` is not a field", "did you mean `body`?"),
        ("§Fn(name: f)", "has no body", "body: ["),
        ("Fn(name: f, parameters: [\"§1\"], body: [])", "expected a parameter", "width = 0.5"),
        ("Let(§for: 1)", "word of the language", "my_for"),
        ("Let(a: §rand(1, 2))", "a call must be a string", "in quotes"),
        ("Let(a: §[1, 2])", "round brackets", "(1, 2, 3)"),
        ("Let(a: \"§\")", "expected a value", "number"),
        ("Let(a: \"2 * §3cm\")", "`cm` is not a unit", "0.03"),
        ("Let(a: §NaN)", "not a number", "finite"),
        ("Let(a: (1, §inf))", "too large", "3.4e38"),
        ("Let(a: §-inf)", "too large", "3.4e38"),
        ("Let(a: §1e39)", "too large", "3.4e38"),
    ] {
        assert_error("a.fx.ron", &format!("[\n  {item},\n]"), message, hint);
    }
}

#[test]
fn independent_errors_come_together() {
    let text = "[\nLet(a: NaN),\nEmiter(),\nEmitter(rate: \"1 +\",\nborn: [\"a b\"], name: e)]";
    let lines: Vec<_> = refused("a.fx.ron", text).0.iter().map(|error| error.line).collect();
    assert_eq!(lines, [2, 3, 4, 5]);
}

#[test]
fn the_limits_are_those_of_the_text_form() {
    // Each place, with the number of braces that the text form has around it.
    let places = [
        ("[Let(a: ", ")]", 0),
        ("[Let(a: \"", "\")]", 0),
        ("[Emitter(name: e, attr: (a: ", "))]", 1),
        ("[Emitter(name: e, draw: [ring([\"a = ", "\"])])]", 2),
    ];
    let read_all = move || {
        for (before, after, braces) in places {
            let nested =
                |depth| format!("{before}{}1{}{after}", "(".repeat(depth), ")".repeat(depth));
            outline("a.fx.ron", &nested(MAX_NESTING - braces));
            for depth in [MAX_NESTING - braces + 1, 5_000] {
                assert!(refused("a.fx.ron", &nested(depth)).0[0].message.contains("limit of 64"));
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(read_all).unwrap().join().unwrap();
    let too_long = refused("a.fx.ron", &" ".repeat(MAX_SOURCE_BYTES + 1));
    assert!(too_long.to_string().contains("limit of 1 MiB"));
}

#[test]
fn garbled_files_get_errors_with_a_place_and_a_hint() {
    let mut random = Random(2);
    for _ in 0..200 {
        let text = random.garble(EVERYTHING_RON);
        let source = Source::new("a.fx.ron", &text);
        match syntax::convert(&source, Form::Text) {
            Ok(converted) => assert_eq!(outline("a.fx", &converted), outline("a.fx.ron", &text)),
            Err(errors) => {
                assert!(errors.0.iter().all(|it| it.line > 0 && it.hint.is_some()), "{errors}")
            }
        }
    }
}

#[test]
fn the_manual_shows_one_effect_in_both_forms() {
    let page = include_str!("../../../docs/ron.md").replace('\r', "");
    let example = |fence| page.split(fence).nth(1).unwrap().split("```").next().unwrap();
    assert_eq!(outline("a.fx.ron", example("```ron\n")), outline("a.fx", example("```fx\n")));
}
