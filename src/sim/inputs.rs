//! What uniform programs read of instances. A new host input gets its value here.

use super::{
    column::Row,
    instances::{InstanceState, Instances, Shown},
    pool::EmitterPool,
    pose_history::Transform,
    schedule::{BirthBatch, SLACK},
    snapshots::Snapshot,
};
use crate::ir::{Effect, Emitter, Input, InstanceInput, mix};

/// Particles of one instance that share their uniforms.
#[derive(Clone, Copy)]
pub struct Subject {
    pub row: Row,
    /// If they are being born, their entry in [`InstanceInputs::batches`].
    pub batch: u32,
    /// If their birth is replayed, which of the instance's snapshots it is.
    pub snapshot: u32,
}

impl Subject {
    /// The `batch` or `snapshot` of a subject that has none.
    pub const NONE: u32 = u32::MAX;

    pub fn of(row: Row) -> Self {
        Self { row, batch: Self::NONE, snapshot: Self::NONE }
    }
}

/// The moment at which instances are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// The step that the emitter is taking, or has last taken.
    Step,
    /// The moment that a frame shows, a little after the last step.
    Display,
    /// The particles' single birth, if there is a snapshot of it. A reload runs `born` again so.
    Birth,
}

/// An effect's instances as one of its emitters sees them.
#[derive(Clone, Copy)]
pub struct InstanceInputs<'a> {
    pub effect: &'a Effect,
    pub emitter: &'a Emitter,
    pub instances: &'a Instances,
    pub pool: &'a EmitterPool,
    /// The effect's lists and grids.
    pub data: &'a [f32],
    pub batches: &'a [BirthBatch],
    pub moment: Moment,
}

impl<'a> InstanceInputs<'a> {
    /// One input of one instance.
    pub fn get(&self, input: Input, row: Row) -> f64 {
        let mut value = [0.0];
        self.load(input, &[Subject::of(row)], &mut value, &mut Vec::new());
        value[0]
    }

    /// Writes an input's value for each subject. `transforms` is a cache for these subjects, which
    /// starts empty.
    #[inline]
    pub fn load(
        &self,
        input: Input,
        subjects: &[Subject],
        values: &mut [f64],
        transforms: &mut Vec<Transform>,
    ) {
        match input {
            Input::Now(input) if self.moment != Moment::Birth || input.is_of_batch() => {
                self.load_from(|_| None, input, subjects, values, transforms)
            }
            Input::Now(input) | Input::AtBirth(input) => {
                self.load_from(|it| self.snapshot(it), input, subjects, values, transforms)
            }
            other => unreachable!("the IR validator keeps {other:?} out of uniform programs"),
        }
    }

    /// The snapshot of a subject's birth, if there is one.
    pub fn snapshot(&self, subject: &Subject) -> Option<&'a Snapshot> {
        let nth = if self.emitter.is_replayed() { subject.snapshot } else { 0 };
        self.pool.snapshots.get(subject.row, nth as usize)
    }

    /// Reads each subject from the snapshot that `snapshot` gives, or else as it is now.
    fn load_from(
        &self,
        snapshot: impl Fn(&Subject) -> Option<&'a Snapshot>,
        input: InstanceInput,
        subjects: &[Subject],
        values: &mut [f64],
        transforms: &mut Vec<Transform>,
    ) {
        let Self { effect, emitter, instances, pool, batches, .. } = *self;
        let (dt, steps) = (instances.dt, &instances.steps[emitter.group]);
        let step = |it: &Subject| snapshot(it).map_or_else(|| steps[it.row], |birth| birth.step);
        let time = |it: &Subject| step(it) as f64 * dt;
        let stop = |it: &Subject| {
            snapshot(it).map_or_else(|| instances.clocks[it.row].stop, |birth| birth.stop)
        };
        let state = |it: &Subject| -> &InstanceState {
            snapshot(it).map_or_else(|| &instances.states[it.row], |birth| &birth.state)
        };
        let batch = |it: &Subject| match (snapshot(it), batches.get(it.batch as usize)) {
            (Some(birth), _) => birth.batch,
            (None, Some(batch)) => *batch,
            (None, None) => {
                BirthBatch { size: pool.instances[it.row].window.end, ..BirthBatch::default() }
            }
        };
        let extrapolation = |it: &Subject| match (self.moment, snapshot(it)) {
            (Moment::Display, None) => instances.displays[it.row].extrapolation,
            _ => 0.0,
        };
        let shown = |it: &Subject| {
            let history = instances.shown.as_slice().get(it.row.0 as usize);
            history.map_or_else(Shown::default, |history| history.previous)
        };
        let param = |it: &Subject, word: u16| state(it).params[usize::from(word)];
        // An instance has no data if a reload could not allocate it.
        let data = |it: &Subject, nth: usize| state(it).data.get(nth).copied().unwrap_or_default();

        macro_rules! each {
            (|$it:ident| $value:expr) => {
                for (value, $it) in values.iter_mut().zip(subjects) {
                    *value = $value;
                }
            };
        }
        macro_rules! each_transform {
            (|$transform:ident| $value:expr) => {
                for (nth, (value, it)) in values.iter_mut().zip(subjects).enumerate() {
                    if transforms.is_empty() && snapshot(it).is_none() {
                        transforms.extend(subjects.iter().map(|it| instances.transform(it.row)));
                    }
                    let $transform =
                        snapshot(it).map_or_else(|| &transforms[nth], |it| &it.transform);
                    *value = $value;
                }
            };
        }
        use InstanceInput::*;
        match input {
            Seed => each!(|it| state(it).seed.into()),
            EmitterSeed => each!(|it| mix(state(it).seed, emitter.seed).into()),
            WrappedStep => each!(|it| (step(it) as u32).wrapping_add(1 << 31).into()),
            Step => each!(|it| step(it) as f64),
            Time => each!(|it| time(it)),
            Extrapolation => each!(|it| extrapolation(it)),
            SinceShown => each!(|it| time(it) + extrapolation(it) - shown(it).time),
            ShownFrame(entry) => each!(|it| shown(it).frame[usize::from(entry)]),
            SinceStop => each!(|it| (time(it) + extrapolation(it) - stop(it)).max(0.0)),
            Emitting => each!(|it| {
                let end = pool.instances[it.row].amounts().end(instances.clocks[it.row].stop);
                ((steps[it.row] as f64 + SLACK) * dt < end).into()
            }),
            Param(word) => {
                each!(|it| Some(param(it, word)).filter(|it| !it.is_nan()).unwrap_or(0.0))
            }
            ParamIsSet(word) => each!(|it| (!param(it, word).is_nan()).into()),
            Anchor(axis) => each!(|it| state(it).anchor[axis.into()]),
            Frame(entry) => each_transform!(|it| it.frame[usize::from(entry)]),
            FrameSlope(entry) => each_transform!(|it| it.slope[usize::from(entry)]),
            FrameBend(entry) => each_transform!(|it| it.bend[usize::from(entry)]),
            Inverse(entry) => each_transform!(|it| it.inverse[usize::from(entry)]),
            Velocity(axis) => each_transform!(|it| it.velocity[axis.into()]),
            Scale => each_transform!(|it| it.scale),
            Teleported => each!(|it| state(it).teleported as f64),
            BatchStart => each!(|it| (batch(it).start as u32).into()),
            BatchSize => each!(|it| batch(it).size as i64 as f64),
            BatchRest => each!(|it| batch(it).rest),
            BatchSpacing => each!(|it| batch(it).spacing),
            ListAddress(list) => each!(|it| data(it, list.into()).address.into()),
            ListLength(list) => each!(|it| data(it, list.into()).points.into()),
            GridAddress(grid) => {
                each!(|it| data(it, effect.lists.len() + usize::from(grid)).address.into())
            }
        }
    }
}
