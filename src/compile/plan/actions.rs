//! A kernel's outputs for `emit`, `signal` and `deposit`.

use super::{
    birth::PayloadWord,
    kernels::{KernelBuilder, Planner},
    storage::{absolute, relative},
};
use crate::{
    compile::lowered::{Action, ActionKind, Emitter, POSITION, VELOCITY, triple},
    ir::{Deposit, Event, Graph, Input, InstanceInput, Op, Phase, Type, Value},
};

/// The most children of one call of `emit`: an `f32` counts exactly up to here.
const MAX_CHILDREN: f64 = (1 << 24) as f64;

impl Planner<'_> {
    /// The outputs of each action. In `born`, positions are already relative to the anchor.
    pub fn actions(
        &mut self,
        actions: &[Action],
        payloads: &[Vec<PayloadWord>],
        phase: Phase,
    ) -> Vec<Vec<Value>> {
        let (graph, local) = (&mut *self.graph, self.emitter.local);
        let outputs = |(action, nth): (&Action, u32)| {
            let position = triple(&action.values, POSITION);
            let stored =
                if phase == Phase::Born { position } else { relative(graph, local, position) };
            match &action.kind {
                ActionKind::Emit(emit) => {
                    let child = &self.emitters[emit.child];
                    children(
                        graph,
                        action,
                        stored,
                        (phase == Phase::Update).then_some(nth),
                        [self.emitter, child],
                        &payloads[emit.child],
                    )
                }
                ActionKind::Signal(_) => {
                    let position =
                        if local { graph.in_world(stored) } else { absolute(graph, false, stored) };
                    [&[action.condition][..], &position].concat()
                }
                ActionKind::Deposit(_) => {
                    [&[action.condition][..], &action.arguments::<4>()].concat()
                }
            }
        };
        actions.iter().zip(0..).map(outputs).collect()
    }

    /// Adds the `outputs` of `actions`, which take place only where `happens` holds.
    pub fn add_actions(
        &mut self,
        builder: &mut KernelBuilder,
        actions: &[Action],
        outputs: Vec<Vec<Value>>,
        happens: Value,
        site: &mut usize,
    ) {
        for (action, mut values) in actions.iter().zip(outputs) {
            values[0] = match self.graph.ty(values[0]) {
                Type::Bool => self.graph.and(values[0], happens),
                _ => {
                    let none = self.graph.whole(0);
                    self.graph.select(happens, values[0], none)
                }
            };
            let outputs = builder.push(&values);
            match &action.kind {
                ActionKind::Emit(_) => {
                    builder.kernel.events.push(Event::Emit { site: *site, outputs });
                    *site += 1;
                }
                ActionKind::Signal(name) => {
                    builder.kernel.events.push(Event::Signal { name: name.clone(), outputs })
                }
                &ActionKind::Deposit(grid) => {
                    builder.kernel.deposits.push(Deposit { grid, outputs })
                }
            }
        }
    }
}

/// A random number that rises by `fraction` of its range on each step, from a different start for
/// each particle. It is below `fraction` just after it wraps, so children come at even intervals.
fn paced_roll(graph: &mut Graph, pace: u32, fraction: Value) -> Value {
    let (key, pace, step) = (
        graph.input(Input::Key),
        graph.whole(!pace),
        graph.instance_input(InstanceInput::WrappedStep),
    );
    let (start, stride) = (graph.mix(key, pace), graph.scale(fraction, f64::from(1 << 24)));
    let (stride, shift) = (graph.whole_of(stride), graph.whole(1 << 8));
    let turns = graph.apply(Op::WholeMultiply, &[step, shift]);
    let advance = graph.apply(Op::WholeMultiply, &[stride, turns]);
    graph.whole_add(start, advance)
}

/// The outputs of an `emit`: the number of children, then their payload. An `emit` in `update` has
/// a `pace`, which is its index there, and spreads fractions evenly over time.
fn children(
    graph: &mut Graph,
    action: &Action,
    stored: [Value; 3],
    pace: Option<u32>,
    [parent, child]: [&Emitter; 2],
    payload: &[PayloadWord],
) -> Vec<Value> {
    let [t, index, nth, wanted, key] = action.arguments();
    let wanted = graph.clamp(wanted, 0.0, MAX_CHILDREN);
    let mut count = graph.floor(wanted);
    let fraction = graph.subtract(wanted, count);
    if graph.known(fraction) != Some(0.0) {
        // Siblings' keys mix in numbers from 0 up, so this number gives a hash that no sibling has.
        let apart = graph.whole(u32::MAX);
        let roll = match pace {
            Some(pace) => paced_roll(graph, pace, fraction),
            None => graph.mix(key, apart),
        };
        let roll = graph.unit(roll);
        let (lucky, more) = (graph.less(roll, fraction), graph.offset(count, 1.0));
        count = graph.select(lucky, more, count);
    }
    let mut velocity = triple(&action.values, VELOCITY);
    let mut position = stored;
    if parent.local != child.local {
        let matrix = if parent.local { InstanceInput::Frame } else { InstanceInput::Inverse };
        position = graph.transform_point(matrix, stored);
        velocity = graph.transform_vector(matrix, velocity);
    }
    let (whole, none) = (graph.whole_of(count), graph.whole(0));
    let mut outputs = vec![graph.select(action.condition, whole, none)];
    outputs.extend(payload.iter().map(|&passed| match passed {
        PayloadWord::Key => key,
        PayloadWord::Position(axis) => position[usize::from(axis)],
        PayloadWord::Siblings => count,
        PayloadWord::RelayNth if parent.relay => nth,
        PayloadWord::RelayNth => graph.number(-1.0),
        PayloadWord::Read(read) => {
            let read = &child.parent_reads[read];
            match (&*read.name, parent.attribute(&read.name)) {
                ("velocity", _) => velocity[read.component],
                (_, Some(found)) => action.values[found.slots.start + read.component],
                ("index", _) => index,
                ("nth", _) => nth,
                _ => t,
            }
        }
    }));
    outputs
}
