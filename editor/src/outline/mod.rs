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
    /// In the file's order, with parameters and shared values first.
    pub groups: Vec<Group>,
    /// Appends an emitter.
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

/// An emitter, or another part of the file that folds away as one.
#[derive(Clone, Debug)]
pub struct Group {
    /// What it is.
    pub kind: GroupKind,
    /// Its name.
    pub title: String,
    /// Its settings, which have no title, then each block.
    pub sections: Vec<Section>,
}

/// A block of statements, or an emitter's settings.
#[derive(Clone, Debug, Default)]
pub struct Section {
    /// `born`, `draw sprite` and the like.
    pub title: String,
    /// One for each statement.
    pub rows: Vec<Row>,
    /// What could be added to it.
    pub additions: Vec<Addition>,
    /// Takes out the block, or for an emitter's settings the whole emitter.
    pub removal: Option<Splice>,
}

/// One statement.
#[derive(Clone, Debug, Default)]
pub struct Row {
    /// The name that is assigned or called.
    pub label: String,
    /// What that name means, or the comment beside it.
    pub meaning: Option<String>,
    /// How many `if`, `for` and `shade` blocks it is in.
    pub depth: usize,
    /// Where its name stands.
    pub span: Range<usize>,
    /// Its value.
    pub pieces: Vec<Piece>,
    /// A parameter's range.
    pub range: Option<[Number; 2]>,
    /// Other ways to write its value.
    pub variations: Vec<Variation>,
    /// Takes it out of the file.
    pub removal: Option<Splice>,
}

/// A stretch of an expression.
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
    /// One of a few words.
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
