//! Storage with one value for each instance of an effect.

use std::ops::{Index, IndexMut};

/// An instance's position in every [`Column`] of its effect. It does not change while the instance
/// runs, and is reused afterwards.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Row(pub u32);

pub struct Column<T>(Vec<T>);

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Column<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn as_slice(&self) -> &[T] {
        &self.0
    }

    /// A hot loop that indexes a slice keeps the slice's address and length in registers.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.0
    }

    /// A row's value, and the value of the row before it.
    pub fn with_previous(&mut self, row: Row) -> (&mut T, Option<&T>) {
        let (earlier, rest) = self.0.split_at_mut(row.0 as usize);
        (&mut rest[0], earlier.last())
    }

    /// Adds values from `new` until there are at least `rows`.
    pub fn grow_with(&mut self, rows: usize, new: impl FnMut() -> T) {
        if self.0.len() < rows {
            self.0.resize_with(rows, new);
        }
    }

    pub fn grow(&mut self, rows: usize)
    where
        T: Default,
    {
        self.grow_with(rows, T::default);
    }
}

impl<T> Index<Row> for Column<T> {
    type Output = T;

    fn index(&self, row: Row) -> &T {
        &self.0[row.0 as usize]
    }
}

impl<T> IndexMut<Row> for Column<T> {
    fn index_mut(&mut self, row: Row) -> &mut T {
        &mut self.0[row.0 as usize]
    }
}

impl<T> Index<Row> for [T] {
    type Output = T;

    fn index(&self, row: Row) -> &T {
        &self[row.0 as usize]
    }
}

impl<T> IndexMut<Row> for [T] {
    fn index_mut(&mut self, row: Row) -> &mut T {
        &mut self[row.0 as usize]
    }
}
