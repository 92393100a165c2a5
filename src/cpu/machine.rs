//! The interpreter. Each instruction is one tight loop over a block, so decoding costs little.

use std::{cell::Cell, ops::Range};

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, dispatch, f32x16, i32x16, mask32x16, prelude::*, u32x16};

use super::{
    maths,
    recipe::{Action, Instruction, Place, Recipe},
};
use crate::ir::{Input, Op, Trail, Type};

/// The particles of a block. With a dozen registers it still fits the first-level cache.
pub const LANES: usize = 256;
const WIDTH: usize = 16;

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

/// What a recipe reads beside its particles.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub uniforms: &'a [u32],
    pub data: &'a [f32],
    pub trail: Option<Trail>,
    pub trail_point: u32,
}

/// Registers, and the vector instructions that this processor has.
pub struct Machine {
    level: Level,
    registers: Vec<Row>,
}

impl Default for Machine {
    fn default() -> Self {
        Self { level: Level::new(), registers: Vec::new() }
    }
}

/// One output of a run.
#[derive(Clone, Copy)]
pub enum Output<'a> {
    Each(&'a [u32; LANES]),
    All(u32),
}

impl Output<'_> {
    #[inline]
    pub fn at(self, lane: usize) -> u32 {
        match self {
            Self::Each(words) => words[lane],
            Self::All(word) => word,
        }
    }
}

/// What a run left behind.
pub struct Outputs<'a> {
    recipe: &'a Recipe,
    registers: &'a [Row],
    block: &'a [Row],
    surroundings: Surroundings<'a>,
}

impl<'a> Outputs<'a> {
    pub fn get(&self, output: usize) -> Output<'a> {
        match self.recipe.outputs[output] {
            Place::Register(register) => Output::Each(self.registers[register as usize].words()),
            Place::Column(column) => Output::Each(self.block[usize::from(column)].words()),
            shared => Output::All(self.surroundings.word(self.recipe, shared)),
        }
    }

    /// One lane of an output, with a number that overflowed as 0.
    pub fn finite(&self, output: usize, lane: usize) -> u32 {
        let word = self.get(output).at(lane);
        if self.recipe.output_types[output] == Type::Number { finite(word) } else { word }
    }

    /// Fills `into` from the lanes that start at `first`, as [`finite`](Self::finite) does.
    pub fn copy(&self, output: usize, first: usize, into: &mut [u32]) {
        match (self.get(output), self.recipe.output_types[output]) {
            (Output::All(word), _) => into.fill(word),
            (Output::Each(words), Type::Number) => {
                into.iter_mut().zip(&words[first..]).for_each(|(to, &word)| *to = finite(word));
            }
            (Output::Each(words), _) => into.copy_from_slice(&words[first..first + into.len()]),
        }
    }
}

#[inline]
fn finite(word: u32) -> u32 {
    if word & 0x7f80_0000 == 0x7f80_0000 { 0 } else { word }
}

impl Surroundings<'_> {
    #[inline]
    fn word(&self, recipe: &Recipe, place: Place) -> u32 {
        let Place::Word(word) = place else { return (self.trail_point as f32).to_bits() };
        let own = recipe.words.get(word as usize);
        *own.unwrap_or_else(|| &self.uniforms[word as usize - recipe.words.len()])
    }
}

impl Machine {
    /// A machine of the same kind, for another thread.
    pub fn twin(&self) -> Self {
        Self { level: self.level, registers: Vec::new() }
    }

    /// Lets `fill` write each input that the particles do not hold.
    pub(super) fn supply(
        &mut self,
        recipe: &Recipe,
        mut fill: impl FnMut(Input, &mut [u32; LANES]),
    ) {
        if self.registers.len() < recipe.registers {
            self.registers.resize(recipe.registers, Row::zeroed());
        }
        for (&input, register) in recipe.supplied.iter().zip(&mut self.registers) {
            fill(input, register.words_mut());
        }
    }

    /// Runs over `lanes`, and their neighbours up to a whole vector. [`supply`](Self::supply)
    /// comes first.
    pub(super) fn run<'a>(
        &'a mut self,
        recipe: &'a Recipe,
        block: &'a mut [Row],
        lanes: Range<usize>,
        surroundings: Surroundings<'a>,
    ) -> Outputs<'a> {
        let cells = |rows| {
            Cell::from_mut(bytemuck::cast_slice_mut::<Row, Vector>(rows)).as_slice_of_cells()
        };
        let memory = Memory {
            recipe,
            registers: cells(&mut self.registers),
            columns: cells(block),
            first: lanes.start / WIDTH,
            vectors: lanes.end.div_ceil(WIDTH) - lanes.start / WIDTH,
            surroundings,
        };
        dispatch!(self.level, simd => memory.run(simd));
        Outputs { recipe, registers: &self.registers, block, surroundings }
    }
}

/// Makes each number that overflowed or became subnormal 0. Subnormals are very slow on some
/// processors, and drag leads to them.
pub fn tidy(row: &mut [u32]) {
    row.iter_mut()
        .for_each(|word| *word = if *word & 0x7f80_0000 == 0 { 0 } else { finite(*word) });
}

struct Memory<'a> {
    recipe: &'a Recipe,
    registers: &'a [Cell<Vector>],
    columns: &'a [Cell<Vector>],
    first: usize,
    vectors: usize,
    surroundings: Surroundings<'a>,
}

/// The optimiser makes a loop for each combination of these.
#[derive(Clone, Copy)]
enum Source<'a> {
    Each(&'a [Cell<Vector>]),
    All(u32),
}

/// A vector of one of the three types, which are all kept as bits.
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
    fn load<S: Simd, T: Lanes<S>>(self, simd: S, vector: usize) -> T {
        T::from_words(match self {
            Self::Each(vectors) => u32x16::load_array(simd, vectors[vector].get().0),
            Self::All(word) => u32x16::splat(simd, word),
        })
    }
}

impl<'a> Memory<'a> {
    #[inline(always)]
    fn row(&self, rows: &'a [Cell<Vector>], row: usize) -> &'a [Cell<Vector>] {
        &rows[row * (LANES / WIDTH) + self.first..][..self.vectors]
    }

    #[inline(always)]
    fn source(&self, place: Place) -> Source<'a> {
        match place {
            Place::Register(register) => Source::Each(self.row(self.registers, register as usize)),
            Place::Column(column) => Source::Each(self.row(self.columns, column.into())),
            shared => Source::All(self.surroundings.word(self.recipe, shared)),
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S) {
        for instruction in &self.recipe.instructions {
            self.execute(simd, instruction);
        }
        // Zero times anything that is not finite is NaN, which then stays.
        let mut spoiled = false;
        for &column in &self.recipe.written {
            let (row, mut sum) = (self.source(Place::Column(column)), f32x16::splat(simd, 0.0));
            for vector in 0..self.vectors {
                sum = row.load::<S, f32x16<S>>(simd, vector).mul_add(0.0, sum);
            }
            spoiled |= sum.is_nan().any_true();
        }
        for &column in self.recipe.written.iter().filter(|_| spoiled) {
            self.row(self.columns, column.into())
                .iter()
                .for_each(|it| it.update(|it| Vector(it.0.map(finite))));
        }
    }

    #[inline(always)]
    fn execute<S: Simd>(&self, simd: S, instruction: &Instruction) {
        let Source::Each(results) = self.source(instruction.result) else { return };
        macro_rules! each {
            (|$($operand:ident: $ty:ident),+| $result:expr) => {{
                let [$($operand,)+ ..] = instruction.operands;
                $(let $operand = self.source($operand);)+
                for vector in 0..self.vectors {
                    $(let $operand: $ty<S> = $operand.load(simd, vector);)+
                    results[vector].set(Vector(Lanes::into_words($result).to_array()));
                }
            }};
        }
        let op = match instruction.action {
            Action::Apply(op) => op,
            Action::Copy => return each!(|a: u32x16| a),
            Action::MultiplyAdd => return each!(|a: f32x16, b: f32x16, c: f32x16| a.mul_add(b, c)),
            Action::MultiplySubtract => {
                return each!(|a: f32x16, b: f32x16, c: f32x16| a.mul_sub(b, c));
            }
            Action::SubtractProduct => {
                return each!(|a: f32x16, b: f32x16, c: f32x16| (-a).mul_add(b, c));
            }
            Action::Clamp => return each!(|a: f32x16, b: f32x16, c: f32x16| a.max(b).min(c)),
            Action::SelectIfLess => {
                return each!(|a: f32x16, b: f32x16, c: u32x16, d: u32x16| a
                    .simd_lt(b)
                    .select(c, d));
            }
        };
        match op {
            Op::Negate => each!(|a: f32x16| -a),
            Op::Abs => each!(|a: f32x16| a.abs()),
            Op::Floor => each!(|a: f32x16| a.floor()),
            Op::Round => each!(|a: f32x16| a.round_ties_even()),
            Op::Sqrt => each!(|a: f32x16| a.max(0.0).sqrt()),
            Op::Exp2 => each!(|a: f32x16| maths::exp2(a)),
            Op::Log2 => each!(|a: f32x16| maths::log2(a)),
            Op::Sin => each!(|a: f32x16| maths::sin(a)),
            Op::Cos => each!(|a: f32x16| maths::cos(a)),
            Op::Add => each!(|a: f32x16, b: f32x16| a + b),
            Op::Subtract => each!(|a: f32x16, b: f32x16| a - b),
            Op::Multiply => each!(|a: f32x16, b: f32x16| a * b),
            Op::Divide => each!(|a: f32x16, b: f32x16| maths::divide(a, b)),
            Op::Min => each!(|a: f32x16, b: f32x16| a.min(b)),
            Op::Max => each!(|a: f32x16, b: f32x16| a.max(b)),
            Op::Atan2 => each!(|a: f32x16, b: f32x16| maths::atan2(a, b)),
            Op::Less => each!(|a: f32x16, b: f32x16| a.simd_lt(b)),
            Op::LessOrEqual => each!(|a: f32x16, b: f32x16| a.simd_le(b)),
            Op::Equal => each!(|a: f32x16, b: f32x16| a.simd_eq(b)),
            Op::Not => each!(|a: u32x16| !a),
            Op::And => each!(|a: u32x16, b: u32x16| a & b),
            Op::Or => each!(|a: u32x16, b: u32x16| a | b),
            Op::Select => each!(|a: u32x16, b: u32x16, c: u32x16| a & b | !a & c),
            Op::Mix => each!(|a: u32x16, b: u32x16| maths::mix(a, b)),
            Op::Unit => each!(|a: u32x16| {
                (a >> 8).bitcast::<i32x16<S>>().to_float::<f32x16<S>>() * (1.0 / (1 << 24) as f32)
            }),
            Op::Bits => each!(|a: f32x16| a + 0.0),
            Op::ToNumber => each!(|a: i32x16| a.to_float::<f32x16<S>>()),
            Op::ToWhole => each!(|a: f32x16| a.to_int::<i32x16<S>>()),
            Op::WholeAdd => each!(|a: u32x16, b: u32x16| a + b),
            Op::WholeSubtract => each!(|a: u32x16, b: u32x16| a - b),
            Op::WholeMultiply => each!(|a: u32x16, b: u32x16| a * b),
            Op::WholeEqual => each!(|a: u32x16, b: u32x16| a.simd_eq(b)),
            Op::Fetch | Op::Recall(_) => self.gather(op, instruction.operands[0], results),
            Op::Sample { .. } | Op::Bind(_) | Op::Position(_) => {}
        }
    }

    fn gather(&self, op: Op, addresses: Place, results: &[Cell<Vector>]) {
        let Surroundings { data, trail, .. } = self.surroundings;
        for (vector, result) in results.iter().enumerate() {
            let addresses = match self.source(addresses) {
                Source::Each(vectors) => vectors[vector].get().0,
                Source::All(address) => [address; WIDTH],
            };
            result.set(Vector(std::array::from_fn(|lane| match (op, trail) {
                (Op::Recall(axis), Some(Trail { first_column, rows })) => {
                    let row = addresses[lane].min(u32::from(rows) - 1) as usize;
                    let column = usize::from(first_column) + row * 3 + usize::from(axis);
                    self.row(self.columns, column)[vector].get().0[lane]
                }
                _ => data.get(addresses[lane] as usize).map_or(0, |number| number.to_bits()),
            })));
        }
    }
}
