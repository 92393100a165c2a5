//! No text makes the reader panic, overflow its stack or take long.

use mizzle::{
    Source,
    syntax::{self, MAX_NESTING, MAX_SOURCE_BYTES},
};

use super::{EVERYTHING, Random, outline::outline, refused};

/// Ways to nest, as what goes before and after the innermost value.
const NESTINGS: [(&str, &str); 9] = [
    ("(", ")"),
    ("f(a: ", ")"),
    ("-", ""),
    ("", ".x"),
    ("", "[0]"),
    ("a[", "]"),
    ("if a { b = ", " }"),
    ("if ", " { }"),
    ("(a || b && c == d < e + f * ", ")"),
];

fn nested((before, after): (&str, &str), depth: usize) -> String {
    format!("let x = {}a{}", before.repeat(depth), after.repeat(depth))
}

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    let read_all = || {
        for nesting in NESTINGS {
            outline("a.fx", &nested(nesting, MAX_NESTING));
            for depth in [MAX_NESTING + 1, 5_000] {
                let rendered = refused("a.fx", &nested(nesting, depth)).0[0].message.clone();
                assert_eq!(rendered, "this is nested deeper than the limit of 64");
            }
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(read_all).unwrap().join().unwrap();
}

#[test]
fn chains_around_brackets_add_up() {
    assert!(refused("a.fx", &nested(("(", ").x.y.z"), 17)).to_string().contains("limit of 64"));
    outline("a.fx", &nested(("(", ").x.y.z"), 16));
}

#[test]
fn long_flat_text_is_not_nesting() {
    outline("a.fx", &nested(("", " + -a.x"), 2_000));
    outline("a.fx", &format!("fn f() {{ if a {{ }} {} }}", "else if -a.x { } ".repeat(200)));
    outline("a.fx", &format!("fn f() {{ {} }}", "if a { b.x = -1 }\nf(a).x\n".repeat(200)));
}

#[test]
fn a_file_over_the_size_limit_is_refused() {
    let rendered = refused("big.fx", &" ".repeat(MAX_SOURCE_BYTES + 1)).to_string();
    assert!(rendered.contains("big.fx: the file holds 1048577 bytes, over the limit of 1 MiB"));
}

/// Each of these would take 2^30 steps in a grammar that backtracked.
#[test]
fn faults_at_every_depth_do_not_multiply() {
    for nesting in [
        ("f(", ""),
        ("f(", " 1)"),
        ("if a { ", " } else"),
        ("if a { } + f(", " b)"),
        ("if a { if a { } - (", " b) }"),
        ("if a = b { ", " }"),
    ] {
        refused("a.fx", &nested(nesting, 30));
    }
}

#[test]
fn garbled_files_get_errors_with_a_place_and_a_hint() {
    let mut random = Random(1);
    for _ in 0..150 {
        let text = random.garble(EVERYTHING);
        let Err(errors) = syntax::parse(&Source::new("a.fx", &text)) else { continue };
        assert!(errors.to_string().contains("a.fx:"), "{text}");
        assert!(errors.0.iter().all(|error| error.line > 0 && error.hint.is_some()), "{errors}");
    }
}
