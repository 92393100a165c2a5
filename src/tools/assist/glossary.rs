//! The documentation of the language's keywords, built-ins and library, as [`Entry`] values.

use super::{Entry, Kind, outline::Block};
use crate::{
    Tier, Value,
    compile::{self, Builtin, BuiltinKind, ValueType},
};

/// Rows of a name, an example and a meaning.
type Table = [(&'static str, &'static str, &'static str)];

const LET: (&str, &str, &str) = ("let", "let name = value", "Names a value.");

const OF_FILE: &Table = &[
    ("emitter", "emitter name { }", "A source of particles, with their motion and look."),
    ("param", "param name = default in low..high", "A value that the game may set, live."),
    LET,
    ("fn", "fn name(a, b = 1) { }", "A function. Its last expression is its value."),
    ("use", "use \"common.fx\"", "Brings in the functions and values of another file."),
    ("grid", "grid name { }", "Cells that particles `deposit` into, to feel each other."),
];

const OF_EMITTER: &Table = &[
    ("born", "born { }", "Runs once for each particle, in the instance's frame."),
    ("update", "update { }", "Runs every step, before the particle moves and ages."),
    ("died", "died { }", "Runs once, when the particle's life ends."),
    ("draw", "draw sprite { }", "Shows the particles. What it assigns is not stored."),
    ("attr", "attr name = 0", "Adds an attribute to each particle."),
    LET,
];

const OF_DRAW: &Table = &[
    ("shade", "shade { }", "Runs for each pixel, and replaces the default shape. It reads `uv`."),
    ("place", "place { }", "Runs for each `corner`, and sets its `position`."),
];

const OF_CODE: &Table = &[
    LET,
    ("if", "if condition { } else { }", "Chooses between statements, or between values."),
    ("else", "else { }", "What happens when the `if` before it does not."),
    ("for", "for i in 0..4 { }", "Repeats, from the low bound up to but short of the high one."),
];

const GRID_SETTINGS: &Table = &[
    ("cells", "cells: vec3", "How many cells lie along each axis."),
    ("low", "low: vec3", "The grid's lowest corner."),
    ("high", "high: vec3", "The grid's highest corner."),
];

pub const GRID_FUNCTIONS: &Table = &[
    ("mean", "mean(p)", "The mean of what was deposited near `p` in the previous step."),
    ("density", "density(p)", "How many particles deposited near `p` in the previous step."),
];

pub const INSTANCE_FIELDS: &Table = &[
    ("position", "instance.position: vec3", "Where the instance is, in the world."),
    ("velocity", "instance.velocity: vec3", "How fast the instance moves, in the world."),
];

pub const CAMERA_FIELDS: &Table = &[
    ("position", "camera.position: vec3", "Where the camera is."),
    ("forward", "camera.forward: vec3", "The way the camera looks."),
];

pub const LIST_FIELDS: &Table = &[("count", "count: number", "How many points the list has.")];

pub const POINT_FIELDS: &Table = &[
    ("position", "position: vec3", "Where the point is."),
    ("normal", "normal: vec3", "The way the surface faces there."),
    ("color", "color: vec3", "Its colour, in linear light."),
];

pub fn entries(kind: Kind, table: &'static Table) -> impl Iterator<Item = Entry> {
    table.iter().map(move |(name, example, meaning)| Entry::new(kind, name, example, meaning))
}

/// Whether statements in braces follow this word.
pub fn is_block(keyword: &str) -> bool {
    matches!(keyword, "born" | "update" | "died" | "place" | "shade")
}

/// The keywords and settings that can start a statement directly inside `block`.
pub fn statement_starters(block: Block) -> Vec<Entry> {
    let keywords = |table| entries(Kind::Keyword, table);
    match block {
        Block::File => keywords(OF_FILE).collect(),
        Block::Emitter => Builtin::all(BuiltinKind::Setting)
            .map(builtin_entry)
            .chain(keywords(OF_EMITTER))
            .collect(),
        Block::Grid => entries(Kind::Setting, GRID_SETTINGS).collect(),
        Block::Draw(kind) => {
            let inner = keywords(OF_DRAW).filter(|inner| {
                !matches!((kind, &*inner.name), ("points" | "light", _) | ("mesh", "place"))
            });
            of_draw(BuiltinKind::DrawSetting, kind).chain(inner).chain(keywords(OF_CODE)).collect()
        }
        _ => keywords(OF_CODE).collect(),
    }
}

/// Every keyword and built-in, so that hover also explains one that is used in the wrong block.
pub fn all_keywords_and_builtins() -> impl Iterator<Item = Entry> {
    use BuiltinKind::*;
    let kinds = [Setting, Attribute, Identity, DrawSetting, DrawAttribute, Input];
    let keywords = [OF_FILE, OF_EMITTER, OF_CODE].map(|table| entries(Kind::Keyword, table));
    kinds
        .into_iter()
        .flat_map(Builtin::all)
        .map(builtin_entry)
        .chain(keywords.into_iter().flatten())
}

pub fn of_draw(builtin_kind: BuiltinKind, kind: &str) -> impl Iterator<Item = Entry> {
    Builtin::all(builtin_kind).filter(move |builtin| builtin.suits(kind)).map(builtin_entry)
}

pub fn builtin_entry(builtin: &Builtin) -> Entry {
    let (name, default) = (builtin.name, builtin.default);
    let signature = match (builtin.ty, default) {
        (ValueType::Group, _) => name.into(),
        (ValueType::Choice(choices), _) => format!("{name} = {}", choices.join(" | ")),
        (ValueType::Bool, _) => format!("{name}: bool = {}", default == Some(1.0)),
        (ValueType::Numbers(width), _) => {
            let kind = if width == 1 { "number".into() } else { format!("vec{width}") };
            let default =
                default.map(|it| format!(" = {}", Value::of(&vec![it; width.into()], false)));
            format!("{name}: {kind}{}", default.unwrap_or_default())
        }
    };
    let kind = match builtin.kind {
        BuiltinKind::Setting | BuiltinKind::DrawSetting => Kind::Setting,
        BuiltinKind::Attribute | BuiltinKind::Identity | BuiltinKind::DrawAttribute => {
            Kind::Attribute
        }
        BuiltinKind::Input => Kind::Value,
    };
    Entry::new(kind, name, &signature, builtin.meaning)
}

/// What the setting `name` may be set to, if that is a fixed set of words.
pub fn choices(name: &str) -> Option<Vec<Entry>> {
    let builtin = Builtin::find(name)?;
    let ValueType::Choice(choices) = builtin.ty else { return None };
    let entry = |choice: &&str| {
        Entry::new(Kind::Choice, choice, &format!("{name} = {choice}"), builtin.meaning)
    };
    Some(choices.iter().map(entry).chain(library().filter(|it| it.name == "tier")).collect())
}

pub fn draw_kinds() -> Vec<Entry> {
    let entry = |(name, meaning)| Entry::new(Kind::Choice, name, &format!("draw {name}"), meaning);
    compile::draw_kinds().map(entry).collect()
}

pub fn library() -> impl Iterator<Item = Entry> {
    compile::library().map(|entry| {
        let kind = if entry.signature.contains('(') { Kind::Function } else { Kind::Value };
        Entry::new(kind, entry.name, &entry.signature, entry.meaning)
    })
}

pub fn bools() -> [Entry; 2] {
    ["true", "false"].map(|name| Entry::new(Kind::Value, name, &format!("{name}: bool"), ""))
}

pub fn components() -> Vec<Entry> {
    let entry = |name| Entry::new(Kind::Field, name, &format!(".{name}"), "Part of a vector.");
    ["x", "y", "z", "xy", "xz", "yz", "r", "g", "b"].map(entry).into()
}

pub fn tiers(tiers: &[Tier]) -> Vec<Entry> {
    let entry = |tier: &Tier| {
        let compute = if tier.compute { "with" } else { "without" };
        let meaning = format!("A tier {compute} compute, and a burst cap of {}.", tier.burst_cap);
        Entry::new(Kind::Label, &tier.name, &format!("{}: value", tier.name), &meaning)
    };
    tiers.iter().map(entry).collect()
}

/// Each budget, with its value on every tier.
pub fn budgets(tiers: &[Tier]) -> Vec<Entry> {
    let entry = |name: &str| {
        let amounts = tiers
            .iter()
            .filter_map(|tier| Some(format!("{} on {}", tier.amount(name)?, tier.name)));
        let meaning = format!("From `tiers.ron`: {}.", amounts.collect::<Vec<_>>().join(", "));
        Entry::new(Kind::Field, name, &format!("budget.{name}: number"), &meaning)
    };
    let names = tiers.iter().flat_map(|tier| tier.budget.keys().map(String::as_str));
    names.chain(["burst_cap"]).map(entry).collect()
}

/// The hover text of a colour, or of a number with a unit, which shows the converted value.
pub fn literal(text: &str) -> Option<Entry> {
    let meaning = match text {
        _ if text.starts_with('#') => "An sRGB colour, here in linear light.",
        _ if text.ends_with("deg") => "In radians.",
        _ if text.ends_with("ms") => "In seconds.",
        _ => return None,
    };
    let value: Value = text.parse().ok()?;
    let rounded: Vec<_> = value.components().iter().map(|it| (it * 1e4).round() / 1e4).collect();
    Some(Entry::new(
        Kind::Value,
        text,
        &format!("{text} = {}", Value::of(&rounded, false)),
        meaning,
    ))
}
