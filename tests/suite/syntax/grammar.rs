//! What valid text means.

use mizzle::{
    Source,
    syntax::{self, TokenKind, tree::*},
};

use super::{EVERYTHING, outline::outline};

#[test]
fn expressions_group_and_take_their_values() {
    for (text, meaning) in [
        ("(3, .5, 1e-3, 2E+2, 8_000, 1.)", "vec(3, 0.5, 0.001, 200, 8000, 1)"),
        ("(180deg, 55ms, 1e3ms)", "vec(3.141592653589793, 0.055, 1)"),
        ("(#ff3366, #F36,)", "vec(rgb[255, 51, 102], rgb[255, 51, 102])"),
        ("f(true, false, \"a // b\\c\")", "f(<true>, <false>, \"a // b\\\\c\")"),
        ("1 + 2 * 3 - 4 % 5 / 6", "(1 + (2 * 3) - (4 % 5 / 6))"),
        ("a * b + c < d == e && !f || g", "((((((a * b) + c) < d) == e) && (!f)) || g)"),
        ("a || b && c != d >= e - f", "(a || (b && (c != (d >= (e - f)))))"),
        ("((a - b)) - (c)", "((a - b) - c)"),
        ("-a.x * --b[0]", "((-a.x) * (-(-b[0])))"),
        ("f(t, 0.3: x, -1: y, 200ms: z, low: 3,)", "f(t, 0.3: x, (-1): y, 0.2: z, low: 3)"),
        ("body[i + 1].position.xy", "body[(i + 1)].position.xy"),
        ("flow.mean(p).x", "flow.mean(p).x"),
        ("2 * if a { 1 } else if b { 2 } else { 3 }", "(2 * if a {1} else if b {2} else {3})"),
        ("in_box(letter) + format.if + truer", "(in_box(letter) + format.if + truer)"),
        ("\n a +\n\n // why\n b /* c */ * d", "(a + (b * d))"),
        ("f(\n a\n + b\n ,\n c[\n 0\n ]\n .x\n)", "f((a + b), c[0].x)"),
    ] {
        assert_eq!(outline("a.fx", &format!("let x = {text}")), format!("let x = {meaning}"));
    }
}

#[test]
fn statements_end_at_lines_semicolons_and_braces() {
    for (text, meaning) in [
        ("a = 1; b.xy -= 2;; c *= 3\n d /= 4", "a = 1; b.xy -= 2; c *= 3; d /= 4"),
        ("let a = b\n -a", "let a = b; (-a)"),
        ("let a = b\n (a, 1)", "let a = b; vec(a, 1)"),
        ("a == b", "(a == b)"),
        ("for i in 0..4 { f() } g()", "for i in 0..4 {f()}; g()"),
        ("for i in -n...5\n{ }", "for i in (-n)..0.5 {}"),
        ("if a\n{\n f()\n}\n// or\nelse\n{ g() } h()", "if a {f()} else {g()}; h()"),
        ("if a { 1 } else { 2 } * 3", "(if a {1} else {2} * 3)"),
        ("f(if a {\n let b = 1\n -b\n} else { 0 })", "f(if a {let b = 1; (-b)} else {0})"),
        ("shade\n{ alpha = 1 } iffy = 2; elsewhere()", "shade {alpha = 1}; iffy = 2; elsewhere()"),
        ("let use = param; draw = grid(emitter)", "let use = param; draw = grid(emitter)"),
    ] {
        assert_eq!(outline("a.fx", &format!("fn f() {{{text}}}")), format!("fn f() {{{meaning}}}"));
    }
}

#[test]
fn declarations_keep_their_order() {
    for (text, meaning) in [
        ("", ""),
        ("use \"a b.fx\"; param param = 1 in 0..2", "use \"a b.fx\"; param param = 1 in 0..2"),
        ("fn f(\n a,\n b = 1,\n)\n{ a }", "fn f(a, b = 1) {a}"),
        ("grid grid { low = 1; high = 2 }", "grid grid {low = 1; high = 2}"),
        (
            "emitter a { burst = 1; born { life = 2 } draw sprite { } }",
            "emitter a {burst = 1; born {life = 2}; draw sprite {}}",
        ),
        (
            "emitter emitter\n{ attr attr = 0; draw = 1; attr = 2; let b = 3 }",
            "emitter emitter {attr attr = 0; draw = 1; attr = 2; let b = 3}",
        ),
    ] {
        assert_eq!(outline("a.fx", text), meaning);
    }
}

#[test]
fn the_way_a_file_was_saved_changes_nothing() {
    for saved in [
        EVERYTHING.replace('\n', "\r\n"),
        EVERYTHING.replace("    ", "\t"),
        EVERYTHING.trim_end().into(),
        format!("\u{feff}{EVERYTHING}// the end"),
    ] {
        assert_eq!(outline("a.fx", &saved), outline("a.fx", EVERYTHING));
    }
}

#[test]
fn spans_cover_whole_expressions() {
    let text = "/* é */ let x = (8 + a) * -(b).y // c";
    let file = syntax::parse(&Source::new("a.fx", text)).unwrap();
    let [Item::Let(Binding { name, value })] = &file.items[..] else { panic!() };
    let ExprKind::Chain(first, rest) = &value.kind else { panic!() };
    let spans = [name.span, value.span, first.span, rest[0].1.span];
    assert_eq!(spans.map(|span| &text[span.range()]), ["x", "(8 + a) * -(b).y", "8 + a", "-(b).y"]);
}

#[test]
fn tokens_classify_even_broken_text() {
    use TokenKind::*;
    let text = "draw ring { draw = f(0..4ms, #f3 é true \"a\r\n/* b";
    let found: Vec<_> =
        syntax::tokens(text).into_iter().map(|(span, kind)| (&text[span.range()], kind)).collect();
    let expected = [
        ("draw", Keyword),
        ("ring", Name),
        ("{", Punctuation),
        ("draw", Name),
        ("=", Operator),
        ("f", Function),
        ("(", Punctuation),
        ("0", Number),
        ("..", Operator),
        ("4ms", Number),
        (",", Punctuation),
        ("#f3", Color),
        ("é", Unknown),
        ("true", Bool),
        ("\"a", Text),
        ("/* b", Comment),
    ];
    assert_eq!(found, expected);
}
