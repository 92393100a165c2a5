//! Boxes that an instance's draws are certain to stay inside, so that views can leave them out.
//!
//! The CPU's particles are measured. The GPU's cannot be read without a stall, so their programs
//! are run on intervals over a whole life; the result holds while the game leaves the instance
//! alone. An instance for which neither finds a bound is always drawn.

use std::ops::Range;

use glam::DVec3;

use super::{
    column::Row,
    context::StepContext,
    effect::EffectContext,
    inputs::{InstanceInputs, Moment},
};
use crate::{
    frame::Bounds,
    ir::{Code, Draw, DrawKind, Field, Input, InstanceInput, Interval, Kernel, Type},
};

/// Once a frame has evaluated this many nodes, it starts on no further prediction.
const MAX_FRAME_WORK: usize = 30_000;
/// A life that takes more nodes than this is not predicted.
const MAX_LIFE_WORK: usize = 200_000;
/// The seconds for which a move may go on after the game asked for it.
const MOVE_TIME: f64 = 1.0;
/// [`InstanceInput::WrappedStep`] at step 0.
const WRAPPED_STEP_0: f64 = (1u64 << 31) as f64;

/// The prediction for one draw of one instance, with the version of the instance that it is for.
pub type CachedBounds = Option<(u32, Option<Bounds>)>;

/// Runs programs on intervals.
#[derive(Default)]
pub struct BoundsEstimator {
    values: Vec<Interval>,
    uniforms: Vec<Interval>,
    columns: Vec<Interval>,
    /// The nodes evaluated in this frame.
    work: usize,
}

impl EffectContext<'_> {
    /// The bounds of these `lanes` of a draw's feed, whose planes are `stride` long.
    pub fn measure_bounds(
        &mut self,
        (index, nth): (usize, usize),
        planes: &[u32],
        stride: usize,
        lanes: Range<usize>,
    ) -> Option<Bounds> {
        let draw = &self.effect.ir.emitters[index].draws[nth];
        let StepContext { vm, estimator, .. } = self.shared;
        let points = draw.points as usize;
        let plane = |plane: usize| {
            let rows = planes[plane * points * stride..].chunks(stride).take(points);
            rows.map(|row| &row[lanes.clone()])
        };
        let carried = |input| match input {
            Input::Carried(output, ty) => {
                let rows = plane(output.into()).zip(plane(Draw::SHOWN));
                Some(vm.extent(ty, rows).unwrap_or_default())
            }
            _ => constant(&draw.vertex, input),
        };
        draw.vertex.program.bound(carried, &mut estimator.values);
        shape(draw, self.effect.emitters[index].model_extents[nth], &estimator.values)
    }

    /// The bounds of a draw on the GPU. There are none while particles from before the game's last
    /// change to the instance may be alive, or until a frame has time to find them.
    pub fn predict_bounds(&mut self, (index, draw): (usize, usize), row: Row) -> Option<Bounds> {
        let (clock, pool) = (self.instances.clocks[row], &mut self.pools[index]);
        let life = pool.instances[row].longest_life();
        let earliest_birth = clock.time - life - 2.0 * self.instances.dt;
        if earliest_birth <= self.instances.details[row].changed + MOVE_TIME {
            return None;
        }
        pool.bounds[draw].grow(self.instances.rows());
        if let Some((version, bounds)) = pool.bounds[draw][row]
            && version == clock.version
        {
            return bounds;
        }
        if self.shared.estimator.work > MAX_FRAME_WORK {
            return None;
        }
        let model_extent = self.effect.emitters[index].model_extents[draw];
        let (inputs, StepContext { estimator, .. }) = self.inputs(index, Moment::Step, &[]);
        let bounds =
            estimator.predict((&inputs, row), &inputs.emitter.draws[draw], model_extent, life);
        self.pools[index].bounds[draw][row] = Some((clock.version, bounds));
        bounds
    }
}

/// One instance, as an emitter's programs read it.
type Instance<'a> = (&'a InstanceInputs<'a>, Row);

impl BoundsEstimator {
    pub fn next_frame(&mut self) {
        self.work = 0;
    }

    /// The bounds of any of an instance's particles over `life` seconds.
    fn predict(
        &mut self,
        instance: Instance,
        draw: &Draw,
        model_extent: f64,
        life: f64,
    ) -> Option<Bounds> {
        let emitter = instance.0.emitter;
        let steps = (life / instance.0.instances.dt).ceil() + 1.0;
        let step_work = emitter.update.as_ref().map_or(0, |update| update.code.operations());
        if steps * (step_work + draw.vertex.operations() + 1) as f64 > MAX_LIFE_WORK as f64 {
            return None;
        }
        self.columns.clear();
        self.columns.resize(emitter.columns.len(), Interval::any(Type::Number));
        self.run_kernel(&emitter.born, instance, 0);
        let mut all = None;
        for step in 0..=steps as u32 {
            if let Some(update) = emitter.update.as_ref().filter(|_| step > 0) {
                self.run_kernel(update, instance, step);
            }
            self.run(&draw.vertex, instance, step);
            let bounds = shape(draw, model_extent, &self.values)?;
            all = Some(all.map_or(bounds, |all| bounds.union(all)));
        }
        all
    }

    fn run_kernel(&mut self, kernel: &Kernel, instance: Instance, step: u32) {
        self.run(&kernel.code, instance, step);
        for &(column, output) in &kernel.stores {
            // A step changes the birth step only of a particle that it kills.
            if step == 0 || !instance.0.emitter.columns[usize::from(column)].is_birth_step() {
                self.columns[usize::from(column)] =
                    self.values[kernel.code.program.outputs[output].index()];
            }
        }
    }

    /// Runs code for any particle that was born `step` steps ago.
    fn run(&mut self, code: &Code, instance: Instance, step: u32) {
        let Self { values, uniforms, columns, work } = self;
        let uniform_program = code.uniforms.program();
        uniform_program.bound(|input| input_range(instance, input, step), values);
        uniforms.clear();
        uniforms.extend(uniform_program.bounds(values));
        let known = |input| match input {
            Input::Uniform(nth, _) => Some(uniforms[usize::from(nth)]),
            Input::Column(column, _) => Some(columns[usize::from(column)]),
            Input::Index => Some(Interval(0.0, i32::MAX.into())),
            _ => constant(code, input),
        };
        code.program.bound(known, values);
        *work += uniform_program.nodes.len() + values.len();
    }
}

fn constant(code: &Code, input: Input) -> Option<Interval> {
    match input {
        Input::Tunable(nth, ty) => Some(Interval::of_word(ty, code.tunables[usize::from(nth)])),
        Input::Corner(_) | Input::View(crate::ir::ViewInput::Forward(_)) => {
            Some(Interval(-1.0, 1.0))
        }
        _ => None,
    }
}

/// The range of an instance's input whenever a particle is `step` steps old, in an instance that is left alone.
fn input_range(instance: Instance, input: Input, step: u32) -> Option<Interval> {
    use InstanceInput::*;
    let (which, step) = match input {
        Input::Now(which) => (which, step),
        Input::AtBirth(which) => (which, 0),
        _ => return None,
    };
    Some(match which {
        // Programs only subtract these from one another, so any starting point will do.
        WrappedStep => Interval::exactly(WRAPPED_STEP_0 + f64::from(step)),
        BatchStart => Interval::exactly(0.0),
        Extrapolation | BatchRest => Interval(0.0, instance.0.instances.dt),
        BatchSpacing | BatchSize | SinceStop => Interval(0.0, f32::MAX.into()),
        Param(_) | ParamIsSet(_) | Anchor(_) | Frame(_) | FrameSlope(_) | FrameBend(_)
        | Inverse(_) | Velocity(_) | Scale => {
            Interval::exactly(instance.0.get(Input::Now(which), instance.1))
        }
        _ => return None,
    })
}

/// The box around a draw's geometry, from the `values` of its vertex program.
fn shape(draw: &Draw, model_extent: f64, values: &[Interval]) -> Option<Bounds> {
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
                radius += length * model_extent
            }
            _ => {}
        }
    }
    let [low, high] = [position.map(|it| it.0), position.map(|it| it.1)].map(DVec3::from);
    Bounds::new(low - radius, high + radius)
}
