//! The formatter.

use mizzle::{Source, syntax};

use super::{EVERYTHING, EVERYTHING_RON, Random, comments, outline::outline};

#[track_caller]
fn formatted(text: &str) -> String {
    syntax::format(&Source::new("a.fx", text)).unwrap()
}

#[track_caller]
fn assert_formats(text: &str, expected: &str) {
    assert_eq!(formatted(text), expected);
    assert_eq!(formatted(expected), expected);
    assert_eq!(outline("a.fx", text), outline("a.fx", expected));
}

#[test]
fn indentation_is_restored() {
    let flat: Vec<_> = EVERYTHING.lines().map(|line| format!("\t{}  ", line.trim())).collect();
    assert_formats(&flat.join("\n"), &EVERYTHING.replace('\r', ""));
}

#[test]
fn spaces_follow_the_meaning() {
    for (text, expected) in [
        ("let a=-b- -1*!c", "let a = -b - -1 * !c"),
        ("let a = f ( - 1 , b : .50 , ) . x [ 0 ]", "let a = f(-1, b: .50).x[0]"),
        ("param a=1E3 in - 8_000 .. 40deg", "param a = 1E3 in -8_000..40deg"),
        ("param a = 1 in 1. .. 2", "param a = 1 in 1. ..2"),
        ("fn f(a=1){;b;;c;}", "fn f(a = 1) { b; c }"),
        ("fn f(){if(a){1}else{2}-b}", "fn f() { if (a) { 1 } else { 2 } - b }"),
        ("fn f(){for i in 0..2{}-b}", "fn f() { for i in 0..2 {} -b }"),
        ("let a = f(/*b*/1/*c*/,2)//d", "let a = f(/*b*/ 1 /*c*/, 2) //d"),
    ] {
        assert_formats(text, &format!("{expected}\n"));
    }
}

#[test]
fn lines_and_their_groups_are_kept() {
    for (text, expected) in [
        ("", ""),
        ("\n\nlet a = 1;\n\n\n\nlet b = 2; // c\n\n", "let a = 1\n\nlet b = 2 // c\n"),
        ("fn f()\n{\n\na\n-b\n\n// c\n\n}", "fn f() {\n    a\n    -b\n\n    // c\n}\n"),
        ("fn f() { // a\nb }", "fn f() { // a\n    b\n}\n"),
        ("fn f() { if a {b}\nelse\n{c}\nd }", "fn f() {\n    if a { b } else { c }\n    d\n}\n"),
        ("let a = (b\n-c)", "let a = (b\n    - c)\n"),
        ("let a = f(\nb\n-c,\nd\n)", "let a = f(\n    b\n        - c,\n    d\n)\n"),
        (
            "let a = if b &&\nc {\n1\n} else { 2 }",
            "let a = if b &&\n    c {\n    1\n} else { 2 }\n",
        ),
    ] {
        assert_formats(text, expected);
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_are_kept() {
    let from_notepad = format!("\u{feff}{}", EVERYTHING.replace('\r', "").replace('\n', "\r\n"));
    assert_formats(&from_notepad, &from_notepad);
}

#[test]
fn ron_is_checked_and_left_alone() {
    let untidy = EVERYTHING_RON.replace("    ", "\t ");
    assert_eq!(syntax::format(&Source::new("a.fx.ron", &untidy)).unwrap(), untidy);
    assert!(syntax::format(&Source::new("a.fx.ron", "[Let(a: NaN)]")).is_err());
}

#[test]
fn nothing_unreadable_is_written() {
    assert!(syntax::format(&Source::new("a.fx", "let a = (")).is_err());
    let deep = format!("let a = {}{}{}", "(\n".repeat(64), "1,\n".repeat(5_000), ")".repeat(64));
    let error = syntax::format(&Source::new("a.fx", &deep)).unwrap_err();
    assert!(error.to_string().contains("would be over the limit of 1 MiB"));
}

#[test]
fn any_layout_keeps_its_meaning_and_comments_and_settles_at_once() {
    let mut random = Random(3);
    for _ in 0..80 {
        let text = random.effect();
        let tidy = formatted(&text);
        assert_formats(&text, &tidy);
        assert_eq!(comments(&tidy), comments(&text));
    }
}
