//! What a recipe is made of.

use std::fmt;

use crate::ir::Op;

/// A kind of operand. Registers and columns hold a word for each particle of a block, and the other
/// two one word for all particles.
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
pub struct Location {
    pub space: Space,
    pub index: u32,
}

impl Location {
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

    /// 0 for a register or a number, and 1 for a column or a uniform, to index a pair of slices.
    #[inline(always)]
    pub fn side(self) -> usize {
        self.space as usize & 1
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = ["r", "column", "number", "uniform"][self.space as usize];
        if *self == Self::NOWHERE { f.write_str("_") } else { write!(f, "{space}{}", self.index) }
    }
}

/// What an instruction computes. Its cost is mostly its loads and its store, so common pairs of
/// operations are fused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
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
    pub opcode: Opcode,
    /// Operands past `arity` repeat the first.
    pub operands: [Location; 4],
    pub arity: u8,
    pub result: Location,
}
