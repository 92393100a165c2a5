//! The inspector's edits, on every shipped effect in both forms and in several encodings.

use std::fs;

use fastrand::Rng;
use mizzle::{
    Pack, Source,
    syntax::{self, Form},
};
use mizzle_editor::{
    files::{Project, Setup, Splice, templates},
    outline::{Outline, Piece, tier_rows},
};

use crate::harness::{Folder, PUFF, TIERS};

const TIER_NAMES: [&str; 4] = ["ultra", "high", "medium", "low"];

fn outline(name: &str, text: &str) -> Outline {
    Outline::read(&Source::new(name, text), "ultra")
        .unwrap_or_else(|errors| panic!("{errors}\nin:\n{text}"))
}

fn both_forms(text: &str) -> [(&'static str, String); 2] {
    let ron = syntax::convert(&Source::new("it.fx", text), Form::Ron).unwrap();
    [("it.fx", text.into()), ("it.fx.ron", ron)]
}

/// Every piece that can be edited, those inside curves and tier lists included.
fn controls(outline: &Outline) -> Vec<Piece> {
    fn gather(pieces: &[Piece], all: &mut Vec<Piece>) {
        for piece in
            pieces.iter().filter(|piece| !matches!(piece, Piece::Code(_) | Piece::Budget(_)))
        {
            all.push(piece.clone());
            match piece {
                Piece::Curve(curve) => {
                    for key in &curve.keys {
                        gather(&key.pieces, all);
                    }
                }
                Piece::Tiered(tiered) => {
                    for (_, pieces) in &tiered.named {
                        gather(pieces, all);
                    }
                }
                _ => {}
            }
        }
    }
    let mut all = Vec::new();
    for row in outline.rows() {
        gather(&row.pieces, &mut all);
    }
    all
}

fn value(piece: &Piece) -> String {
    match piece {
        Piece::Number(number) => format!("{}{}", number.value, number.unit),
        Piece::Color(color) => format!("{:?}", color.value),
        Piece::Switch(switch) => switch.value.to_string(),
        Piece::Choice(choice) => choice.value.into(),
        Piece::Curve(curve) => format!("{} keys", curve.keys.len()),
        Piece::Tiered(tiered) => format!("{} tiers", tiered.named.len()),
        Piece::Code(_) | Piece::Budget(_) => String::new(),
    }
}

/// A random edit to a control, with the value that it should then have.
fn change(piece: &Piece, random: &mut Rng) -> Option<(Vec<Splice>, String)> {
    Some(match piece {
        Piece::Number(number) => {
            let new =
                f64::from(random.i32(-20_000..20_000)) / [1.0, 8.0, 1000.0][random.usize(..3)];
            (vec![number.set(new)], format!("{new}{}", number.unit))
        }
        Piece::Color(color) => {
            let new = [(); 3].map(|()| random.u8(..));
            (vec![color.set(new)], format!("{new:?}"))
        }
        Piece::Switch(switch) => (vec![switch.set(!switch.value)], (!switch.value).to_string()),
        Piece::Choice(choice) => {
            let new = *random.choice(&choice.options)?;
            (vec![choice.set(new)], new.into())
        }
        Piece::Curve(curve) if random.bool() => (
            vec![curve.insert(f64::from(random.u8(..)) / 200.0, None).1],
            format!("{} keys", curve.keys.len() + 1),
        ),
        Piece::Curve(curve) => (
            curve.remove(random.usize(..curve.keys.len()))?,
            format!("{} keys", curve.keys.len() - 1),
        ),
        Piece::Tiered(tiered) => {
            let index = random.usize(..4);
            match tiered.named.iter().position(|named| named.0 == TIER_NAMES[index]) {
                Some(named) => (tiered.remove(named)?, format!("{} tiers", tiered.named.len() - 1)),
                None => (
                    vec![tiered.add_tier(&TIER_NAMES.map(String::from), index)?],
                    format!("{} tiers", tiered.named.len() + 1),
                ),
            }
        }
        Piece::Code(_) | Piece::Budget(_) => return None,
    })
}

fn comments(text: &str) -> Vec<&str> {
    text.lines().filter_map(|line| Some(line.split_once("//")?.1)).collect()
}

fn encoded(text: &str, random: &mut Rng) -> Vec<u8> {
    let text = if random.bool() { text.replace('\n', "\r\n") } else { text.into() };
    match random.u8(..3) {
        0 => text.into(),
        1 => format!("\u{feff}{text}").into(),
        _ => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    }
}

#[test]
fn any_edit_changes_only_its_span_and_undo_restores_the_bytes() {
    let folder = Folder::new();
    let mut random = Rng::with_seed(6);
    let everything = include_str!("../../../tests/suite/syntax/everything.fx");
    let texts = templates().iter().map(|template| template.text.as_str()).chain([everything]);
    for (name, text) in texts.flat_map(both_forms) {
        let bytes = encoded(&text, &mut random);
        folder.write(name, &bytes);
        let mut project = Project::open(Some(&folder.path("pack")), Setup::default()).unwrap();
        let old = project.documents()[name].text().to_string();
        let before = controls(&outline(name, &old));
        let keyed = (0..before.len())
            .filter(|&index| matches!(before[index], Piece::Curve(_) | Piece::Tiered(_)));
        let chosen: Vec<_> =
            (0..8).map(|_| random.usize(..before.len())).chain(keyed.take(6)).collect();
        for index in chosen {
            let Some((splices, expected)) = change(&before[index], &mut random) else { continue };
            project.edit(name, &splices, None);
            let new = project.documents()[name].text().to_string();
            let after = controls(&outline(name, &new));

            assert_eq!(value(&after[index]), expected, "in:\n{new}");
            let start = splices[0].range.start;
            let end = splices[splices.len() - 1].range.end;
            assert!(new.starts_with(&old[..start]) && new.ends_with(&old[end..]));
            assert_eq!(comments(&new), comments(&old));
            assert_eq!(
                new.replace("\r\n", "").contains('\n'),
                old.replace("\r\n", "").contains('\n')
            );
            if !matches!(before[index], Piece::Curve(_) | Piece::Tiered(_)) {
                let mut values: Vec<_> = before.iter().map(value).collect();
                values[index] = expected;
                assert_eq!(after.iter().map(value).collect::<Vec<_>>(), values);
            }
            project.undo();
            assert_eq!(project.documents()[name].bytes(), bytes);
        }
        fs::remove_file(folder.path("pack").join(name)).unwrap();
    }
}

#[test]
fn every_addition_variation_and_removal_gives_a_file_that_compiles() {
    let terse = "emitter a { burst = 3; born { } update { collide(ground()) } draw streak { size = (0.1) } }";
    let shaded =
        "emitter a {\n\trate = 3 // slow\n\tdraw ring {\n\t\tshade { alpha = 1 } // flat\n\t}\n}";
    for (name, text) in [PUFF, terse, shaded].into_iter().flat_map(both_forms) {
        let outline = outline(name, &text);
        let sections = outline.groups.iter().flat_map(|group| &group.sections);
        let additions =
            sections.flat_map(|it| &it.additions).map(|it| (it.label.clone(), it.splices.clone()));
        let variations = outline
            .rows()
            .flat_map(|row| &row.variations)
            .map(|it| (it.label.into(), vec![it.splice.clone()]));
        let removals =
            outline.rows().filter_map(|row| Some((row.label.clone(), vec![row.removal.clone()?])));
        let emitter = ("emitter".into(), outline.new_emitter.clone());
        for (label, splices) in additions.chain(variations).chain(removals).chain([emitter]) {
            let new = Splice::all_applied_to(&splices, &text);
            assert!(new != text && comments(&new) == comments(&text), "{label}:\n{new}");
            self::outline(name, &new);
            let pack = Pack::from_files([(name, new.clone())]).unwrap();
            if let Err(errors) = mizzle::tools::explain(&pack, "it", &pack.tiers()[0], None) {
                let has_no_births = !new.contains("burst") && !new.contains("rate");
                assert!(has_no_births, "{label}: {errors}\n{new}");
            }
        }
    }
}

#[test]
fn edits_are_spelt_as_their_surroundings_are() {
    let edited = |text: &str, edit: &dyn Fn(&[Piece]) -> Vec<Splice>| {
        Splice::all_applied_to(&edit(&controls(&outline("it.fx", text))), text)
    };
    let number = |value| {
        move |all: &[Piece]| {
            if let Piece::Number(it) = &all[0] { vec![it.set(value)] } else { vec![] }
        }
    };
    assert_eq!(edited("let a = -40deg // wide", &number(12.5)), "let a = 12.5deg // wide");
    assert_eq!(edited("let a = 8_000", &number(-1234567.0)), "let a = -1_234_567");
    assert_eq!(edited("let a = 1", &number(0.1 + 0.2)), "let a = 0.3");

    let key = |all: &[Piece]| {
        if let Piece::Curve(it) = &all[0] { vec![it.insert(0.5, None).1] } else { vec![] }
    };
    assert_eq!(
        edited("let a = curve(x, 0: 2 * b, 1: 4 * b)", &key),
        "let a = curve(x, 0: 2 * b, 0.5: 3 * b, 1: 4 * b)"
    );
    assert_eq!(
        edited("let a = curve(\n  x,\n  0: #f00 * 4, // hot\n  1: #000,\n)", &key),
        "let a = curve(\n  x,\n  0: #f00 * 4, // hot\n  0.5: #ff0000 * 2,\n  1: #000,\n)"
    );
}

#[test]
fn the_tier_table_keeps_its_layout() {
    let rows = tier_rows(TIERS);
    let splices =
        [rows[0].add_budget(TIERS, "fog", 5.0), vec![rows[1].number("rain").unwrap().set(25.0)]]
            .concat();
    let expected = TIERS.replace("80}", "80, \"fog\": 5}").replace("20}", "25}");
    assert_eq!(Splice::all_applied_to(&splices, TIERS), expected);
}

#[test]
fn a_tier_table_that_does_not_load_can_still_be_edited() {
    let text =
        r#"[Tier(name: r"a", /* ] */ burst_cop: 1), (budget: {"b": -2.5, "a": 1e3}, name: "b")]"#;
    let rows = tier_rows(text);
    let numbers: Vec<_> = rows[1].numbers.iter().map(|(name, it)| (&**name, it.value)).collect();
    assert_eq!((&*rows[0].name, numbers), ("a", vec![("b", -2.5), ("a", 1000.0)]));
    assert_eq!(
        Splice::all_applied_to(&rows[0].add_budget(text, "fog", 5.0), text),
        text.replace("cop: 1", r#"cop: 1, budget: {"fog": 5}"#)
    );
    assert!(tier_rows("[(name: ").is_empty());
}

#[test]
fn a_block_or_an_emitter_is_taken_out_whole() {
    let parts = [
        "\nemitter b {\n    burst = 1\n",
        "\n    born { life = 2 }\n",
        "\n    draw ring {\n        size = 1\n    }\n",
        "\n    draw light { size = 3 }\n",
        "}\n",
    ];
    let first = "emitter a { burst = 1 }\n";
    let without =
        |gone: usize| [first, &parts[..gone].concat(), &parts[gone + 1..].concat()].concat();
    for (name, text) in both_forms(&[first, &parts.concat()].concat()) {
        for (index, section) in outline(name, &text).groups[1].sections.iter().enumerate() {
            let new = section.removal.as_ref().unwrap().applied_to(&text);
            let expected = if index == 0 { first.into() } else { without(index) };
            let as_text = syntax::convert(&Source::new(name, &new), Form::Text).unwrap();
            let words = |text: &str| text.split_whitespace().collect::<String>();
            assert_eq!(words(&as_text), words(&expected));
            assert!(name != "it.fx" || new == expected, "{new}");
        }
    }
}
