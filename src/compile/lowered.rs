//! An effect after checking: its blocks as values of one graph, with no storage yet chosen.

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashMap;

pub use crate::ir::slot::{AGE, ALPHA, ANGLE, COLOR, LIFE, POSITION, SIZE, VELOCITY};
use crate::{
    Diagnostic,
    asset::{Inputs, Model, Texture},
    ir::{Backend, Graph, Grid, List, Param, PipelineKey, Value},
};

/// The settings that make particles.
pub const AMOUNTS: [&str; 4] = ["burst", "rate", "per_meter", "count"];

/// The three values from `first` on.
pub fn triple(values: &[Value], first: usize) -> [Value; 3] {
    [values[first], values[first + 1], values[first + 2]]
}

pub struct Effect {
    pub graph: Graph,
    pub params: Vec<Param>,
    pub lists: Vec<List>,
    pub grids: Vec<Grid>,
    /// In the order of declaration.
    pub emitters: Vec<Emitter>,
    pub path: String,
    pub inputs: Inputs,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    pub slots: Range<usize>,
    pub is_bool: bool,
    /// Whether this is an emitter's `let`, which no block may assign.
    pub is_fixed: bool,
}

#[derive(Clone)]
pub struct Emitter {
    pub name: String,
    pub location: Diagnostic,
    pub declared: usize,
    pub relay: bool,
    pub settings: FxHashMap<&'static str, Value>,
    pub local: bool,
    pub run: Option<Backend>,
    pub attributes: Vec<Attribute>,
    /// What each `Input::Parent` of `born` stands for.
    pub parent_reads: Vec<ParentRead>,
    pub born: BlockResult,
    pub update: BlockResult,
    pub died: BlockResult,
    pub draws: Vec<Draw>,
}

impl Emitter {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Whether the emitter has an amount of its own, and so makes particles without an `emit`.
    pub fn has_amount(&self) -> bool {
        AMOUNTS.iter().any(|name| self.settings.contains_key(name))
    }

    /// Whether the emitter makes particles until it is stopped.
    pub fn is_endless(&self) -> bool {
        let has = |name| self.settings.contains_key(name);
        ["rate", "per_meter", "count", "every"].into_iter().any(has) && !has("duration")
            || has("inlet")
    }

    pub fn blocks(&self) -> [&BlockResult; 3] {
        [&self.born, &self.update, &self.died]
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.blocks().into_iter().flat_map(|block| &block.actions)
    }

    pub fn emits(&self) -> impl Iterator<Item = &Emit> {
        self.actions().filter_map(|action| match &action.kind {
            ActionKind::Emit(emit) => Some(emit),
            _ => None,
        })
    }
}

/// One component of a `parent.name` that `born` reads.
#[derive(Clone)]
pub struct ParentRead {
    pub name: String,
    pub component: usize,
    pub width: usize,
    pub location: Diagnostic,
}

/// The state at the end of `born`, `update` or `died`.
#[derive(Clone, Default)]
pub struct BlockResult {
    pub slots: Vec<Value>,
    /// Whether the block called `die()`.
    pub dies: Value,
    /// Whether the block called `cut_trail()`.
    pub cuts: Value,
    pub actions: Vec<Action>,
}

impl BlockResult {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let actions = self.actions.iter_mut().flat_map(Action::values_mut);
        self.slots.iter_mut().chain([&mut self.dies, &mut self.cuts]).chain(actions)
    }
}

/// A call of `emit`, `signal` or `deposit`.
#[derive(Clone)]
pub struct Action {
    pub condition: Value,
    /// The particle's slots at the call, then the arguments that [`ActionKind`] lists.
    pub values: Vec<Value>,
    pub kind: ActionKind,
}

impl Action {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.values.iter_mut().chain([&mut self.condition])
    }

    /// The action's last `N` arguments.
    pub fn arguments<const N: usize>(&self) -> [Value; N] {
        std::array::from_fn(|i| self.values[self.values.len() - N + i])
    }
}

#[derive(Clone)]
pub enum ActionKind {
    /// The arguments are the parent's `t`, `index` and `nth`, the number of children, and the hash
    /// that the children's random keys are made from.
    Emit(Emit),
    Signal(Arc<str>),
    /// A deposit into the grid with this index. The arguments are the cell's address and three
    /// numbers.
    Deposit(usize),
}

#[derive(Clone)]
pub struct Emit {
    pub child: usize,
    pub location: Diagnostic,
}

#[derive(Clone)]
pub struct Draw {
    pub key: PipelineKey,
    pub location: Diagnostic,
    pub order: f64,
    pub soft: f64,
    pub slots: Vec<Value>,
    /// The attributes that only a draw has, such as `glow`.
    pub attributes: FxHashMap<&'static str, Vec<Value>>,
    /// The position as the `place` block leaves it.
    pub corner: [Value; 3],
    /// Colour, alpha and glow, as `shade` leaves them.
    pub pixel: Vec<Value>,
    pub textures: Vec<(Arc<Texture>, bool)>,
    pub model: Option<Arc<Model>>,
}

impl Draw {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let attributes = self.attributes.values_mut().flatten();
        self.slots.iter_mut().chain(attributes).chain(&mut self.corner).chain(&mut self.pixel)
    }
}
