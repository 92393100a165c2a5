//! Running a recipe over one block, and reading what it gives.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use bytemuck::Zeroable;
use fearless_simd::{Level, dispatch};

use super::{
    interpreter::{LANES, Memory, Row, finite},
    packing::Packing,
    recipe::Recipe,
};
use crate::ir::{Input, Interval, Trail, Type};

/// What a recipe reads beside its particles.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub uniforms: &'a [u32],
    pub data: &'a [f32],
    pub trail: Option<Trail>,
}

/// The virtual machine that runs recipes: its registers, and this processor's vector width.
pub struct Vm {
    level: Level,
    registers: Vec<Row>,
    /// Scratch memory, kept so that a step does not allocate.
    pub(super) repeated_block: Vec<Row>,
    pub(super) packing: Option<Box<Packing>>,
    /// Whether a number has overflowed, here or in a fork. `None` unless overflows are watched for.
    overflow: Option<Arc<AtomicBool>>,
}

impl Default for Vm {
    fn default() -> Self {
        Self::new(u32::MAX)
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

/// The outputs of a recipe that has just run.
pub struct Outputs<'a> {
    recipe: &'a Recipe,
    registers: &'a [Row],
    block: &'a [Row],
    environment: Environment<'a>,
}

impl<'a> Outputs<'a> {
    pub fn get(&self, output: usize) -> Output<'a> {
        let location = self.recipe.outputs[output];
        match location.is_row() {
            true => Output::Each(
                [self.registers, self.block][location.side()][location.index as usize].words(),
            ),
            false => Output::All(
                [&self.recipe.words, self.environment.uniforms][location.side()]
                    [location.index as usize],
            ),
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

impl Vm {
    /// A machine that uses vectors of at most `bits`.
    pub fn new(bits: u32) -> Self {
        let level = match (Level::new(), bits) {
            (widest, 512..) => widest,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            (widest, 256..) => widest.as_avx2().map_or(widest, Level::Avx2),
            _ => Level::baseline(),
        };
        Self::with_level(level, None)
    }

    fn with_level(level: Level, overflow: Option<Arc<AtomicBool>>) -> Self {
        Self { level, registers: Vec::new(), repeated_block: Vec::new(), packing: None, overflow }
    }

    /// A machine with the same settings, for another thread.
    pub fn fork(&self) -> Self {
        Self::with_level(self.level, self.overflow.clone())
    }

    /// The range of the values of shown particles, or `None` if none is shown. Each item of `rows`
    /// is a plane of values and the matching plane of `shown` flags.
    pub fn extent<'a>(
        &self,
        ty: Type,
        rows: impl Iterator<Item = (&'a [u32], &'a [u32])>,
    ) -> Option<Interval> {
        // `ordered` maps words to signed integers with the same order, since comparing integers
        // vectorises. It is its own inverse.
        let (flip, mirror) = if ty == Type::Number { (0, i32::MAX) } else { (i32::MIN, 0) };
        let ordered = move |word: i32| word ^ flip ^ (word >> 31 & mirror);
        let (least, greatest) = dispatch!(self.level, _simd => {
            let (mut least, mut greatest) = (i32::MAX, i32::MIN);
            for (words, shown) in rows {
                for (&word, &shown) in words.iter().zip(shown) {
                    let (key, hidden) = (ordered(word as i32), -i32::from(shown == 0));
                    least = least.min(key & !hidden | i32::MAX & hidden);
                    greatest = greatest.max(key & !hidden | i32::MIN & hidden);
                }
            }
            (least, greatest)
        });
        let end = |key| Interval::of_word(ty, ordered(key) as u32);
        (least <= greatest).then(|| end(least).union(end(greatest)))
    }

    /// Starts or stops watching for overflows.
    #[cfg(feature = "stage")]
    pub fn watch(&mut self, watched: bool) {
        self.overflow = watched.then(Arc::default);
    }

    /// Notes an overflow if they are watched for and `test` finds one.
    #[inline]
    pub fn overflow_if(&self, test: impl FnOnce() -> bool) {
        if let Some(overflow) = &self.overflow {
            overflow.fetch_or(test(), Relaxed);
        }
    }

    /// Whether there has been an overflow since the last call.
    #[inline]
    pub fn take_overflow(&mut self) -> bool {
        self.overflow.as_ref().is_some_and(|overflow| overflow.swap(false, Relaxed))
    }

    /// Calls `fill` for each input of the recipe that is in no column, such as the index.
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

    /// Runs over `lanes`, and their neighbours up to a multiple of 64. [`supply`](Self::supply)
    /// comes first.
    pub(super) fn run<'a>(
        &'a mut self,
        recipe: &'a Recipe,
        block: &'a mut [Row],
        lanes: Range<usize>,
        environment: Environment<'a>,
    ) -> Outputs<'a> {
        let Environment { uniforms, data, trail } = environment;
        let memory = Memory::new(
            [&mut self.registers, block],
            [&recipe.words, uniforms],
            data,
            trail,
            lanes.clone(),
        );
        let zeroed = memory.run(self.level, &recipe.instructions, &recipe.written, lanes.clone());
        let outputs = Outputs { recipe, registers: &self.registers, block, environment };
        self.overflow_if(|| {
            let mut rows = (0..recipe.outputs.len()).filter(|&it| recipe.outputs[it].is_row());
            let differs = |row, lane| outputs.finite(row, lane) != outputs.get(row).at(lane);
            zeroed || rows.any(|row| lanes.clone().any(|lane| differs(row, lane)))
        });
        outputs
    }
}

/// Makes each number that overflowed or became subnormal 0. Subnormals are very slow on some
/// processors, and drag leads to them.
pub fn flush_subnormals(row: &mut [u32]) {
    row.iter_mut()
        .for_each(|word| *word = if *word & 0x7f80_0000 == 0 { 0 } else { finite(*word) });
}
