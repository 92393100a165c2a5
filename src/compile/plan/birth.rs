//! What a particle is at birth: the `born` block, in its frame and at its moment.

use super::storage::{Hidden, absolute};
use crate::{
    compile::lowered::{AGE, Emitter, LIFE, POSITION, Stage, VELOCITY, triple},
    ir::{Births, GOLDEN, Graph, Input, InstanceInput, Op, Type, Value},
};

/// A word that an `emit` may pass on. Only those that the child uses are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passed {
    /// One of the child's `parent_reads`.
    Read(usize),
    Key,
    /// The parent's position, as the child would store it.
    Place(u8),
    /// How many children the `emit` starts.
    Siblings,
    /// The parent's `nth` if it is a relay, else -1.
    RelayNth,
}

pub struct Birth {
    /// With positions as they are stored, and `age` as it is at the end of the step.
    pub stage: Stage,
    /// Where the particle was at its very moment of birth, as stored.
    pub origin: [Value; 3],
    /// What each `Input::Parent` stands for.
    pub passed: Vec<Passed>,
    hidden: Vec<(Hidden, Value)>,
}

impl Birth {
    pub fn hidden(&self, wanted: Hidden) -> Value {
        self.hidden.iter().find(|(name, _)| *name == wanted).map_or_else(Value::default, |it| it.1)
    }
}

pub fn has_stream(emitter: &Emitter) -> bool {
    ["rate", "per_meter"].iter().any(|name| emitter.settings.contains_key(name))
}

/// `Input::Key`, `Nth` and `BirthNumber` are left in the values, for storage to decide on.
pub fn birth(
    graph: &mut Graph,
    emitter: &Emitter,
    births: Births,
    relayed: bool,
    step: f64,
) -> Birth {
    let mut passed: Vec<_> = (0..emitter.parent_reads.len()).map(Passed::Read).collect();
    let mut pass = |graph: &mut Graph, word, ty| {
        passed.push(word);
        graph.input(Input::Parent(passed.len() as u16 - 1, ty))
    };
    let place = [0, 1, 2].map(|axis| pass(graph, Passed::Place(axis), Type::Number));
    let parent = Parent {
        key: pass(graph, Passed::Key, Type::Whole),
        siblings: pass(graph, Passed::Siblings, Type::Number),
        relay_nth: if relayed {
            pass(graph, Passed::RelayNth, Type::Number)
        } else {
            graph.number(-1.0)
        },
    };
    let (hidden, rest) = identity(graph, emitter, births, &parent);

    let mut stage = emitter.born.clone();
    let zero = graph.number(0.0);
    stage.slots[LIFE] = graph.select(stage.dies, zero, stage.slots[LIFE]);
    let is_child = matches!(births, Births::Emitted { .. });
    let own_birth = graph.apply(Op::LessOrEqual, &[zero, parent.relay_nth]);
    let turns = if emitter.local {
        graph.bool(false)
    } else if is_child {
        own_birth
    } else {
        graph.bool(true)
    };
    let offset = match (is_child, emitter.local) {
        (true, _) => place,
        (false, true) => [zero; 3],
        (false, false) => graph.inputs(|axis| Input::Now(InstanceInput::Frame(9 + axis))),
    };
    let captured = stage.actions.iter_mut().map(|action| &mut action.values);
    for values in captured.chain([&mut stage.slots]) {
        for first in [POSITION, VELOCITY] {
            let written = triple(values, first);
            let turned = graph.turn(InstanceInput::Frame, written);
            let mut vector = [0, 1, 2].map(|axis| graph.select(turns, turned[axis], written[axis]));
            if first == POSITION {
                vector = graph.each(Op::Add, vector, offset);
            }
            values[first..first + 3].copy_from_slice(&vector);
        }
    }

    let back = graph.scale(rest, 1.0 / step);
    graph.substitute(stage.values_mut(), |graph, input| match input {
        Input::Now(InstanceInput::Time) => {
            let now = graph.fact(InstanceInput::Time);
            Some(graph.subtract(now, rest))
        }
        Input::Now(InstanceInput::Frame(entry)) => Some(earlier_frame(graph, entry, back)),
        Input::Parent(read, _) => {
            let read =
                emitter.parent_reads.get(usize::from(read)).filter(|it| it.name == "position")?;
            Some(absolute(graph, emitter.local, place)[read.component])
        }
        _ => None,
    });
    let origin = triple(&stage.slots, POSITION);
    for (axis, start) in origin.into_iter().enumerate() {
        stage.slots[POSITION + axis] =
            graph.multiply_add(stage.slots[VELOCITY + axis], rest, start);
    }
    stage.slots[AGE] = graph.add(stage.slots[AGE], rest);
    Birth { stage, origin, passed, hidden }
}

/// An entry of the instance's frame, this share of a step ago.
pub fn earlier_frame(graph: &mut Graph, entry: u8, back: Value) -> Value {
    let [frame, slope, bend] =
        [InstanceInput::Frame, InstanceInput::FrameSlope, InstanceInput::FrameBend]
            .map(|it| graph.fact(it(entry)));
    let slope = graph.multiply_add(bend, back, slope);
    graph.multiply_add(slope, back, frame)
}

struct Parent {
    key: Value,
    siblings: Value,
    relay_nth: Value,
}

/// The hidden variables, and the seconds from the birth to the end of the step.
fn identity(
    graph: &mut Graph,
    emitter: &Emitter,
    births: Births,
    parent: &Parent,
) -> (Vec<(Hidden, Value)>, Value) {
    let (index, seed) = (graph.input(Input::Index), graph.fact(InstanceInput::EmitterSeed));
    let (zero, none) = (graph.number(0.0), graph.whole(0));
    let (mut number, mut rest, mut family, mut batch) =
        (index, zero, graph.fact(InstanceInput::BatchSize), none);
    let (key, nth) = match births {
        Births::Standing { generation } => {
            let generation = generation.map(|_| graph.input(Input::Generation));
            let [shift, earlier] =
                [graph.whole(GOLDEN ^ 0x5555_5554), graph.whole_of(family)].map(|factor| {
                    generation.map_or(none, |generation| {
                        graph.apply(Op::WholeMultiply, &[generation, factor])
                    })
                });
            number = graph.whole_add(index, earlier);
            let seed = graph.whole_add(seed, shift);
            (graph.mix(seed, index), graph.number_of(index))
        }
        Births::Scheduled => {
            let start = graph.fact(InstanceInput::BatchStart);
            let nth = graph.whole_subtract(index, start);
            let nth = graph.number_of(nth);
            let spacing =
                if has_stream(emitter) { graph.fact(InstanceInput::BatchSpacing) } else { zero };
            let timing = ["rate", "per_meter", "every", "delay", "prewarm"];
            if timing.iter().any(|name| emitter.settings.contains_key(name)) {
                let (first, later) =
                    (graph.fact(InstanceInput::BatchRest), graph.multiply(nth, spacing));
                let left = graph.subtract(first, later);
                rest = graph.max(left, zero);
            }
            let has_burst = emitter.settings.contains_key("burst");
            let streams = if has_burst { graph.less(zero, spacing) } else { graph.bool(true) };
            let teleported = graph.fact(InstanceInput::Teleported);
            let teleported = graph.apply(Op::Bits, &[teleported]);
            family = graph.select(streams, zero, family);
            batch = graph.select(streams, teleported, start);
            (graph.mix(seed, index), graph.select(streams, zero, nth))
        }
        Births::Emitted { .. } => {
            let sibling = graph.input(Input::Sibling);
            let (place, relayed) = (graph.number_of(sibling), graph.max(parent.relay_nth, zero));
            let one = graph.number(1.0);
            let several = graph.less(one, parent.siblings);
            (family, batch) = (parent.siblings, graph.select(several, parent.key, none));
            (graph.mix(parent.key, sibling), graph.add(place, relayed))
        }
    };
    let last = graph.offset(family, -1.0);
    let (share, unknown, several) =
        (graph.divide(nth, last), graph.number(-1.0), graph.less(zero, last));
    let stamp = graph.fact(InstanceInput::WrappedStep);
    let hidden = vec![
        (Hidden::Key, key),
        (Hidden::Nth, nth),
        (Hidden::Number, number),
        (Hidden::BirthStep, stamp),
        (Hidden::Cut, stamp),
        (Hidden::Generation, graph.input(Input::Generation)),
        (Hidden::Batch, batch),
        (Hidden::Along, graph.select(several, share, unknown)),
    ];
    (hidden, rest)
}
