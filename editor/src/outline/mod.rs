//! A file as the inspector shows it, and the splices that its controls make. Nothing here draws.

mod brackets;
mod build;
mod estimate;
mod keyed;
mod literal;
mod menu;
mod pieces;
mod tier_table;

use std::ops::Range;

pub use keyed::{Curve, Key, Tiered};
pub use literal::{Choice, Color, Number, Switch, decimal};
pub use menu::{Addition, Variation};
pub use tier_table::{TierRow, tier_rows};

use crate::files::Splice;

/// An effect file, row by row.
#[derive(Clone, Debug)]
pub struct Outline {
    /// The groups, in the file's order after the parameters and shared values.
    pub groups: Vec<Group>,
    /// The splices that append a new emitter to the file.
    pub new_emitter: Vec<Splice>,
}

/// What a [`Group`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupKind {
    /// Every `param`.
    Parameters,
    /// Every `let` at the top of the file.
    Values,
    /// One function.
    Function,
    /// One grid.
    Grid,
    /// One emitter.
    Emitter,
}

/// A collapsible card of the inspector: an emitter, or another part of the file.
#[derive(Clone, Debug)]
pub struct Group {
    /// What the group stands for.
    pub kind: GroupKind,
    /// The name in the group's header.
    pub title: String,
    /// An untitled section for the settings, then a section for each block.
    pub sections: Vec<Section>,
}

/// A block of statements, or an emitter's settings.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// The block's name, such as `born` or `draw sprite`. Empty for settings.
    pub title: String,
    /// A row for each statement.
    pub rows: Vec<Row>,
    /// The entries of the section's `+` menu.
    pub additions: Vec<Addition>,
    /// The splice that removes the block or, for an emitter's settings, the whole emitter.
    pub removal: Option<Splice>,
}

/// One statement.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The name that is assigned or called.
    pub label: String,
    /// The comment beside the statement, or else the documentation of its name.
    pub meaning: Option<String>,
    /// How many `if`, `for` and `shade` blocks enclose the statement.
    pub depth: usize,
    /// The bytes of the statement's name.
    pub span: Range<usize>,
    /// The statement's value, as code and controls.
    pub pieces: Vec<Piece>,
    /// A parameter's range.
    pub range: Option<[Number; 2]>,
    /// The offers to make the value vary.
    pub variations: Vec<Variation>,
    /// The splice that removes the statement.
    pub removal: Option<Splice>,
}

/// A part of an expression: plain code, or one control.
#[derive(Clone, Debug)]
pub enum Piece {
    /// Code without a control.
    Code(String),
    /// A number.
    Number(Number),
    /// A colour.
    Color(Color),
    /// `true` or `false`.
    Switch(Switch),
    /// One of the fixed words that a setting accepts.
    Choice(Choice),
    /// `curve(...)`.
    Curve(Curve),
    /// `tier(...)`.
    Tiered(Tiered),
    /// `budget.name`, whose numbers are in the tier table.
    Budget(String),
}

impl Outline {
    /// Every row of every group.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.groups.iter().flat_map(|group| &group.sections).flat_map(|section| &section.rows)
    }
}
