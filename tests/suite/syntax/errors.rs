//! What an artist is told about invalid text. A `§` marks where the error must point.

use super::{assert_error, refused};

#[track_caller]
fn assert_statement_errors(cases: &[(&str, &str, &str)]) {
    for (line, message, hint) in cases {
        let text = format!("emitter a {{\n  born {{\n    {line}\n    life = 1\n  }}\n}}\n");
        assert_error("a.fx", &text, message, hint);
    }
}

#[test]
fn an_error_shows_its_line_and_the_fix() {
    let expected = "\
error[syntax]: `s` is not a unit
 --> puff.fx:2:13
  |
2 |     delay = 5s
  |             ^^
  |
  = hint: times are in seconds: write `5`";
    assert_eq!(refused("puff.fx", "emitter a {\n    delay = 5s\n}").to_string(), expected);
}

#[test]
fn faulty_literals() {
    assert_statement_errors(&[
        ("size = §3m", "`m` is not a unit", "write `3`"),
        ("size = §30cm", "`cm` is not a unit", "write `0.3`"),
        ("angle = §2pi", "`pi` is not a unit", "`2 * pi`"),
        ("angle = 40 §deg", "`deg` cannot follow", "write `40deg`"),
        ("angle = 40§°", "`°` cannot follow", "write `40deg`"),
        ("size = §1e39", "too large", "3.4e38"),
        ("size = 0§,5", "decimal comma", "write `0.5`"),
        ("size = 8§,000", "decimal comma", "`8_000` for thousands"),
        ("color = §#ff336", "`#ff336` is not a colour", "3 or 6"),
        ("color = §#red", "`#red` is not a colour", "3 or 6"),
        ("color = §#ff336680", "not a colour", "`alpha`: write `#ff3366`"),
        ("signal(§\"clink)", "this text is never closed", "`\"`"),
        ("§/* size = 1", "this comment is never closed", "`*/`"),
    ]);
}

#[test]
fn look_alike_characters() {
    assert_statement_errors(&[
        ("signal(§“clink”)", "`“` is a curly quote", "plain `\"`"),
        ("signal(§'clink')", "single quote", "plain `\"`"),
        ("drag§（1)", "`（` is a full-width bracket", "plain `(`"),
        ("size = rand(1§，2)", "full-width comma", "plain `,`"),
        ("size §＝ 1", "full-width character", "plain `=`"),
        ("size = §−1", "typographic dash", "plain `-`"),
        ("size =§\u{a0}1", "invisible character here (U+00A0)", "plain space"),
        ("let gr§öße = 1", "`ö` can only be used in a comment", "a to z"),
    ]);
}

#[test]
fn habits_from_other_languages() {
    assert_statement_errors(&[
        ("if t §= 1 { die() }", "cannot compare", "write `==`"),
        ("size = t §^ 2", "no `^` operator", "write `pow(t, 2)`"),
        ("size = t §** 2", "no `**` operator", "write `pow(t, 2)`"),
        ("if a §and b { }", "`and` is written `&&`", "write `&&`"),
        ("visible = a §or b", "`or` is written `||`", "write `||`"),
        ("if §not a { }", "`not` is written `!`", "write `!`"),
        ("size§: 0.5", "with `=`, not `:`", "write `size = 0.5`"),
        ("collide(a, bounce §= 1)", "named with `:`", "write `bounce: ...`"),
        ("size = a §? 1 : 2", "no `?` operator", "if condition { a } else { b }"),
        ("§var x = 1", "made with `let`", "write `let x = 1`"),
        ("§return x", "no `return`", "last line"),
        ("§# note", "starts a colour", "`//`"),
        ("size = 1§,", "does not end in a comma", "remove"),
        ("color = §[1, 0, 0]", "round brackets", "(1, 2, 3)"),
    ]);
}

#[test]
fn incomplete_and_misplaced_statements() {
    assert_statement_errors(&[
        ("size = 1\n    §+ 2", "a line cannot start with `+`", "end of the line above"),
        ("size = 1\n    §- 2", "a line cannot start with `-`", "end of the line above"),
        ("size = 1 §alpha = 2", "two statements are on one line", "before `alpha`"),
        ("drag(1) §gravity(2)", "two statements are on one line", "`;`"),
        ("size §=", "expected a value after `=`", "add a number"),
        ("size = rand(1 §2)", "expected `,` or `)` after `1`", "comma"),
        ("size = rand(1,§,2)", "expected a value after `,`", "add a number"),
        ("size §2", "expected `=` or `(` after `size`", "`size = 2`"),
        ("let §in = 2", "`in` is a word of the language", "my_in"),
        ("for i in 4 §{ }", "expected `..` after `4`", "0..4"),
        ("if a §die()", "expected `{` after `a`", "`if a { ... }`"),
        ("§else { }", "has no `if`", "`}`"),
        ("a[0] §= 1", "`a[0]` cannot be assigned to", "velocity.y"),
        ("§param x = 1", "belongs at the top of the file", "outside all braces"),
        ("§draw sprite { }", "directly inside an emitter", "emitter name"),
    ]);
}

#[test]
fn faulty_declarations() {
    for (text, message, hint) in [
        ("§emiter a { }", "expected a declaration", "did you mean `emitter`?"),
        ("emitter §{ }", "expected a name after `emitter`", "letters"),
        ("§burst = 1", "outside any emitter", "`let burst = ...`"),
        ("param §power\nlet b = 1", "expected `=` after `power`", "`param power = 1`"),
        ("use §common", "expected a path in quotes", "use \"common.fx\""),
        ("fn f §{ }", "expected `(` after `f`", "`fn f(a, b)`"),
        ("emitter a { burst§: 10 }", "not `:`", "write `burst = 10`"),
        ("emitter a { §gravity(1) }", "cannot stand directly in an emitter", "update { }"),
        ("emitter a {\n §burst\n rate = 1 }", "expected `=` or `{` after `burst`", "burst = 1"),
    ] {
        assert_error("a.fx", text, message, hint);
    }
}

#[test]
fn unbalanced_brackets_point_at_the_culprit() {
    assert_statement_errors(&[
        ("size = rand§(1, 2", "this `(` is never closed", "`)`"),
        ("size = curve§(t,\n 0: 1,\n 1: 2", "this `(` is never closed", "`)`"),
        ("size = rand(1, 2)§)", "this `)` closes nothing", "remove it"),
        ("size = body§[1)", "this `[` is closed by a `)`", "`]`"),
        ("if a §{\n      die()", "this `{` is never closed", "`}`"),
        ("die()\n    §}", "this `}` closes nothing", "remove it"),
    ]);
    assert_error("a.fx", "emitter a §{\n  born { }\nemitter b { }", "never closed", "`}`");
}

#[test]
fn one_run_reports_every_independent_error() {
    let text = "\
param a = 5s
emitter two words {
    burst: 3
    born {
        life = rand(1, 2
        size = (#12, 3m)
        if t = 1 {
            alpha = t ^ 2
        }
        signal(“a”)
    }
}
let b = 1 1";
    let lines: Vec<_> = refused("a.fx", text).0.iter().map(|error| error.line).collect();
    assert_eq!(lines, [1, 2, 3, 5, 6, 6, 7, 8, 10, 13]);

    let errors = refused("a.fx", &"let a = 1 1\n".repeat(500)).0;
    assert_eq!(errors.len(), 21);
    assert_eq!(errors[20].message, "only the first 20 errors are shown");
}
