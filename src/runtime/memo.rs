//! Remembering a flow's uniforms. Most of them change only when the game touches the instance.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::ir::{Input, UniformProgram};

/// A value that counts its changes, so that nothing can change it unnoticed.
#[derive(Default)]
pub struct Versioned<T> {
    value: T,
    version: u64,
}

impl<T> Versioned<T> {
    pub fn version(&self) -> u64 {
        self.version
    }
}

impl<T> Deref for Versioned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Versioned<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.version += 1;
        &mut self.value
    }
}

/// What a flow's facts were, apart from those that tick: the instance's version, and the step of
/// the flow's one birth.
pub type Version = (u64, Option<i64>);

#[derive(Default)]
pub struct Memo {
    version: Version,
    /// Each formula's address, and where its words start.
    formulas: SmallVec<[(usize, usize); 4]>,
    words: Vec<u32>,
}

impl Memo {
    /// As `UniformProgram::write`.
    pub fn write(
        &mut self,
        version: Version,
        formula: &UniformProgram,
        input: impl Fn(Input) -> f64,
        (data, scratch): (&[f32], &mut Vec<f64>),
        record: &mut Vec<u32>,
    ) {
        if self.version != version {
            self.version = version;
            self.formulas.clear();
            self.words.clear();
        }
        let (address, start) = (std::ptr::from_ref(formula).addr(), record.len());
        if let Some(&(_, first)) = self.formulas.iter().find(|known| known.0 == address) {
            record.extend_from_slice(&self.words[first..first + formula.len()]);
            return formula.rewrite(input, data, scratch, &mut record[start..]);
        }
        formula.write(input, data, scratch, record);
        self.formulas.push((address, self.words.len()));
        self.words.extend_from_slice(&record[start..]);
    }
}
