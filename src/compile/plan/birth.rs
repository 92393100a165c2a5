//! A particle's state at birth: the `born` block, moved into the emitter's space and to the
//! particle's own moment within the step.

use super::storage::{Hidden, absolute};
use crate::{
    compile::lowered::{AGE, BlockResult, Emitter, LIFE, POSITION, VELOCITY, triple},
    ir::{Births, GOLDEN, Graph, Input, InstanceInput, Op, Type, Value},
};

/// A word that an `emit` may pass to its children. Only the words that the child reads are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PayloadWord {
    /// One of the child's `parent_reads`.
    Read(usize),
    /// The hash that the children's random keys are made from.
    Key,
    /// The parent's position, as the child would store it.
    Position(u8),
    /// How many children the `emit` starts.
    Siblings,
    /// The parent's `nth` if it is a relay, else -1.
    RelayNth,
}

pub struct Birth {
    /// The result of `born`, with positions as they are stored, and `age` as it is at the end of
    /// the step.
    pub block: BlockResult,
    /// Where the particle was at its very moment of birth, as stored.
    pub origin: [Value; 3],
    /// What each `Input::Parent` stands for.
    pub passed: Vec<PayloadWord>,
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

/// Plans a birth. `Input::Key`, `Nth` and `BirthNumber` stay in the values, since storage decides
/// later whether each is a column.
pub fn birth(
    graph: &mut Graph,
    emitter: &Emitter,
    births: Births,
    relayed: bool,
    step: f64,
) -> Birth {
    let mut passed: Vec<_> = (0..emitter.parent_reads.len()).map(PayloadWord::Read).collect();
    let mut pass = |graph: &mut Graph, word, ty| {
        passed.push(word);
        graph.input(Input::Parent(passed.len() as u16 - 1, ty))
    };
    let parent_position =
        [0, 1, 2].map(|axis| pass(graph, PayloadWord::Position(axis), Type::Number));
    let parent = Parent {
        key: pass(graph, PayloadWord::Key, Type::Whole),
        siblings: pass(graph, PayloadWord::Siblings, Type::Number),
        relay_nth: if relayed {
            pass(graph, PayloadWord::RelayNth, Type::Number)
        } else {
            graph.number(-1.0)
        },
    };
    let (hidden, remaining) = identity(graph, emitter, births, &parent);

    let mut block = emitter.born.clone();
    let zero = graph.number(0.0);
    block.slots[LIFE] = graph.select(block.dies, zero, block.slots[LIFE]);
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
        (true, _) => parent_position,
        (false, true) => [zero; 3],
        (false, false) => graph.inputs(|axis| Input::Now(InstanceInput::Frame(9 + axis))),
    };
    let captured = block.actions.iter_mut().map(|action| &mut action.values);
    for values in captured.chain([&mut block.slots]) {
        for first in [POSITION, VELOCITY] {
            let written = triple(values, first);
            let turned = graph.transform_vector(InstanceInput::Frame, written);
            let mut vector = [0, 1, 2].map(|axis| graph.select(turns, turned[axis], written[axis]));
            if first == POSITION {
                vector = graph.componentwise(Op::Add, vector, offset);
            }
            values[first..first + 3].copy_from_slice(&vector);
        }
    }

    let back = graph.scale(remaining, 1.0 / step);
    graph.substitute(block.values_mut(), |graph, input| match input {
        Input::Now(InstanceInput::Time) => {
            let now = graph.instance_input(InstanceInput::Time);
            Some(graph.subtract(now, remaining))
        }
        Input::Now(InstanceInput::Frame(entry)) => Some(earlier_frame(graph, entry, back)),
        Input::Parent(read, _) => {
            let read =
                emitter.parent_reads.get(usize::from(read)).filter(|it| it.name == "position")?;
            Some(absolute(graph, emitter.local, parent_position)[read.component])
        }
        _ => None,
    });
    let origin = triple(&block.slots, POSITION);
    for (axis, start) in origin.into_iter().enumerate() {
        block.slots[POSITION + axis] =
            graph.multiply_add(block.slots[VELOCITY + axis], remaining, start);
    }
    block.slots[AGE] = graph.add(block.slots[AGE], remaining);
    Birth { block, origin, passed, hidden }
}

/// An entry of the instance's transform as it was `back` steps ago, where `back` is from 0 to 1.
pub fn earlier_frame(graph: &mut Graph, entry: u8, back: Value) -> Value {
    let [frame, slope, bend] =
        [InstanceInput::Frame, InstanceInput::FrameSlope, InstanceInput::FrameBend]
            .map(|it| graph.instance_input(it(entry)));
    let slope = graph.multiply_add(bend, back, slope);
    graph.multiply_add(slope, back, frame)
}

struct Parent {
    key: Value,
    siblings: Value,
    relay_nth: Value,
}

/// The first value of each hidden variable, and the seconds from the birth to the end of the step.
fn identity(
    graph: &mut Graph,
    emitter: &Emitter,
    births: Births,
    parent: &Parent,
) -> (Vec<(Hidden, Value)>, Value) {
    let (index, seed) =
        (graph.input(Input::Index), graph.instance_input(InstanceInput::EmitterSeed));
    let (zero, none) = (graph.number(0.0), graph.whole(0));
    let mut number = index;
    let mut remaining = zero;
    let mut burst_size = graph.instance_input(InstanceInput::BatchSize);
    let mut ribbon_id = none;
    let (key, nth) = match births {
        Births::Standing { generation } => {
            let generation = generation.map(|_| graph.input(Input::Generation));
            let [shift, earlier] = [graph.whole(GOLDEN ^ 0x5555_5554), graph.whole_of(burst_size)]
                .map(|factor| {
                    generation.map_or(none, |generation| {
                        graph.apply(Op::WholeMultiply, &[generation, factor])
                    })
                });
            number = graph.whole_add(index, earlier);
            let seed = graph.whole_add(seed, shift);
            (graph.mix(seed, index), graph.number_of(index))
        }
        Births::Scheduled => {
            let start = graph.instance_input(InstanceInput::BatchStart);
            let nth = graph.whole_subtract(index, start);
            let nth = graph.number_of(nth);
            let spacing = if has_stream(emitter) {
                graph.instance_input(InstanceInput::BatchSpacing)
            } else {
                zero
            };
            let timing = ["rate", "per_meter", "every", "delay", "prewarm"];
            if timing.iter().any(|name| emitter.settings.contains_key(name)) {
                let (first, later) =
                    (graph.instance_input(InstanceInput::BatchRest), graph.multiply(nth, spacing));
                let left = graph.subtract(first, later);
                remaining = graph.max(left, zero);
            }
            let has_burst = emitter.settings.contains_key("burst");
            let streams = if has_burst { graph.less(zero, spacing) } else { graph.bool(true) };
            let teleported = graph.instance_input(InstanceInput::Teleported);
            let teleported = graph.apply(Op::Bits, &[teleported]);
            burst_size = graph.select(streams, zero, burst_size);
            ribbon_id = graph.select(streams, teleported, start);
            (graph.mix(seed, index), graph.select(streams, zero, nth))
        }
        Births::Emitted { .. } => {
            let sibling = graph.input(Input::Sibling);
            let (nth, relayed) = (graph.number_of(sibling), graph.max(parent.relay_nth, zero));
            let one = graph.number(1.0);
            let several = graph.less(one, parent.siblings);
            burst_size = parent.siblings;
            ribbon_id = graph.select(several, parent.key, none);
            (graph.mix(parent.key, sibling), graph.add(nth, relayed))
        }
    };
    let last = graph.offset(burst_size, -1.0);
    let (share, unknown, several) =
        (graph.divide(nth, last), graph.number(-1.0), graph.less(zero, last));
    let now = graph.instance_input(InstanceInput::WrappedStep);
    let hidden = vec![
        (Hidden::RandomKey, key),
        (Hidden::Nth, nth),
        (Hidden::BirthNumber, number),
        (Hidden::BirthStep, now),
        (Hidden::TrailCutStep, now),
        (Hidden::Generation, graph.input(Input::Generation)),
        (Hidden::RibbonId, ribbon_id),
        (Hidden::Along, graph.select(several, share, unknown)),
    ];
    (hidden, remaining)
}
