//! The variables of the code that is being checked. Each attribute and `let` has a cell, and
//! assignments are journalled, so that a branch can be undone.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Checked, term::Term};

/// The final value of each cell that a branch assigned.
pub type Changes = BTreeMap<usize, Checked<Term>>;

#[derive(Default)]
pub struct Scope<'a> {
    cells: Vec<(Option<&'a str>, Checked<Term>)>,
    /// The cells with each name, innermost last.
    named: FxHashMap<&'a str, Vec<usize>>,
    /// Each assignment's cell, with what it held before.
    journal: Vec<(usize, Checked<Term>)>,
}

/// A state that [`Scope::undo`] can go back to.
pub struct Mark {
    cells: usize,
    journal: usize,
}

impl<'a> Scope<'a> {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn declare(&mut self, name: Option<&'a str>, term: Checked<Term>) -> usize {
        if let Some(name) = name {
            self.named.entry(name).or_default().push(self.cells.len());
        }
        self.cells.push((name, term));
        self.cells.len() - 1
    }

    /// Forgets all but the first `len` cells.
    pub fn truncate(&mut self, len: usize) {
        for (name, _) in self.cells.drain(len..) {
            name.and_then(|name| self.named.get_mut(name)?.pop());
        }
    }

    /// The innermost cell with this name, from `first_cell` on.
    pub fn find(&self, name: &str, first_cell: usize) -> Option<usize> {
        self.named.get(name)?.last().copied().filter(|&cell| cell >= first_cell)
    }

    pub fn names(&self, first_cell: usize) -> impl Iterator<Item = &'a str> {
        self.cells[first_cell..].iter().filter_map(|(name, _)| *name)
    }

    pub fn get(&self, cell: usize) -> Checked<Term> {
        self.cells[cell].1.clone()
    }

    pub fn set(&mut self, cell: usize, term: Checked<Term>) {
        self.journal.push((cell, std::mem::replace(&mut self.cells[cell].1, term)));
    }

    pub fn mark(&self) -> Mark {
        Mark { cells: self.cells.len(), journal: self.journal.len() }
    }

    pub fn undo(&mut self, mark: Mark) -> Changes {
        let mut changes = Changes::new();
        for (cell, before) in self.journal.drain(mark.journal..).rev() {
            if cell < mark.cells {
                let after = std::mem::replace(&mut self.cells[cell].1, before);
                changes.entry(cell).or_insert(after);
            }
        }
        changes
    }
}
