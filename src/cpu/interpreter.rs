//! The interpreter. Each instruction is one tight loop over a block, so decoding costs little.

use std::{cell::Cell, ops::Range};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, f32x16, i32x16, mask32x16, prelude::*, u32x16};

use super::{
    instruction::{Instruction, Location, Opcode},
    maths,
};
use crate::ir::{Op, Trail};

/// The particles of a block. With a dozen registers it still fits the first-level cache.
pub const LANES: usize = 256;
const WIDTH: usize = 16;
/// The vectors in one iteration of an instruction's loop, and the iterations of a whole block.
const UNROLL: usize = 4;
const ITERATIONS: usize = LANES / WIDTH / UNROLL;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Vector([u32; WIDTH]);

/// One word for each particle of a block.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Row([Vector; LANES / WIDTH]);

impl Row {
    pub fn words(&self) -> &[u32; LANES] {
        bytemuck::cast_ref(self)
    }

    pub fn words_mut(&mut self) -> &mut [u32; LANES] {
        bytemuck::cast_mut(self)
    }
}

/// A number's bits, or 0 if it has overflowed.
#[inline]
pub fn finite(word: u32) -> u32 {
    if word & 0x7f80_0000 == 0x7f80_0000 { 0 } else { word }
}

/// A row that an instruction may both read and write.
type Cells = [[Cell<Vector>; UNROLL]; ITERATIONS];

/// Everything that a recipe can read or write while it runs over one block.
pub struct Memory<'a> {
    /// Registers, then columns.
    rows: [&'a [Cells]; 2],
    /// The recipe's numbers, then the uniforms.
    words: [&'a [u32]; 2],
    data: &'a [f32],
    trail: Option<Trail>,
    iterations: Range<usize>,
}

/// An operand. The optimiser specialises an instruction's loop for each combination of variants.
#[derive(Clone, Copy)]
enum Source<'a> {
    Each(&'a Cells),
    All(u32),
}

/// A vector of one of the types, which are all kept as bits.
trait Lanes<S: Simd> {
    fn from_words(words: u32x16<S>) -> Self;
    fn into_words(self) -> u32x16<S>;
}

macro_rules! lanes {
    ($($ty:ident: |$words:ident| $from:expr, |$this:ident| $into:expr;)*) => {$(
        impl<S: Simd> Lanes<S> for $ty<S> {
            #[inline(always)]
            fn from_words($words: u32x16<S>) -> Self {
                $from
            }

            #[inline(always)]
            fn into_words($this) -> u32x16<S> {
                $into
            }
        }
    )*};
}

lanes! {
    u32x16: |words| words, |self| self;
    i32x16: |words| words.bitcast(), |self| self.bitcast();
    f32x16: |words| words.bitcast(), |self| self.bitcast();
    mask32x16: |words| mask32x16::from_vector(words.bitcast()), |self| self.to_vector().bitcast();
}

impl Source<'_> {
    #[inline(always)]
    fn load<S: Simd, T: Lanes<S>>(self, simd: S, iteration: usize, vector: usize) -> T {
        T::from_words(match self {
            Self::Each(cells) => u32x16::load_array(simd, cells[iteration][vector].get().0),
            Self::All(word) => u32x16::splat(simd, word),
        })
    }
}

impl<'a> Memory<'a> {
    pub fn new(
        rows: [&'a mut [Row]; 2],
        words: [&'a [u32]; 2],
        data: &'a [f32],
        trail: Option<Trail>,
        lanes: Range<usize>,
    ) -> Self {
        let cells = |rows: &'a mut [Row]| {
            let vectors = Cell::from_mut(bytemuck::cast_slice_mut::<Row, Vector>(rows));
            vectors.as_slice_of_cells().as_chunks().0.as_chunks().0
        };
        let iterations = lanes.start / (WIDTH * UNROLL)..lanes.end.div_ceil(WIDTH * UNROLL);
        Self { rows: rows.map(cells), words, data, trail, iterations }
    }

    /// Runs the instructions, then zeroes each number of the `written` columns that overflowed.
    /// Returns whether such a number was inside `lanes`: the vectors also cover neighbouring lanes.
    pub fn run(
        &self,
        level: Level,
        instructions: &[Instruction],
        written: &[u16],
        lanes: Range<usize>,
    ) -> bool {
        let is_all_finite = dispatch!(level, simd => {
            for instruction in instructions {
                self.execute(simd, instruction);
            }
            self.is_finite(simd, written)
        });
        let mut zeroed = false;
        for &column in written.iter().filter(|_| !is_all_finite) {
            let cells = self.row(Location::column(column)).as_flattened();
            let mut words = lanes.clone().map(|lane| cells[lane / WIDTH].get().0[lane % WIDTH]);
            zeroed |= words.any(|word| finite(word) != word);
            cells.iter().for_each(|cell| cell.update(|vector| Vector(vector.0.map(finite))));
        }
        zeroed
    }

    #[inline(always)]
    fn iterations(&self) -> Range<usize> {
        self.iterations.start..self.iterations.end.min(ITERATIONS)
    }

    #[inline(always)]
    fn row(&self, location: Location) -> &'a Cells {
        &self.rows[location.side()][location.index as usize]
    }

    #[inline(always)]
    fn source(&self, location: Location) -> Source<'a> {
        match location.is_row() {
            true => Source::Each(self.row(location)),
            false => Source::All(self.words[location.side()][location.index as usize]),
        }
    }

    /// Zero times anything that is not finite is NaN, which then stays in the sum.
    #[inline(always)]
    fn is_finite<S: Simd>(&self, simd: S, columns: &[u16]) -> bool {
        let mut sums = [f32x16::splat(simd, 0.0); UNROLL];
        for &column in columns {
            let row = Source::Each(self.row(Location::column(column)));
            for iteration in self.iterations() {
                for (vector, sum) in sums.iter_mut().enumerate() {
                    *sum = row.load::<S, f32x16<S>>(simd, iteration, vector).mul_add(0.0, *sum);
                }
            }
        }
        (sums[0] + sums[1] + sums[2] + sums[3]).is_nan().all_false()
    }

    #[inline(always)]
    fn execute<S: Simd>(&self, simd: S, instruction: &Instruction) {
        let results = self.row(instruction.result);
        // An operand marked `row` is never a uniform: the simplifier puts the uniform operand of a
        // commutative operation second.
        macro_rules! each {
            (@source $operand:ident row) => { Source::Each(self.row($operand)) };
            (@source $operand:ident) => { self.source($operand) };
            (|$($operand:ident: $ty:ident $($row:ident)?),+| $result:expr) => {{
                let [$($operand,)+ ..] = instruction.operands;
                $(let $operand = each!(@source $operand $($row)?);)+
                for iteration in self.iterations() {
                    for (vector, result) in results[iteration].iter().enumerate() {
                        $(let $operand: $ty<S> = $operand.load(simd, iteration, vector);)+
                        result.set(Vector(Lanes::into_words($result).to_array()));
                    }
                }
            }};
        }
        use {Op::*, Opcode::*};
        match instruction.opcode {
            Copy => each!(|a: u32x16| a),
            MultiplyAdd => each!(|a: f32x16 row, b: f32x16, c: f32x16| a.mul_add(b, c)),
            MultiplySubtract => each!(|a: f32x16 row, b: f32x16, c: f32x16| a.mul_sub(b, c)),
            SubtractProduct => each!(|a: f32x16 row, b: f32x16, c: f32x16| (-a).mul_add(b, c)),
            AddMultiply => each!(|a: f32x16 row, b: f32x16, c: f32x16| (a + b) * c),
            MultiplyAddMultiply => {
                each!(|a: f32x16 row, b: f32x16, c: f32x16, d: f32x16| a.mul_add(b, c) * d)
            }
            AddProducts => {
                each!(|a: f32x16 row, b: f32x16, c: f32x16 row, d: f32x16| a.mul_add(b, c * d))
            }
            SubtractProducts => {
                each!(|a: f32x16 row, b: f32x16, c: f32x16 row, d: f32x16| a.mul_sub(b, c * d))
            }
            MaxProduct => each!(|a: f32x16 row, b: f32x16, c: f32x16| (a * b).max(c)),
            LessThanProduct => each!(|a: f32x16 row, b: f32x16, c: f32x16| c.simd_lt(a * b)),
            Wave => each!(|a: f32x16 row, b: f32x16, c: f32x16| maths::sin(a.mul_add(b, c))),
            Random => each!(|a: u32x16, b: u32x16| maths::unit(maths::mix(a, b))),
            Clamp => each!(|a: f32x16 row, b: f32x16, c: f32x16| a.max(b).min(c)),
            SelectIfLess => {
                each!(|a: f32x16, b: f32x16, c: u32x16, d: u32x16| a.simd_lt(b).select(c, d))
            }
            Apply(Negate) => each!(|a: f32x16 row| -a),
            Apply(Abs) => each!(|a: f32x16 row| a.abs()),
            Apply(Floor) => each!(|a: f32x16 row| a.floor()),
            Apply(Round) => each!(|a: f32x16 row| a.round_ties_even()),
            Apply(Sqrt) => each!(|a: f32x16 row| a.max(0.0).sqrt()),
            Apply(Exp2) => each!(|a: f32x16 row| maths::exp2(a)),
            Apply(Log2) => each!(|a: f32x16 row| maths::log2(a)),
            Apply(Sin) => each!(|a: f32x16 row| maths::sin(a)),
            Apply(Cos) => each!(|a: f32x16 row| maths::cos(a)),
            Apply(Add) => each!(|a: f32x16 row, b: f32x16| a + b),
            Apply(Subtract) => each!(|a: f32x16, b: f32x16| a - b),
            Apply(Multiply) => each!(|a: f32x16 row, b: f32x16| a * b),
            Apply(Divide) => each!(|a: f32x16, b: f32x16| maths::divide(a, b)),
            Apply(Min) => each!(|a: f32x16 row, b: f32x16| a.min(b)),
            Apply(Max) => each!(|a: f32x16 row, b: f32x16| a.max(b)),
            Apply(Atan2) => each!(|a: f32x16, b: f32x16| maths::atan2(a, b)),
            Apply(Less) => each!(|a: f32x16, b: f32x16| a.simd_lt(b)),
            Apply(LessOrEqual) => each!(|a: f32x16, b: f32x16| a.simd_le(b)),
            Apply(Equal) => each!(|a: f32x16, b: f32x16| a.simd_eq(b)),
            Apply(Not) => each!(|a: u32x16 row| !a),
            Apply(And) => each!(|a: u32x16 row, b: u32x16| a & b),
            Apply(Or) => each!(|a: u32x16 row, b: u32x16| a | b),
            Apply(Select) => each!(|a: u32x16, b: u32x16, c: u32x16| a & b | !a & c),
            Apply(Mix) => each!(|a: u32x16, b: u32x16| maths::mix(a, b)),
            Apply(Unit) => each!(|a: u32x16 row| maths::unit(a)),
            Apply(Bits) => each!(|a: f32x16 row| a + 0.0),
            Apply(ToNumber) => each!(|a: i32x16 row| a.to_float::<f32x16<S>>()),
            Apply(ToWhole) => each!(|a: f32x16 row| a.to_int::<i32x16<S>>()),
            Apply(WholeAdd) => each!(|a: u32x16 row, b: u32x16| a + b),
            Apply(WholeSubtract) => each!(|a: u32x16, b: u32x16| a - b),
            Apply(WholeMultiply) => each!(|a: u32x16, b: u32x16| a * b),
            Apply(WholeEqual) => each!(|a: u32x16, b: u32x16| a.simd_eq(b)),
            Apply(op @ (Fetch | LoadTrail(_))) => self.gather(op, instruction.operands[0], results),
            Apply(op @ (Sample { .. } | Bind(_) | Position(_))) => {
                unreachable!("the IR validator keeps {op:?} out of recipes")
            }
        }
    }

    fn gather(&self, op: Op, addresses: Location, results: &Cells) {
        for vector in self.iterations.start * UNROLL..self.iterations.end * UNROLL {
            let addresses = match self.source(addresses) {
                Source::Each(cells) => cells.as_flattened()[vector].get().0,
                Source::All(address) => [address; WIDTH],
            };
            let words = match (op, self.trail) {
                (Op::LoadTrail(axis), Some(Trail { first_column, rows })) => {
                    let row = |address: u32| {
                        let column = first_column + address.min(u32::from(rows) - 1) as u16 * 3;
                        self.row(Location::column(column + u16::from(axis))).as_flattened()[vector]
                            .get()
                            .0
                    };
                    match addresses == [addresses[0]; WIDTH] {
                        true => row(addresses[0]),
                        false => std::array::from_fn(|lane| row(addresses[lane])[lane]),
                    }
                }
                _ => addresses
                    .map(|address| self.data.get(address as usize).map_or(0, |it| it.to_bits())),
            };
            results.as_flattened()[vector].set(Vector(words));
        }
    }
}
