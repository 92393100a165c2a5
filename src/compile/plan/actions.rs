//! What a kernel hands on: children, signals and deposits.

use super::{
    birth::Passed,
    kernels::{Draft, Planner},
    storage::{absolute, relative},
};
use crate::{
    compile::lowered::{Action, Deed, Emitter, POSITION, VELOCITY, triple},
    ir::{Cue, Deposit, Fact, Graph, Type, Value},
};

/// The most children of one call of `emit`: an `f32` counts exactly up to here.
const MOST_CHILDREN: f64 = (1 << 24) as f64;

impl Planner<'_> {
    /// The outputs of each action. At birth, positions are already as they are stored.
    pub fn actions(
        &mut self,
        actions: &[Action],
        payloads: &[Vec<Passed>],
        at_birth: bool,
    ) -> Vec<Vec<Value>> {
        let (graph, local) = (&mut *self.graph, self.emitter.local);
        let outputs = |action: &Action| {
            let position = triple(&action.values, POSITION);
            let stored = if at_birth { position } else { relative(graph, local, position) };
            match &action.deed {
                Deed::Emit(emit) => {
                    let child = &self.emitters[emit.child];
                    children(graph, action, stored, [self.emitter, child], &payloads[emit.child])
                }
                Deed::Signal(_) => {
                    let place =
                        if local { graph.in_world(stored) } else { absolute(graph, false, stored) };
                    [&[action.condition][..], &place].concat()
                }
                Deed::Deposit(_) => [&[action.condition][..], &action.own::<4>()].concat(),
            }
        };
        actions.iter().map(outputs).collect()
    }

    /// Adds the `outputs` of `actions`, which take place only where `happens` holds.
    pub fn add_actions(
        &mut self,
        draft: &mut Draft,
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
            let outputs = draft.push(&values);
            match &action.deed {
                Deed::Emit(_) => {
                    draft.kernel.cues.push(Cue::Emit { site: *site, outputs });
                    *site += 1;
                }
                Deed::Signal(name) => {
                    draft.kernel.cues.push(Cue::Signal { name: name.clone(), outputs })
                }
                &Deed::Deposit(grid) => draft.kernel.deposits.push(Deposit { grid, outputs }),
            }
        }
    }
}

/// How many children an `emit` starts, then their payload.
fn children(
    graph: &mut Graph,
    action: &Action,
    stored: [Value; 3],
    [parent, child]: [&Emitter; 2],
    payload: &[Passed],
) -> Vec<Value> {
    let [t, index, nth, wanted, key] = action.own();
    let wanted = graph.clamp(wanted, 0.0, MOST_CHILDREN);
    let mut count = graph.floor(wanted);
    let fraction = graph.subtract(wanted, count);
    if graph.known(fraction) != Some(0.0) {
        // Siblings are keyed by numbers from 0, so this one is no sibling's.
        let apart = graph.whole(u32::MAX);
        let roll = graph.mix(key, apart);
        let roll = graph.unit(roll);
        let (lucky, more) = (graph.less(roll, fraction), graph.offset(count, 1.0));
        count = graph.select(lucky, more, count);
    }
    let mut velocity = triple(&action.values, VELOCITY);
    let mut place = stored;
    if parent.local != child.local {
        let matrix = if parent.local { Fact::Frame } else { Fact::Inverse };
        (place, velocity) = (graph.transform(matrix, stored), graph.turn(matrix, velocity));
    }
    let (whole, none) = (graph.whole_of(count), graph.whole(0));
    let mut outputs = vec![graph.select(action.condition, whole, none)];
    outputs.extend(payload.iter().map(|&passed| match passed {
        Passed::Key => key,
        Passed::Place(axis) => place[usize::from(axis)],
        Passed::Siblings => count,
        Passed::RelayNth if parent.relay => nth,
        Passed::RelayNth => graph.number(-1.0),
        Passed::Read(read) => {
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
