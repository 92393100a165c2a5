//! What the inspector offers to add, and the other ways it offers to write a value.

use mizzle::{
    syntax::{
        Form,
        tree::{Expr, ExprKind},
    },
    tools::vocabulary::{Builtin, BuiltinKind, ValueType, draw_kinds, library},
};

use super::{
    Row,
    brackets::{Brackets, MaskedText},
    decimal, pieces,
};
use crate::files::Splice;

/// A statement, setting or block that a section does not have yet.
#[derive(Clone, Debug)]
pub struct Addition {
    /// The menu item's text.
    pub label: String,
    /// The menu item's tooltip.
    pub meaning: &'static str,
    /// The splices that add it to the file.
    pub splices: Vec<Splice>,
}

/// An offer to rewrite a constant number or colour so that it varies.
#[derive(Clone, Debug)]
pub struct Variation {
    /// The menu item's text, such as "Vary by tier".
    pub label: &'static str,
    /// The splice that rewrites the value.
    pub splice: Splice,
}

/// The calls that can be added to `update`, with amounts large enough to see. Collisions come last.
const MOTIONS: [&str; 7] = [
    "gravity(9.8)",
    "drag(1)",
    "turbulence(strength: 3, scale: 1, speed: 0.5)",
    "attract((0, 2, 0), strength: 5)",
    "vortex(strength: 4)",
    "accelerate((1, 0, 0))",
    "collide(ground(), bounce: 0.4, friction: 0.1)",
];

/// The value that a built-in is added with: its default, unless that would have no visible effect.
fn initial_value(builtin: &Builtin) -> String {
    let special = match builtin.name {
        "burst" => "30",
        "rate" | "count" => "100",
        "per_meter" => "20",
        "capacity" => "1000",
        "every" | "duration" | "prewarm" | "linger" => "1",
        "delay" | "soft" => "0.2",
        "position" => "in_sphere(0.5)",
        "velocity" => "cone((0, 1, 0), 25deg) * rand(2, 4)",
        "color" | "glow" => "#ffb347 * 2",
        "angle" => "rand(0deg, 360deg)",
        "face" => "(0, 1, 0)",
        "blend" => "over",
        "space" => "local",
        "lit" | "visible" => "true",
        _ => "",
    };
    let default = decimal(builtin.default.unwrap_or(0.0));
    match builtin.ty {
        _ if !special.is_empty() => special.into(),
        ValueType::Numbers(3) => format!("({default}, {default}, {default})"),
        ValueType::Choice(choices) => choices[0].into(),
        _ => default,
    }
}

fn is_new(rows: &[Row], name: &str) -> bool {
    !rows.iter().any(|row| row.label.split(['.', ' ']).next() == Some(name))
}

/// What could be added to the block `born`, `update` or `died`, or to a draw of that kind.
pub(super) fn statements(
    masked: &MaskedText,
    body: Brackets,
    name: &str,
    rows: &[Row],
) -> Vec<Addition> {
    let last = rows
        .iter()
        .find(|row| row.depth == 0 && ["collide", "shade", "place"].contains(&&*row.label));
    let add = |label: &str, meaning, code: &str| {
        let entry = if masked.form == Form::Ron { format!("\"{code}\"") } else { code.into() };
        let splices = match last.and_then(|row| body.line_of(row.span.start)) {
            Some(line) => body.insert(line, &entry),
            None => body.append(&entry),
        };
        Addition { label: label.into(), meaning, splices }
    };
    let assign = |builtin: &Builtin| {
        add(
            builtin.name,
            builtin.meaning,
            &format!("{} = {}", builtin.name, initial_value(builtin)),
        )
    };
    let attributes =
        Builtin::all(BuiltinKind::Attribute).filter(|builtin| is_new(rows, builtin.name));
    match name {
        "born" => attributes.map(assign).collect(),
        "update" => (MOTIONS.iter())
            .filter_map(|call| {
                let name = call.split('(').next().filter(|name| is_new(rows, name))?;
                Some(add(name, library().find(|entry| entry.name == name)?.meaning, call))
            })
            .collect(),
        "died" => Vec::new(),
        kind => {
            let looks = attributes
                .filter(|builtin| ["size", "color", "alpha", "angle"].contains(&builtin.name));
            let own = Builtin::all(BuiltinKind::DrawAttribute)
                .chain(Builtin::all(BuiltinKind::DrawSetting));
            looks
                .chain(own.filter(|builtin| builtin.suits(kind) && is_new(rows, builtin.name)))
                .map(assign)
                .collect()
        }
    }
}

/// The settings and blocks that could be added to an emitter. Settings go before `first_block`.
pub(super) fn members(
    masked: &MaskedText,
    body: Brackets,
    settings: &[Row],
    blocks: &[&str],
    first_block: Option<usize>,
) -> Vec<Addition> {
    let is_ron = masked.form == Form::Ron;
    let setting = |builtin: &Builtin| {
        let entry = format!(
            "{}{}{}",
            builtin.name,
            if is_ron { ": " } else { " = " },
            initial_value(builtin)
        );
        let splices = match first_block.and_then(|at| body.line_of(at)) {
            Some(line) => body.insert(line, &entry),
            None => body.append(&entry),
        };
        Addition { label: builtin.name.into(), meaning: builtin.meaning, splices }
    };
    let block = |label: String, meaning, statement: &str| {
        let entry = match label.split_once(' ') {
            Some((_, kind)) if is_ron => format!("draw: {kind}([\"{statement}\"])"),
            None if is_ron => format!("{label}: [\"{statement}\"]"),
            _ => format!("\n{label} {{\n    {statement}\n}}"),
        };
        Addition { label, meaning, splices: body.append(&entry) }
    };
    let has = |name| !is_new(settings, name);
    let fits = |builtin: &&Builtin| {
        !has(builtin.name)
            && match builtin.name {
                "count" => !["burst", "rate", "per_meter"].into_iter().any(has),
                "burst" | "rate" | "per_meter" => !has("count"),
                "every" => has("burst"),
                // An inlet does nothing without code in the game.
                "inlet" => false,
                _ => true,
            }
    };
    let stages = [
        ("born", "Runs once for each particle, at its birth.", "life = 1"),
        ("update", "Runs at every step: forces and collisions.", MOTIONS[0]),
    ];
    let stages = stages.into_iter().filter(|stage| !blocks.contains(&stage.0));
    (Builtin::all(BuiltinKind::Setting).filter(fits).map(setting))
        .chain(stages.map(|(name, meaning, statement)| block(name.into(), meaning, statement)))
        .chain(draw_kinds().map(|(kind, meaning)| {
            block(
                format!("draw {kind}"),
                meaning,
                if kind == "light" { "size = 4" } else { "size = 0.1" },
            )
        }))
        .collect()
}

/// Appends an emitter called `name` to the file.
pub(super) fn new_emitter(masked: &MaskedText, name: &str) -> Vec<Splice> {
    const VELOCITY: &str = "velocity = cone((0, 1, 0), 25deg) * rand(2, 4)";
    if masked.form == Form::Ron {
        let entry = format!(
            "Emitter(\n    name: \"{name}\",\n    burst: 30,\n    born: [\"{VELOCITY}\"],\n    draw: sprite([\"alpha = 1 - t\"]),\n)"
        );
        return masked.last_list().map(|list| list.append(&entry)).unwrap_or_default();
    }
    let end = masked.text.len();
    let gap = if masked.text.ends_with('\n') { "\n" } else { "\n\n" };
    let emitter = format!(
        "{gap}emitter {name} {{\n    burst = 30\n\n    born {{\n        {VELOCITY}\n    }}\n\n    draw sprite {{\n        alpha = 1 - t\n    }}\n}}\n"
    );
    vec![Splice::new(end..end, emitter)]
}

/// How often a value is evaluated, which decides the ways in which it can vary.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Frequency {
    Constant,
    PerBirth,
    PerStep,
}

/// The ways to make a plain number or colour vary.
pub(super) fn variations(
    masked: &MaskedText,
    value: &Expr,
    frequency: Frequency,
    best_tier: &str,
) -> Vec<Variation> {
    let written = &masked.text[value.span.range()];
    let number = pieces::number(masked.text, value);
    let is_color = matches!(value.kind, ExprKind::Color(_));
    let Some(now) =
        number.as_ref().map(|it| it.set(it.value).text).or(is_color.then(|| written.into()))
    else {
        return Vec::new();
    };
    let scaled = |by: f64| number.as_ref().map(|number| number.set(number.value * by).text);
    let faded = scaled(0.0).unwrap_or("#000000".into());
    let random = if frequency == Frequency::Constant { None } else { scaled(0.5).zip(scaled(1.5)) };
    let codes = [
        (
            "Vary over life",
            (frequency == Frequency::PerStep).then(|| format!("curve(t, 0: {now}, 1: {faded})")),
        ),
        ("Vary at random", random.map(|(low, high)| format!("rand({low}, {high})"))),
        ("Vary by tier", Some(format!("tier({best_tier}: {now})"))),
    ];
    let variation = |(label, code): (_, Option<String>)| {
        Some(Variation { label, splice: masked.replace(value.span.range(), &code?) })
    };
    codes.into_iter().filter_map(variation).collect()
}
