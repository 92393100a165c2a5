//! Boxes that an instance's draws are certain to stay inside, so that views can leave them out.
//!
//! The CPU's particles are measured. Those of the GPU cannot be seen without a stall, so their
//! programs are run on intervals, once, over a whole life. That holds while the instance is left
//! alone. Where either finds no bound, the instance is drawn.

use glam::DVec3;

use super::facts::Facts;
use crate::{
    cpu::Vm,
    ir::{Code, Draw, DrawKind, Emitter, Field, Input, InstanceInput, Interval, Kernel, Type},
    render::{Bounds, Material},
};

/// The nodes that one frame may run before it starts on no more lives, and the most of one life.
const FRAME_WORK: usize = 30_000;
const LIFE_WORK: usize = 200_000;
/// Seconds for which a move may go on after the game asked for it.
const MOVE_TIME: f64 = 1.0;
/// The stamp of step 0.
const FIRST_STAMP: f64 = (1u64 << 31) as f64;

/// What is known of where one instance's particles on the GPU can be.
#[derive(Default)]
pub struct Reach {
    /// Its clock when the game last changed it.
    disturbed: Option<f64>,
    /// By emitter and draw.
    known: Vec<((usize, usize), Option<Bounds>)>,
}

impl Reach {
    /// Forgets all. `disturbed` is the instance's clock, unless it has no particles yet.
    pub fn reset(&mut self, disturbed: Option<f64>) {
        self.disturbed = disturbed;
        self.known.clear();
    }

    /// The bounds of a draw, which `find` works out if no particle is left from before a change.
    pub fn get(
        &mut self,
        draw: (usize, usize),
        earliest_birth: f64,
        find: impl FnOnce() -> Option<Option<Bounds>>,
    ) -> Option<Bounds> {
        if self.disturbed.is_some_and(|time| earliest_birth <= time + MOVE_TIME) {
            return None;
        }
        if let Some((_, bounds)) = self.known.iter().find(|(whose, _)| *whose == draw) {
            return *bounds;
        }
        let bounds = find()?;
        self.known.push((draw, bounds));
        bounds
    }
}

/// Buffers to reuse, and what is left of the frame's allowance.
#[derive(Default)]
pub struct Surveyor {
    values: Vec<Interval>,
    uniforms: Vec<Interval>,
    columns: Vec<Interval>,
    work: usize,
}

impl Surveyor {
    pub fn next_frame(&mut self) {
        self.work = 0;
    }

    /// The bounds of these `lanes` of a feed whose planes are `stride` long.
    pub fn measure(
        &mut self,
        vm: &Vm,
        (draw, material): (&Draw, &Material),
        planes: &[u32],
        stride: usize,
        lanes: std::ops::Range<usize>,
    ) -> Option<Bounds> {
        let points = draw.points as usize;
        let plane = |plane: usize| {
            let rows = planes[plane * points * stride..].chunks(stride).take(points);
            rows.map(|row| &row[lanes.clone()])
        };
        let carried = |input| match input {
            Input::Carried(place, ty) => {
                let rows = plane(place.into()).zip(plane(Draw::SHOWN));
                Some(vm.extent(ty, rows).unwrap_or_default())
            }
            _ => constant(&draw.vertex, input),
        };
        draw.vertex.program.bound(carried, &mut self.values);
        shape(draw, material, &self.values)
    }

    /// The bounds over a `life` of a particle on the GPU. None if this frame has no time for it.
    pub fn predict(
        &mut self,
        emitter: &Emitter,
        (draw, material): (&Draw, &Material),
        facts: Facts,
        life: f64,
    ) -> Option<Option<Bounds>> {
        if self.work > FRAME_WORK {
            return None;
        }
        let steps = (life / facts.dt).ceil() + 1.0;
        let step_work = emitter.update.as_ref().map_or(0, |update| update.code.operations());
        if steps * (step_work + draw.vertex.operations() + 1) as f64 > LIFE_WORK as f64 {
            return Some(None);
        }
        self.columns.clear();
        self.columns.resize(emitter.columns.len(), Interval::any(Type::Number));
        self.run_kernel(emitter, &emitter.born, facts, 0);
        let mut all = None;
        for step in 0..=steps as u32 {
            if let Some(update) = emitter.update.as_ref().filter(|_| step > 0) {
                self.run_kernel(emitter, update, facts, step);
            }
            self.run(&draw.vertex, facts, step);
            let Some(bounds) = shape(draw, material, &self.values) else { return Some(None) };
            all = Some(all.map_or(bounds, |all| bounds.union(all)));
        }
        Some(all)
    }

    fn run_kernel(&mut self, emitter: &Emitter, kernel: &Kernel, facts: Facts, step: u32) {
        self.run(&kernel.code, facts, step);
        for &(column, output) in &kernel.stores {
            // A step changes the stamp only of a particle that it kills.
            if step == 0 || !emitter.columns[usize::from(column)].is_birth_step() {
                self.columns[usize::from(column)] =
                    self.values[kernel.code.program.outputs[output].index()];
            }
        }
    }

    /// Runs code for any particle that was born `step` steps ago.
    fn run(&mut self, code: &Code, facts: Facts, step: u32) {
        let Self { values, uniforms, columns, work } = self;
        let formula = code.uniforms.program();
        formula.bound(|input| lasting(facts, input, step), values);
        uniforms.clear();
        uniforms.extend(formula.bounds(values));
        let known = |input| match input {
            Input::Uniform(place, _) => Some(uniforms[usize::from(place)]),
            Input::Column(column, _) => Some(columns[usize::from(column)]),
            Input::Index => Some(Interval(0.0, i32::MAX.into())),
            _ => constant(code, input),
        };
        code.program.bound(known, values);
        *work += formula.nodes.len() + values.len();
    }
}

fn constant(code: &Code, input: Input) -> Option<Interval> {
    match input {
        Input::Tunable(place, ty) => Some(Interval::of_word(ty, code.tunables[usize::from(place)])),
        Input::Corner(_) | Input::View(crate::ir::ViewInput::Forward(_)) => {
            Some(Interval(-1.0, 1.0))
        }
        _ => None,
    }
}

/// What a fact can be whenever a particle is `step` steps old, in an instance that is left alone.
fn lasting(facts: Facts, input: Input, step: u32) -> Option<Interval> {
    use InstanceInput::*;
    let (fact, step) = match input {
        Input::Now(fact) => (fact, step),
        Input::AtBirth(fact) => (fact, 0),
        _ => return None,
    };
    Some(match fact {
        // Programs use stamps and the start of a batch only to count from.
        WrappedStep => Interval::exactly(FIRST_STAMP + f64::from(step)),
        BatchStart => Interval::exactly(0.0),
        Extrapolation | BatchRest => Interval(0.0, facts.dt),
        BatchSpacing | BatchSize | SinceStop => Interval(0.0, f32::MAX.into()),
        Param(_) | ParamIsSet(_) | Anchor(_) | Frame(_) | FrameSlope(_) | FrameBend(_)
        | Inverse(_) | Velocity(_) | Scale => Interval::exactly(facts.input(Input::Now(fact))),
        _ => return None,
    })
}

/// The box around a draw's geometry, from the `values` of its vertex program.
fn shape(draw: &Draw, material: &Material, values: &[Interval]) -> Option<Bounds> {
    let mut outputs = draw.vertex.program.bounds(values);
    let (mut position, mut radius) = ([Interval::default(); 3], 0.0);
    for &field in &draw.fields {
        let mut parts = [Interval::default(); 3];
        parts[..field.width()].fill_with(|| outputs.next().unwrap_or_default());
        let length = DVec3::from(parts.map(Interval::magnitude)).length();
        match (field, draw.key.kind) {
            (Field::Position, _) => position = parts,
            // A strip's mitre reaches a whole `size` from its middle, and no corner further.
            (Field::Size, _) | (Field::Axis, DrawKind::Streak) => radius += length,
            (Field::Axis | Field::AxisY | Field::AxisZ, DrawKind::Mesh) => {
                radius += length * material.model_extent()
            }
            _ => {}
        }
    }
    let [low, high] = [position.map(|it| it.0), position.map(|it| it.1)].map(DVec3::from);
    Bounds::new(low - radius, high + radius)
}
