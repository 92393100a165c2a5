//! What an artist reads when a file is wrong.

use std::fmt::Write;

use mizzle::{Diagnostics, Loader, Options, Pack, check, tools::explain};

use crate::rig::{on_both, pack};

fn errors(text: &str) -> Diagnostics {
    check(&pack(text)).expect_err(text)
}

#[test]
fn messages() {
    let mut rendered = String::new();
    for text in [
        "emitter a {\n    burst = 1\n    born { velocty = (0, 1, 0) }\n    update { gravty(3); size = (1, 2) }\n}",
        "emitter a { brust = 1; draw sprit {} }",
        "emitter a { born { life = 2 } }",
        "emitter a { burst = 1; size = 2; born { let size = 1; t = 0; rand() } }",
        "emitter a { burst = 1; update { age = 0; position = position + (1, 2); drag(); drag(1, kk: 2) } }",
        "emitter a { burst = 1; update { if size { die() }; color.w = 1; alpha = uv.x } }",
        "fn f(x) { g(x) }\nfn g(x) { f(x) }\nemitter a { burst = f(1) }",
        "param p = 1\nemitter a { burst = 1; born { p = 2; for i in 0..p { size += 1 } } }",
        "emitter a { burst = tier(ultre: 1); count = budget.ran }",
        "emitter a { burst = 1; died { emit(b) } }\nemitter b { died { emit(a) } }",
        "emitter a { count = 9; update { if size > 1 || age > 2 { emit(b) } } }\nemitter b {}",
        "emitter a { burst = 1; born { size = parent.size } }",
        "emitter a { burst = 1; draw sprite { blend = ovre; resolution = 0.3; stretch = 1; soft = size } }",
        "emitter a { burst = 1; draw sprite { shade { color = sample(\"gone.png\", uv) } }; draw mesh { shape = \"../x.glb\" } }",
        "use \"missing.fx\"",
        "emitter a { burst = 1; born { lifetime = 2; emit(b) }; update { collide(0) } }\nemitter b { draw sprite { blend = alpha } }",
        "emitter a { burst = 1; born { emit(b) } }\nemitter b { delay = 5; draw light { bring_forward(1) } }",
    ] {
        writeln!(rendered, "{}\n\n========", errors(text)).unwrap();
    }
    insta::assert_snapshot!(rendered);
}

#[test]
fn a_newcomers_mistake_is_told_what_to_write() {
    for (mistake, fix) in [
        ("born { color = rgb(1, 0.5, 0) }", "`#ff8033`"),
        ("born { color = red }", "`#ff8033`"),
        ("born { velocity = up }", "`(0, 1, 0)`"),
        ("born { velocity = cone((0, 1, 0), 30) }", "`30deg`"),
        ("born { let r = 1 }; draw sprite { size = r }", "directly in the emitter"),
        ("update { gravity((0, -9.8, 0)) }", "`accelerate`"),
        ("draw sprite { alpha = curve(0: 1, 1: 0) }", "`curve(t, "),
        ("draw sprite { size = (1, 2) }", "`place { }`"),
        ("draw mesh { angle = 1 }", "`rotation = "),
        ("loop = true", "`every = 1`"),
    ] {
        let found = errors(&format!("emitter a {{ burst = 1; {mistake} }}"));
        assert!(found.0[0].hint.as_ref().unwrap().contains(fix), "{found}");
    }
}

#[test]
fn an_emit_needs_a_capacity_unless_it_ends_its_particle() {
    let text = |update| {
        format!(
            "emitter a {{ burst = 9; born {{ life = 5 }}; update {{ {update} }} }}
    emitter b {{ born {{ emit(c, 3) }} }}
    emitter c {{}}"
        )
    };
    for update in [
        "if age > rand(0.1, 0.3) { emit(b); die() }",
        "if age > 0.1 { if age > index * 0.02 { die(); emit(b) } }; if age > 4 { die() }",
        "if age < 0.1 { size = 2 } else { emit(b); die() }",
    ] {
        on_both(&text(update), |rig| {
            assert_eq!(rig.steps(30).counts("c"), [27, 27, 0], "{update}")
        });
    }
    for update in [
        "if age > 0.1 { emit(b) }; if age > 0.2 { die() }",
        "if age > 0.1 { emit(b); if size > age { die() } }",
    ] {
        assert!(errors(&text(update)).0[0].message.contains("could grow without end"), "{update}");
    }
}

#[test]
fn explain_says_where_the_burst_cap_cuts_an_effect() {
    let pack = pack("emitter a { burst = 200 }\nemitter b { burst = 200 }");
    let is_cut = |tier| {
        explain(&pack, "test", pack.tier(tier).unwrap(), None).unwrap()[0]
            .reason
            .contains("may need 400 particles")
    };
    assert_eq!(["medium", "low"].map(is_cut), [false, true]);
}

#[test]
fn an_effect_that_needs_too_much_memory_is_refused_at_load() {
    let pack =
        pack("emitter small { burst = 5 }\nemitter huge { count = 1e6; update { gravity() } }");
    let loaded = Loader::new(None, None, Options { memory_limit: 1 << 20, ..Options::default() })
        .load(&pack, &pack.tiers()[0]);
    let [error] = &loaded.errors().0[..] else { panic!() };
    assert!(
        error.line == 2
            && error.message.contains("`huge` needs")
            && error.message.contains("limit of 1.0 MiB"),
        "{error}"
    );
}

#[test]
fn a_damaged_asset_is_an_error_at_the_line_that_names_it() {
    let text = "emitter a { burst = 1\n draw sprite { shade { alpha = sample_alpha(\"a.png\", uv) } }\n draw mesh { shape = \"a.glb\" } }";
    let pack =
        Pack::from_files([("test.fx", text), ("a.png", "not a picture"), ("a.glb", "not a model")])
            .unwrap();
    let Diagnostics(found) = check(&pack).unwrap_err();
    let named: Vec<_> = found
        .iter()
        .map(|it| (it.line, it.message.contains("a.png"), it.message.contains("a.glb")))
        .collect();
    assert_eq!(named, [(2, true, false), (3, false, true)]);
}

#[test]
fn a_decimal_comma_among_arguments_is_named() {
    for (statement, fix) in [
        ("gravity(9,81)", "`9.81`"),
        ("size = rand(0,5, 2)", "`0.5`"),
        ("collide(ground(), bounce: 0,35)", "`0.35`"),
        ("size = curve(t, 0: 1, 0,25: 2)", "`0.25`"),
        ("size = curve(t, 0: 1,5, 1: 2)", "`1.5`"),
        ("position = (0,5, 1, 2)", "0.5"),
    ] {
        let shown =
            errors(&format!("emitter a {{ burst = 1; update {{ {statement} }} }}")).to_string();
        assert!(shown.contains("decimal comma") && shown.contains(fix), "{shown}");
    }
    check(&pack("emitter a { burst = rand(1,5); update { collide(ground(0),0,1) } }")).unwrap();
}
