//! An effect after checking: its blocks as values of one graph, with no storage yet chosen.

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashMap;

use crate::{
    Diagnostic,
    asset::{Inputs, Model, Texture},
    ir::{Backend, Graph, Grid, List, Param, PipelineKey, Value},
};

/// Where the built-in attributes' components are among a particle's slots.
pub const POSITION: usize = 0;
pub const VELOCITY: usize = 3;
pub const LIFE: usize = 6;
pub const SIZE: usize = 7;
pub const COLOR: usize = 8;
pub const ALPHA: usize = 11;
pub const ANGLE: usize = 12;
pub const AGE: usize = 13;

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
    /// As declared.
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
    /// Whether it is an emitter's `let`.
    pub is_fixed: bool,
}

#[derive(Clone)]
pub struct Emitter {
    pub name: String,
    pub place: Diagnostic,
    pub declared: usize,
    pub relay: bool,
    pub settings: FxHashMap<&'static str, Value>,
    pub local: bool,
    pub run: Option<Backend>,
    pub attributes: Vec<Attribute>,
    /// What each `Input::Parent` of `born` stands for.
    pub parent_reads: Vec<ParentRead>,
    pub born: Stage,
    pub update: Stage,
    pub died: Stage,
    pub draws: Vec<Draw>,
}

impl Emitter {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Whether it gives birth of its own accord.
    pub fn has_amount(&self) -> bool {
        AMOUNTS.iter().any(|name| self.settings.contains_key(name))
    }

    /// Whether it goes on until it is stopped.
    pub fn is_endless(&self) -> bool {
        let has = |name| self.settings.contains_key(name);
        ["rate", "per_meter", "count", "every"].into_iter().any(has) && !has("duration")
            || has("inlet")
    }

    pub fn stages(&self) -> [&Stage; 3] {
        [&self.born, &self.update, &self.died]
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.stages().into_iter().flat_map(|stage| &stage.actions)
    }

    pub fn emits(&self) -> impl Iterator<Item = &Emit> {
        self.actions().filter_map(|action| match &action.deed {
            Deed::Emit(emit) => Some(emit),
            _ => None,
        })
    }
}

#[derive(Clone)]
pub struct ParentRead {
    pub name: String,
    pub component: usize,
    pub width: usize,
    pub place: Diagnostic,
}

/// What a block leaves behind.
#[derive(Clone, Default)]
pub struct Stage {
    pub slots: Vec<Value>,
    pub dies: Value,
    pub cuts: Value,
    pub actions: Vec<Action>,
}

impl Stage {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let actions = self.actions.iter_mut().flat_map(Action::values_mut);
        self.slots.iter_mut().chain([&mut self.dies, &mut self.cuts]).chain(actions)
    }
}

/// Something that a particle does to the world around it.
#[derive(Clone)]
pub struct Action {
    pub condition: Value,
    /// The particle's slots at the call, then the deed's own values.
    pub values: Vec<Value>,
    pub deed: Deed,
}

impl Action {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.values.iter_mut().chain([&mut self.condition])
    }

    /// The last `N` values.
    pub fn own<const N: usize>(&self) -> [Value; N] {
        std::array::from_fn(|i| self.values[self.values.len() - N + i])
    }
}

#[derive(Clone)]
pub enum Deed {
    /// Its own values are the parent's `t`, `index` and `nth`, the number of children, and the
    /// hash that they are keyed by.
    Emit(Emit),
    Signal(Arc<str>),
    /// Its own values are the cell's address and three numbers.
    Deposit(usize),
}

#[derive(Clone)]
pub struct Emit {
    pub child: usize,
    pub place: Diagnostic,
}

#[derive(Clone)]
pub struct Draw {
    pub key: PipelineKey,
    pub place: Diagnostic,
    pub order: f64,
    pub soft: f64,
    pub slots: Vec<Value>,
    /// The draw's own attributes.
    pub own: FxHashMap<&'static str, Vec<Value>>,
    /// What `place` makes of the position.
    pub corner: [Value; 3],
    /// Colour, alpha and glow, as `shade` leaves them.
    pub pixel: Vec<Value>,
    pub textures: Vec<(Arc<Texture>, bool)>,
    pub model: Option<Arc<Model>>,
}

impl Draw {
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let own = self.own.values_mut().flatten();
        self.slots.iter_mut().chain(own).chain(&mut self.corner).chain(&mut self.pixel)
    }
}
