//! Evaluating an entry point's uniforms for many instances at once.

use super::{
    inputs::{InstanceInputs, Moment, Subject},
    pose_history::Transform,
    records::ResidentRecords,
};
use crate::{
    compiled::EntryPoint,
    ir::{Code, Evaluated, Program, Type, UniformProgram, word},
};

/// The subjects that are evaluated together. Their values then stay in the first-level cache.
pub const CHUNK: usize = 64;

/// Picks the steady or the ticking part of a uniform program.
type Part = fn(&UniformProgram) -> &Program;

/// The words of one part of the uniforms of `codes`.
pub fn words_of(codes: &[&Code], part: Part) -> usize {
    codes.iter().map(|code| part(&code.uniforms).outputs.len()).sum()
}

/// Memory for evaluating uniforms, kept so that a step does not allocate.
#[derive(Default)]
pub struct Evaluator {
    values: Vec<f64>,
    transforms: Vec<Transform>,
    /// The subjects whose steady uniforms are not cached, and their positions in the caller's list.
    misses: Vec<Subject>,
    positions: Vec<usize>,
    records: Vec<u32>,
}

impl Evaluator {
    /// Runs a program for at most [`CHUNK`] subjects.
    pub fn evaluate<'a>(
        &'a mut self,
        program: &'a Program,
        inputs: &InstanceInputs,
        subjects: &[Subject],
    ) -> Evaluated<'a> {
        let Self { values, transforms, .. } = self;
        transforms.clear();
        let load = |input, values: &mut [f64]| inputs.load(input, subjects, values, transforms);
        program.evaluate(subjects.len(), load, inputs.data, values)
    }

    /// Writes one part of each subject's uniforms to `records`, `stride` words apart.
    pub fn write(
        &mut self,
        (codes, part): (&[&Code], Part),
        inputs: &InstanceInputs,
        subjects: &[Subject],
        records: &mut [u32],
        stride: usize,
    ) {
        for (chunk, subjects) in subjects.chunks(CHUNK).enumerate() {
            let mut position = chunk * CHUNK * stride;
            for code in codes {
                for (ty, values) in self.evaluate(part(&code.uniforms), inputs, subjects).outputs()
                {
                    let words = &mut records[position..][..(values.len() - 1) * stride + 1];
                    // Naming each type takes the test of it out of the loop.
                    match ty {
                        Type::Number => store(Type::Number, values, words, stride),
                        Type::Whole => store(Type::Whole, values, words, stride),
                        Type::Bool => store(Type::Bool, values, words, stride),
                    }
                    position += 1;
                }
            }
        }
    }

    /// Finds the record of steady uniforms of each subject, evaluating those that are not cached.
    /// `found` gets a subject's position, its row if the record is resident, and the record.
    #[inline]
    pub fn find_steady(
        &mut self,
        entry: EntryPoint,
        inputs: &InstanceInputs,
        subjects: &[Subject],
        resident: &mut ResidentRecords,
        mut found: impl FnMut(usize, Option<u32>, &[u32]),
    ) {
        let codes = entry.codes(inputs.emitter);
        let len = words_of(&codes, UniformProgram::steady);
        if len == 0 {
            return;
        }
        let slots = &inputs.pool.records[entry.index()];
        let slot_of = |subject: &Subject| {
            let slot = match (inputs.moment, subject.snapshot) {
                (Moment::Birth, _) => None,
                (_, Subject::NONE) => Some(&slots[subject.row]),
                _ => inputs.snapshot(subject).and_then(|birth| birth.records.get(entry.index())),
            };
            Some((slot?, inputs.instances.clocks[subject.row].version))
        };
        let (mut misses, mut records) =
            (std::mem::take(&mut self.misses), std::mem::take(&mut self.records));
        for (position, subject) in subjects.iter().enumerate() {
            match slot_of(subject).and_then(|(slot, version)| resident.find(slot, version)) {
                Some(row) => {
                    found(position, Some(row), &resident.words()[row as usize * 4..][..len])
                }
                None => {
                    misses.push(*subject);
                    self.positions.push(position);
                }
            }
        }
        records.resize(records.len().max(misses.len().min(CHUNK) * len), 0);
        for (chunk, misses) in misses.chunks(CHUNK).enumerate() {
            self.write((&codes, UniformProgram::steady), inputs, misses, &mut records, len);
            let positions = &self.positions[chunk * CHUNK..];
            for ((subject, record), &position) in
                misses.iter().zip(records.chunks(len)).zip(positions)
            {
                let row = slot_of(subject)
                    .and_then(|(slot, version)| resident.offer(slot, version, record));
                found(position, row, record);
            }
        }
        misses.clear();
        self.positions.clear();
        self.misses = misses;
        self.records = records;
    }

    /// Whether a uniform of any subject is too large for a particle's code.
    pub fn overflows(
        &mut self,
        code: &Code,
        inputs: &InstanceInputs,
        subjects: &[Subject],
    ) -> bool {
        subjects.chunks(CHUNK).any(|subjects| {
            let outputs = self.evaluate(code.uniforms.program(), inputs, subjects).outputs();
            outputs.flat_map(|(_, values)| values).any(|&value| !(value as f32).is_finite())
        })
    }
}

#[inline(always)]
fn store(ty: Type, values: &[f64], words: &mut [u32], stride: usize) {
    for (nth, &value) in values.iter().enumerate() {
        words[nth * stride] = word(ty, value);
    }
}
