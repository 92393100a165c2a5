//! Diagnostics as data: codes, severities and fixes.

use mizzle::{
    Diagnostic, Loader, Options, Pack, check,
    error::{DiagnosticCode as Code, Severity},
    tools::diagnose,
};

use crate::rig::{pack, shipped};

/// Everything that is reported about a pack that has `text` as the file `name`.
fn found(name: &str, text: &str) -> Vec<Diagnostic> {
    let files = [("puff.fx", "emitter puff { burst = 1 }"), (name, text)];
    Pack::from_files(files).map_or_else(|errors| errors, |pack| diagnose(&pack)).0
}

/// `text` after the fix of its first diagnostic, if that has a fix.
fn fixed(name: &str, text: &str) -> Option<String> {
    let fix = found(name, text).swap_remove(0).fix?;
    let mut text = text.to_owned();
    text.replace_range(fix.span_in(&text).unwrap().range(), &fix.replacement);
    Some(text)
}

fn in_update(statement: &str) -> String {
    format!("emitter a {{\n    burst = 1\n    update {{ /* é */ {statement} }}\n}}")
}

#[test]
fn a_fix_turns_a_mistake_into_what_was_meant() {
    for (wrong, right) in [
        ("velocty = (0, 1, 0)", "velocity = (0, 1, 0)"),
        ("gravty(3)", "gravity(3)"),
        ("size = lerp(1, 2, t)", "size = mix(1, 2, t)"),
        ("opacity = 1", "alpha = 1"),
        ("size = budget.ran", "size = budget.rain"),
        ("size = tier(ultre: 1)", "size = tier(ultra: 1)"),
        ("velocity = cone((0, 1, 0), 30)", "velocity = cone((0, 1, 0), 30deg)"),
        ("gravity(9,81)", "gravity(9.81)"),
        ("if size { die() }", "if size > 0 { die() }"),
        ("velocity = position.xy", "velocity = (position.xy, 0)"),
        ("size = 5cm", "size = 0.05"),
        ("angle = 40 deg", "angle = 40deg"),
        ("color = #ff336680", "color = #ff3366"),
        ("size = 0,5", "size = 0.5"),
        ("size: 2", "size = 2"),
        ("size = 2 × 3", "size = 2 * 3"),
        ("if t > 0 and t < 1 { die() }", "if t > 0 && t < 1 { die() }"),
        ("if t = 1 { die() }", "if t == 1 { die() }"),
        ("if t =< 1 { die() }", "if t <= 1 { die() }"),
        ("var k = 1; size = k", "let k = 1; size = k"),
        ("size = 1 alpha = 1", "size = 1; alpha = 1"),
        ("size = max(1, 2]", "size = max(1, 2)"),
    ] {
        assert_eq!(fixed("a.fx", &in_update(wrong)), Some(in_update(right)));
        assert_eq!(found("a.fx", &in_update(right)), []);
    }
}

#[test]
fn a_fix_keeps_the_quotes_and_works_in_every_kind_of_file() {
    let ron = |fields: &str| format!("[Emitter(name: \"a\", {fields})]");
    for (name, wrong, right) in [
        ("a.fx.ron", ron("brust: 1"), ron("burst: 1")),
        ("a.fx.ron", ron("burst = 1"), ron("burst: 1")),
        ("a.fx.ron", ron("burst: 1, delay: 5ms"), ron("burst: 1, delay: \"5ms\"")),
        ("a.fx.ron", ron("burst: 1, space: \"locl\""), ron("burst: 1, space: \"local\"")),
        ("a.fx.ron", ron("burst: \"2 s\""), ron("burst: \"2\"")),
        ("pack.ron", "(ambient: [\"puf\"])".into(), "(ambient: [\"puff\"])".into()),
        ("pack.ron", "(ambiant: [])".into(), "(ambient: [])".into()),
    ] {
        assert_eq!(found(name, &right), []);
        assert_eq!(fixed(name, &wrong), Some(right));
    }
}

#[test]
fn a_hint_that_leaves_a_choice_has_no_fix() {
    for statement in
        ["velocity = 2", "size = 1,000", "let a = 30; velocity = cone((0, 1, 0), a)", "collide(0)"]
    {
        assert_eq!(fixed("a.fx", &in_update(statement)), None, "{statement}");
    }
}

#[test]
fn each_kind_of_problem_has_its_code() {
    for (text, code) in [
        (in_update("size = "), Code::Syntax),
        (in_update("size = nonsense"), Code::UnknownName),
        (in_update("size = (1, 2)"), Code::Type),
        (in_update("drag(1, 2, 3)"), Code::Arguments),
        (in_update("size = uv.x"), Code::Misplaced),
        (in_update("for i in 0..1e9 { size += 1 }"), Code::Limit),
        (in_update("emit(a)"), Code::Cycle),
        ("emitter a { burst = 1; burst = 2 }".into(), Code::Duplicate),
        ("emitter a { burst = -1 }".into(), Code::InvalidValue),
        ("emitter a {}".into(), Code::Births),
        ("emitter a { rate = 1; update { life += 1 } }".into(), Code::Unbounded),
        ("use \"missing.fx\"".into(), Code::File),
    ] {
        let error = found("a.fx", &text).swap_remove(0);
        assert_eq!((error.severity, error.code), (Severity::Error, code), "{error}");
        assert!(error.to_string().starts_with(&format!("error[{code}]: ")), "{error}");
    }
}

#[test]
fn an_unused_parameter_is_a_warning_that_fails_nothing() {
    let pack = pack("param power = 1\nparam spare = 2\nemitter a { burst = power }");
    let [warning] = &diagnose(&pack).0[..] else { panic!("{}", diagnose(&pack)) };
    assert_eq!((warning.severity, warning.code), (Severity::Warning, Code::UnusedParameter));
    assert_eq!((warning.line, warning.column, warning.length), (2, 7, 5));
    assert!(warning.to_string().starts_with("warning[unused-parameter]: "), "{warning}");

    check(&pack).unwrap();
    let loaded = Loader::new(None, None, Options::default()).load(&pack, &pack.tiers()[0]);
    assert_eq!(loaded.strict().unwrap().warnings().0, std::slice::from_ref(warning));
}

#[test]
fn a_parameter_that_any_tier_reads_is_used() {
    for text in [
        "emitter a { burst = tier(ultra: 1, low: p) }",
        "emitter a { burst = 1; born { for i in 0..tier(ultra: 1, low: 0) { size += p } } }",
        "emitter a { burst = 1; draw sprite { size = curve(t, 0: 1, p: 0) } }",
        "fn f(x = p) { x }\nemitter a { burst = f() }",
        "// A file for others to use.",
    ] {
        assert_eq!(found("a.fx", &format!("param p = 1\n{text}")), [], "{text}");
    }
}

#[test]
fn the_shipped_effects_have_no_warnings() {
    for name in ["arena", "gallery"] {
        assert_eq!(diagnose(&shipped(name)).0, []);
    }
}

#[test]
fn the_fix_for_a_missing_file_names_it_from_the_file_that_needs_it() {
    let text = |name| format!("use \"{name}\"\nemitter a {{ burst = 1 }}");
    assert_eq!(fixed("a.fx", &text("puf.fx")), Some(text("puff.fx")));
    assert_eq!(fixed("combat/hits/a.fx", &text("puff.fx")), Some(text("../../puff.fx")));
}
