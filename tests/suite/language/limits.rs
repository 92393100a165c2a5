//! Files that ask for endless time or memory.

use mizzle::{Diagnostics, Pack, check};

use crate::pack::assert_refused;
use crate::rig::pack;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|nth| line(nth) + "\n").collect()
}

fn updating(statements: &str) -> String {
    format!("emitter a {{ burst = 1; update {{ {statements} }} }}\n")
}

/// Forty functions, each of which calls the one before twice.
fn doubling(leaf: &str) -> String {
    let link = |n| format!("fn f{}(x) {{ f{n}(x) + f{n}(x * x + {n}) }}", n + 1);
    format!("fn f0(x) {{ {leaf} }}\n{}{}", lines(40, link), updating("size = f40(size)"))
}

#[test]
fn each_limit_is_named() {
    let gradients = "let x = size; for i in 0..900 { x = sin(x) }; for i in 0..900 { alpha += gradient(x + i, size) }";
    for (text, named) in [
        ("emitter a { count = 2e9 }".into(), "2^30"),
        ("emitter a { rate = 1e9; born { life = 5 } }".into(), "2^30"),
        ("emitter a { count = 9; prewarm = 61; update { gravity() } }".into(), "60 s"),
        (updating("for i in 0..1e9 { size = sin(size) }"), "65,536"),
        (updating(gradients), "65,536"),
        (doubling("sin(x)"), "65,536"),
        (lines(257, |n| format!("emitter e{n} {{ burst = 1 }}")), "256 emitters"),
        (format!("emitter a {{ burst = 1\n{} }}", "draw sprite {}\n".repeat(33)), "32 draws"),
        (
            format!("fn f({}) {{ 1 }}\nlet x = f()", lines(65, |n| format!("a{n} = 0,"))),
            "64 parameters",
        ),
        (lines(64, |n| format!("use \"{n}.fx\"")), "64 files"),
    ] {
        let Diagnostics(found) = check(&pack(&text)).unwrap_err();
        let [error] = &found[..] else { panic!("{found:?}") };
        assert!(
            error.message.contains(named) && &*error.file == "test.fx" && error.line > 0,
            "{error}"
        );
    }
}

#[test]
fn an_error_that_is_met_again_and_again_is_reported_once_as_itself() {
    for (text, named) in [
        (updating("for i in 0..1e9 { size = velocty.x }"), "`velocty`"),
        (updating("for i in 0..1e9 { drag() }"), "needs a value"),
        (doubling("sine(x)"), "`sine`"),
        ("use \"gone.fx\"\n".repeat(5000), "no file `gone.fx`"),
    ] {
        let Diagnostics(found) = check(&pack(&text)).unwrap_err();
        assert!(found.len() == 1 && found[0].message.contains(named), "{found:?}");
    }
}

#[test]
fn an_error_in_a_huge_line_has_its_place_and_no_copy_of_the_line() {
    let name = "a".repeat(40_000);
    let errors = check(&pack(&format!("let {name} = 1; let b = {name}x"))).unwrap_err();
    assert!(errors.0[0].source_line.is_empty() && errors.to_string().contains("test.fx:1:40019"));
}

#[test]
fn an_effect_and_its_used_files_share_a_limit_of_size() {
    let long = format!("// {}", "x".repeat(800_000));
    let files = [
        ("a.fx", "use \"b.fx\"\nuse \"c.fx\"\nuse \"d.fx\""),
        ("b.fx", &long),
        ("c.fx", &long),
        ("d.fx", &long),
    ];
    assert_refused(check(&Pack::from_files(files).unwrap()), "2 MiB");
    assert_refused(check(&pack(&long.repeat(3))), "over the limit of 1 MiB");
}
