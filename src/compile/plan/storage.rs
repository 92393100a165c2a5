//! What is stored for each particle. Whatever can be worked out again cheaply is not.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::birth::Birth;
use crate::{
    compile::lowered::Emitter,
    ir::{Column, Graph, Input, InstanceInput, Node, Op, Program, Value},
};

/// A value that a particle has besides its attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Hidden {
    /// The hash that the particle's random values start from.
    RandomKey,
    Nth,
    /// The particle's `index`.
    BirthNumber,
    /// The step of the particle's birth; 0 once `update` has ended its life.
    BirthStep,
    /// The step since which the particle's trail is unbroken.
    TrailCutStep,
    Generation,
    /// A number that the particles of one unbroken ribbon share.
    RibbonId,
    /// How far through its burst the particle is, from 0 to 1; negative in a stream.
    Along,
}

impl Hidden {
    /// The name that `mizzle explain` shows. The brackets keep it apart from attributes' names.
    fn column_name(self) -> &'static str {
        match self {
            Self::RandomKey => "(random key)",
            Self::Nth => "(nth)",
            Self::BirthNumber => "(index)",
            Self::BirthStep => Column::BIRTH_STEP,
            Self::TrailCutStep => "(trail cut step)",
            Self::Generation => "(generation)",
            Self::RibbonId => "(ribbon id)",
            Self::Along => "(along)",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Slot(usize),
    Hidden(Hidden),
}

pub struct Storage {
    pub birth: Birth,
    /// The variables that `update` changes.
    pub changing: Vec<Variable>,
    /// Whether the runtime keeps the instance's inputs as they were at each birth.
    pub birth_is_kept: bool,
    /// Whether the batch's size is the population's, and so still known after the birth.
    pub standing: bool,
    /// Whether the population's size, which a reborn particle's `index` comes from, can change.
    pub is_resizable: bool,
    /// The most operations for which recomputing a value is cheaper than loading it.
    pub max_recompute_cost: usize,
    pub columns: Vec<Variable>,
    read: FxHashMap<Variable, Value>,
}

impl Storage {
    pub fn new(
        birth: Birth,
        changing: Vec<Variable>,
        birth_is_kept: bool,
        standing: bool,
        max_recompute_cost: usize,
    ) -> Self {
        Self {
            birth,
            changing,
            birth_is_kept,
            standing,
            is_resizable: false,
            max_recompute_cost,
            columns: Vec::new(),
            read: FxHashMap::default(),
        }
    }

    pub fn at_birth(&self, variable: Variable) -> Value {
        match variable {
            Variable::Slot(slot) => self.birth.block.slots[slot],
            Variable::Hidden(hidden) => self.birth.hidden(hidden),
        }
    }

    pub fn hidden(&mut self, graph: &mut Graph, hidden: Hidden) -> Value {
        self.read(graph, Variable::Hidden(hidden))
    }

    /// A variable's value after the birth: a load from a new or existing column, or code that
    /// recomputes it.
    pub fn read(&mut self, graph: &mut Graph, variable: Variable) -> Value {
        if let Some(&value) = self.read.get(&variable) {
            return value;
        }
        let mut value = self.at_birth(variable);
        let would_change = self.is_resizable && variable == Variable::Hidden(Hidden::BirthNumber);
        if would_change || self.changing.contains(&variable) || !self.can_recompute(graph, value) {
            self.columns.push(variable);
            value = graph.input(Input::Column(self.columns.len() as u16 - 1, graph.ty(value)));
        } else {
            graph.substitute([&mut value], |graph, input| match input {
                Input::Now(input) if !self.outlasts_birth(input) => {
                    Some(graph.input(Input::AtBirth(input)))
                }
                Input::Generation => Some(self.hidden(graph, Hidden::Generation)),
                input => self.identity(graph, input),
            });
        }
        self.read.insert(variable, value);
        value
    }

    /// The value of `Input::Key`, `Nth` or `BirthNumber` after the birth. `None` for other inputs.
    pub fn identity(&mut self, graph: &mut Graph, input: Input) -> Option<Value> {
        identity(graph, input, |graph, hidden| self.hidden(graph, hidden))
    }

    /// Replaces `Input::Key`, `Nth` and `BirthNumber` in `values` for the `born` kernel.
    pub fn while_born<'a>(
        &self,
        graph: &mut Graph,
        values: impl IntoIterator<Item = &'a mut Value>,
    ) {
        graph.substitute(values, |graph, input| {
            identity(graph, input, |_, it| self.birth.hidden(it))
        });
    }

    fn outlasts_birth(&self, input: InstanceInput) -> bool {
        matches!(input, InstanceInput::Seed | InstanceInput::EmitterSeed)
            || self.standing && input == InstanceInput::BatchSize
    }

    fn can_recompute(&self, graph: &Graph, value: Value) -> bool {
        let mut cost = 0;
        let available =
            graph.needed(&[value], |_| false).into_iter().all(|part| match graph.node(part) {
                Node::Input(Input::Now(input)) => self.birth_is_kept || self.outlasts_birth(input),
                Node::Input(Input::Parent(..) | Input::Sibling) | Node::Apply(Op::Fetch, _) => {
                    false
                }
                Node::Apply(..) => {
                    cost += usize::from(!graph.is_uniform(part));
                    true
                }
                _ => true,
            });
        available && cost <= self.max_recompute_cost
    }

    pub fn column(&self, variable: Variable) -> Option<u16> {
        self.columns.iter().position(|&other| other == variable).map(|column| column as u16)
    }

    /// Names a column whose first value is `first`.
    pub fn describe(graph: &Graph, emitter: &Emitter, variable: Variable, first: Value) -> Column {
        let name = match variable {
            Variable::Hidden(hidden) => hidden.column_name().into(),
            Variable::Slot(slot) => {
                let owner =
                    emitter.attributes.iter().find(|attribute| attribute.slots.contains(&slot));
                owner.map_or_else(String::new, |owner| match owner.slots.len() {
                    1 => owner.name.clone(),
                    _ => format!("{}.{}", owner.name, ["x", "y", "z"][slot - owner.slots.start]),
                })
            }
        };
        Column {
            name,
            origin: FxBuildHasher.hash_one((Program::settled(graph, &[first]), emitter.local)),
        }
    }
}

fn identity(
    graph: &mut Graph,
    input: Input,
    read: impl FnOnce(&mut Graph, Hidden) -> Value,
) -> Option<Value> {
    Some(match input {
        Input::Key => read(graph, Hidden::RandomKey),
        Input::Nth => read(graph, Hidden::Nth),
        Input::BirthNumber => {
            let number = read(graph, Hidden::BirthNumber);
            graph.number_of(number)
        }
        _ => return None,
    })
}

/// Converts a stored position to the emitter's space, by adding the anchor unless the space is
/// local.
pub fn absolute(graph: &mut Graph, local: bool, stored: [Value; 3]) -> [Value; 3] {
    if local {
        return stored;
    }
    let anchor = graph.anchor();
    graph.componentwise(Op::Add, stored, anchor)
}

/// The reverse of [`absolute`]. The anchor is cancelled symbolically where possible, so that a
/// small move far from the origin is not rounded away.
pub fn relative(graph: &mut Graph, local: bool, position: [Value; 3]) -> [Value; 3] {
    if local {
        return position;
    }
    let anchor = graph.anchor();
    [0, 1, 2].map(|axis| {
        let mut remover = AnchorRemover { graph, anchor: anchor[axis], done: FxHashMap::default() };
        remover.or_subtract(position[axis], 0)
    })
}

struct AnchorRemover<'a> {
    graph: &'a mut Graph,
    anchor: Value,
    done: FxHashMap<Value, Option<Value>>,
}

impl AnchorRemover<'_> {
    fn or_subtract(&mut self, value: Value, depth: usize) -> Value {
        self.cancel(value, depth).unwrap_or_else(|| self.graph.subtract(value, self.anchor))
    }

    /// `value` less the anchor, if the anchor can be cancelled from it.
    fn cancel(&mut self, value: Value, depth: usize) -> Option<Value> {
        const MAX_DEPTH: usize = 64;
        if value == self.anchor {
            return Some(self.graph.number(0.0));
        }
        if let Some(&done) = self.done.get(&value) {
            return done;
        }
        let result = match self.graph.node(value) {
            _ if depth == MAX_DEPTH => None,
            Node::Apply(Op::Add, [a, b, _]) => match self.cancel(a, depth + 1) {
                Some(a) => Some(self.graph.add(a, b)),
                None => self.cancel(b, depth + 1).map(|b| self.graph.add(a, b)),
            },
            Node::Apply(Op::Subtract, [a, b, _]) => {
                self.cancel(a, depth + 1).map(|a| self.graph.subtract(a, b))
            }
            Node::Apply(Op::Select, [condition, yes, no]) => {
                self.cancel(yes, depth + 1).or(self.cancel(no, depth + 1)).map(|_| {
                    let [yes, no] = [yes, no].map(|side| self.or_subtract(side, depth + 1));
                    self.graph.select(condition, yes, no)
                })
            }
            _ => None,
        };
        self.done.insert(value, result);
        result
    }
}
