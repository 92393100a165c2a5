//! What a recipe is made of.

use std::fmt;

use crate::ir::Op;

/// The first two hold a row of words, and the others one word for all particles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Register,
    Column,
    /// The recipe's own constants and tunables.
    Number,
    Uniform,
}

/// Where a value is while a recipe runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub space: Space,
    pub index: u32,
}

impl Place {
    /// For an output that nothing reads.
    pub const NOWHERE: Self = Self { space: Space::Number, index: u32::MAX };

    pub fn new(space: Space, index: usize) -> Self {
        Self { space, index: index as u32 }
    }

    pub fn column(column: u16) -> Self {
        Self::new(Space::Column, column.into())
    }

    #[inline(always)]
    pub fn is_row(self) -> bool {
        matches!(self.space, Space::Register | Space::Column)
    }

    /// Which of the two spaces of rows, or of the two of words, it is in.
    #[inline(always)]
    pub fn side(self) -> usize {
        self.space as usize & 1
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = ["r", "column", "number", "uniform"][self.space as usize];
        if *self == Self::NOWHERE { f.write_str("_") } else { write!(f, "{space}{}", self.index) }
    }
}

/// An instruction's cost is mostly its loads and its store, so common pairs are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Apply(Op),
    Copy,
    /// `a * b + c`.
    MultiplyAdd,
    /// `a * b - c`.
    MultiplySubtract,
    /// `c - a * b`.
    SubtractProduct,
    /// `(a + b) * c`.
    AddMultiply,
    /// `(a * b + c) * d`.
    MultiplyAddMultiply,
    /// `a * b + c * d`.
    AddProducts,
    /// `a * b - c * d`.
    SubtractProducts,
    /// `max(a * b, c)`.
    MaxProduct,
    /// `c < a * b`.
    LessThanProduct,
    /// `sin(a * b + c)`.
    Wave,
    /// A hash of `a` and `b`, as a number in [0, 1).
    Random,
    /// `if a < b { c } else { d }`.
    SelectIfLess,
    /// `a`, held between `b` and `c`.
    Clamp,
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub action: Action,
    /// Those past the action's own repeat the first.
    pub operands: [Place; 4],
    pub arity: u8,
    pub result: Place,
}
