//! What formulas read of an instance.

use std::sync::Mutex;

use glam::DVec3;
use smallvec::SmallVec;

use super::{memo::Memo, schedule::Batch, track::Placement};
use crate::ir::{Input, InstanceInput, UniformProgram, mix};

/// A list's place in its effect's data.
#[derive(Clone, Copy, Default)]
pub struct ListPlace {
    pub address: u32,
    pub length: u32,
    /// The words that the instance owns there; 0 while it shares the effect's default.
    pub owned: u32,
}

/// What the game has told an instance.
#[derive(Clone, Default)]
pub struct State {
    pub seed: u32,
    pub params: SmallVec<[Option<f64>; 8]>,
    /// When it was stopped; infinite until then.
    pub stop: f64,
    /// The step that its last teleport fell in.
    pub teleported: i64,
    pub anchor: DVec3,
    pub lists: SmallVec<[ListPlace; 1]>,
    pub grids: SmallVec<[u32; 1]>,
}

/// An instance as one frame displayed it.
#[derive(Clone, Copy, Default)]
pub struct Shown {
    pub time: f64,
    pub frame: [f64; 12],
}

/// An instance as one of its emitters sees it at one moment.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub state: &'a State,
    pub placement: &'a Placement,
    pub emitter_seed: u32,
    pub step: i64,
    pub dt: f64,
    pub lead: f64,
    pub shown: &'a Shown,
    pub emitting: bool,
    pub batch: Batch,
    /// The moment of birth, where all of these particles share one that is remembered.
    pub birth: Option<&'a Snapshot>,
    /// The flow's memo, and the instance's version.
    pub memo: Option<(&'a Mutex<Memo>, u64)>,
}

/// An instance at one batch of births.
pub struct Snapshot {
    pub state: State,
    placement: Placement,
    step: i64,
    pub batch: Batch,
    /// Of the uniforms of these particles alone, where they are replayed.
    pub memo: Mutex<Memo>,
}

impl<'a> Facts<'a> {
    pub fn snapshot(&self, memo: Mutex<Memo>) -> Snapshot {
        Snapshot {
            state: self.state.clone(),
            placement: *self.placement,
            step: self.step,
            batch: self.batch,
            memo,
        }
    }

    /// These facts for the particles of one remembered birth.
    pub fn born_at(self, birth: &'a Snapshot) -> Self {
        Self {
            birth: Some(birth),
            memo: self.memo.map(|(_, version)| (&birth.memo, version)),
            ..self
        }
    }

    /// These facts as they were at the one moment of birth, if there was one.
    pub fn at_birth(&self) -> Self {
        self.birth.map_or(*self, |Snapshot { state, placement, step, batch, .. }| Self {
            state,
            placement,
            step: *step,
            batch: *batch,
            lead: 0.0,
            memo: None,
            ..*self
        })
    }

    fn get(&self, fact: InstanceInput) -> f64 {
        let Self { state, placement, batch, .. } = self;
        let list = |list: u8| state.lists.get(usize::from(list)).copied().unwrap_or_default();
        let param = |word: u16| state.params.get(usize::from(word)).copied().flatten();
        match fact {
            InstanceInput::Seed => state.seed.into(),
            InstanceInput::EmitterSeed => mix(state.seed, self.emitter_seed).into(),
            InstanceInput::WrappedStep => (self.step as u32).wrapping_add(1 << 31).into(),
            InstanceInput::Step => self.step as f64,
            InstanceInput::Time => self.step as f64 * self.dt,
            InstanceInput::Extrapolation => self.lead,
            InstanceInput::SinceShown => self.step as f64 * self.dt + self.lead - self.shown.time,
            InstanceInput::ShownFrame(entry) => self.shown.frame[usize::from(entry)],
            InstanceInput::SinceStop => {
                (self.step as f64 * self.dt + self.lead - state.stop).max(0.0)
            }
            InstanceInput::Emitting => self.emitting.into(),
            InstanceInput::Param(word) => param(word).unwrap_or_default(),
            InstanceInput::ParamIsSet(word) => param(word).is_some().into(),
            InstanceInput::Anchor(axis) => state.anchor[axis.into()],
            InstanceInput::Frame(entry) => placement.frame[usize::from(entry)],
            InstanceInput::FrameSlope(entry) => placement.slope[usize::from(entry)],
            InstanceInput::FrameBend(entry) => placement.bend[usize::from(entry)],
            InstanceInput::Inverse(entry) => placement.inverse[usize::from(entry)],
            InstanceInput::Velocity(axis) => placement.velocity[axis.into()],
            InstanceInput::Scale => placement.scale,
            InstanceInput::Teleported => state.teleported as f64,
            InstanceInput::BatchStart => (batch.start as u32).into(),
            InstanceInput::BatchSize => batch.size as f64,
            InstanceInput::BatchRest => batch.rest,
            InstanceInput::BatchSpacing => batch.spacing,
            InstanceInput::ListAddress(which) => list(which).address.into(),
            InstanceInput::ListLength(which) => list(which).length.into(),
            InstanceInput::GridAddress(which) => {
                state.grids.get(usize::from(which)).map_or(0.0, |&it| it.into())
            }
        }
    }

    pub fn input(&self, input: Input) -> f64 {
        match input {
            Input::Now(fact) => self.get(fact),
            Input::AtBirth(fact) => self.at_birth().get(fact),
            _ => 0.0,
        }
    }

    /// Whether one of a formula's outputs is too large for a particle's code.
    pub fn overflows(&self, formula: &UniformProgram, data: &[f32]) -> bool {
        let input = |input| self.input(input);
        formula.evaluate(input, data, &mut Vec::new()).any(|value| !(value as f32).is_finite())
    }

    /// Appends a formula's outputs to `record`.
    pub fn write(
        &self,
        formula: &UniformProgram,
        data: &[f32],
        scratch: &mut Vec<f64>,
        record: &mut Vec<u32>,
    ) {
        let input = |input| self.input(input);
        match self.memo.and_then(|(memo, version)| Some((memo.lock().ok()?, version))) {
            Some((mut memo, version)) => {
                memo.write(
                    (version, self.birth.map(|birth| birth.step)),
                    formula,
                    input,
                    (data, scratch),
                    record,
                );
            }
            None => formula.write(input, data, scratch, record),
        }
    }
}
