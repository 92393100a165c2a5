//! The particle as a block sees it: its attributes, and its calls of `emit`, `signal` and
//! `deposit`.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Checked, Checker, Code, Part, Reported, term::Term};
use crate::{
    asset::Texture,
    compile::{
        Builtin, BuiltinKind, ValueType,
        lowered::{AGE, Action, ActionKind, Attribute, BlockResult, Emit, LIFE, ParentRead},
    },
    diagnostic::Span,
    ir::{DrawKind, ENDLESS, Input, InstanceInput, Op, Type, Value},
    syntax::tree::Name,
};

// The first two cells record whether `die()` and `cut_trail()` were called. The attributes follow.
pub const DIES: usize = 0;
pub const CUTS: usize = 1;
pub const FIRST_ATTRIBUTE: usize = 2;

#[derive(Default)]
pub struct Particle<'a> {
    pub declared: usize,
    pub standing: bool,
    pub local: bool,
    pub attributes: Vec<Attribute>,
    /// The cell of each attribute and emitter's `let`.
    pub cells: FxHashMap<&'a str, usize>,
    /// What each attribute starts as, before `born`.
    pub defaults: Vec<Checked<Term>>,
    pub parent_reads: Vec<ParentRead>,
    pub actions: Vec<Action>,
    pub draw: Option<DrawKind>,
    pub draw_cells: FxHashMap<&'static str, usize>,
    pub textures: Vec<(Arc<Texture>, bool)>,
}

impl<'a> Checker<'a> {
    /// Makes the cells for a block. `born` starts from the defaults, the others from storage.
    pub(super) fn enter_block(&mut self, part: Part, label: &str) {
        self.begin(part, label);
        self.scope = Default::default();
        let no = Term::Bool(self.graph.bool(false));
        self.scope.declare(None, Ok(no.clone()));
        self.scope.declare(None, Ok(no));
        for (attribute, default) in self.particle.attributes.iter().zip(&self.particle.defaults) {
            let graph = &mut self.graph;
            let term = default.clone().map(|default| {
                let is_constant = default.values().iter().all(|&part| graph.known(part).is_some());
                if matches!(part, Part::Born | Part::Declaration)
                    || attribute.is_fixed && is_constant
                {
                    return default;
                }
                let slots = attribute.slots.clone();
                let stored = slots.map(|slot| graph.input(Input::Attribute(slot as u16))).collect();
                Term::load(graph, stored, attribute.is_bool)
            });
            self.scope.declare(None, term);
        }
    }

    /// Every attribute's components as they are now.
    pub(super) fn slots(&mut self) -> Vec<Value> {
        let mut slots = Vec::new();
        for (index, attribute) in self.particle.attributes.iter().enumerate() {
            let untouched = attribute.is_bool.then(|| {
                let stored = self.graph.input(Input::Attribute(attribute.slots.start as u16));
                (stored, Term::load(&mut self.graph, [stored][..].into(), true))
            });
            match self.scope.get(FIRST_ATTRIBUTE + index) {
                // Converting an untouched bool back to a number would make it look changed.
                Ok(term) if let Some((stored, _)) = untouched.filter(|it| it.1 == term) => {
                    slots.push(stored)
                }
                Ok(term) if !attribute.slots.is_empty() => {
                    slots.extend(term.stored(&mut self.graph))
                }
                _ => slots.resize(attribute.slots.end, self.graph.number(0.0)),
            }
        }
        self.steps += slots.len();
        slots
    }

    pub(super) fn leave_block(&mut self) -> BlockResult {
        let flag = |cell| self.scope.get(cell).map_or(self.condition, |term| term.values()[0]);
        let (dies, cuts) = (flag(DIES), flag(CUTS));
        BlockResult {
            slots: self.slots(),
            dies,
            cuts,
            actions: std::mem::take(&mut self.particle.actions),
        }
    }

    pub(super) fn needs_particle(&mut self, what: &str, span: Span) -> Checked<()> {
        if self.part.has_particle() {
            return Ok(());
        }
        let message = format!("`{what}` belongs to a particle, and there is none here");
        Err(self.fail_with(
            Code::Misplaced,
            span,
            message,
            "use it in `born`, `update`, `died` or a `draw`",
        ))
    }

    pub(super) fn read_attribute(&mut self, name: &str, span: Span) -> Checked<Term> {
        self.needs_particle(name, span)?;
        if self.part == Part::Declaration && !matches!(name, "index" | "nth") {
            let message = format!("`{name}` is not yet set when an emitter's `let` and `attr` are");
            return Err(self.fail_with(
                Code::Misplaced,
                span,
                message,
                "work this out inside a block",
            ));
        }
        match name {
            "index" => Ok(self.graph.input(Input::BirthNumber).into()),
            "nth" => Ok(self.graph.input(Input::Nth).into()),
            "t" => {
                let (age, life) = (self.attribute("age")?[0], self.attribute("life")?[0]);
                Ok(self.share_of_life(age, life).into())
            }
            "position" => {
                let position = self.attribute(name)?;
                let read = |axis| self.graph.apply(Op::Position(axis), &[position[axis as usize]]);
                Ok([0, 1, 2].map(read).into())
            }
            _ => self.scope.get(self.particle.cells[name]),
        }
    }

    pub(super) fn attribute(&self, name: &str) -> Checked<Vec<Value>> {
        Ok(self.scope.get(self.particle.cells[name])?.values().into())
    }

    fn share_of_life(&mut self, age: Value, life: Value) -> Value {
        let share = self.graph.divide(age, life);
        if !self.particle.standing {
            return share;
        }
        let (endless, zero) = (self.graph.number(ENDLESS), self.graph.number(0.0));
        let mortal = self.graph.less(life, endless);
        self.graph.select(mortal, share, zero)
    }

    /// Random bits, which change with the instance, the particle or the step, depending on the part
    /// of the file.
    pub(super) fn random_bits(&mut self, salt: u32) -> Value {
        let mut salt = self.graph.whole(salt);
        let source = match self.part {
            Part::Top => Input::Now(InstanceInput::Seed),
            Part::Setting => Input::Now(InstanceInput::EmitterSeed),
            _ => Input::Key,
        };
        if matches!(self.part, Part::Update | Part::Died) {
            let step = self.graph.instance_input(InstanceInput::WrappedStep);
            salt = self.graph.mix(step, salt);
        }
        let source = self.graph.input(source);
        self.graph.mix(source, salt)
    }

    pub(super) fn needs_simulation(&mut self, call: &Name) -> Checked<()> {
        if matches!(self.part, Part::Born | Part::Update | Part::Died) {
            return Ok(());
        }
        let message = format!("`{}` cannot be called here", call.text);
        Err(self.fail_with(
            Code::Misplaced,
            call.span,
            message,
            "call it in `born`, `update` or `died`",
        ))
    }

    pub(super) fn add_action(&mut self, kind: ActionKind, arguments: &[Value]) -> Checked<Term> {
        let mut values = self.slots();
        values.extend(arguments);
        self.particle.actions.push(Action { condition: self.condition, values, kind });
        Ok(Term::Nothing)
    }

    pub(super) fn emit(
        &mut self,
        call: &Name,
        child: usize,
        count: Value,
        salt: u32,
    ) -> Checked<Term> {
        const MAX_ACTIONS: usize = 256;
        if self.particle.actions.len() >= MAX_ACTIONS {
            let message = format!("a block may have at most {MAX_ACTIONS} `emit`s");
            return Err(self.fail_with(
                Code::Limit,
                call.span,
                message,
                "start them all at once: `emit(other, n)`",
            ));
        }
        let slots = self.slots();
        let t = self.share_of_life(slots[AGE], slots[LIFE]);
        let (index, nth) = (self.graph.input(Input::BirthNumber), self.graph.input(Input::Nth));
        let key = self.random_bits(salt);
        let emit = Emit { child, location: self.location(call.span) };
        self.add_action(ActionKind::Emit(emit), &[t, index, nth, count, key])
    }

    /// `parent.name`.
    pub(super) fn read_parent(&mut self, name: &Name) -> Checked<Term> {
        let (width, is_bool) = self.parent_attribute(name)?;
        let components = (0..width).map(|component| {
            let same = |read: &ParentRead| read.name == name.text && read.component == component;
            let known = self.particle.parent_reads.iter().position(same).unwrap_or_else(|| {
                let location = self.location(name.span);
                let read = ParentRead { name: name.text.clone(), component, width, location };
                self.particle.parent_reads.push(read);
                self.particle.parent_reads.len() - 1
            });
            self.graph.input(Input::Parent(known as u16, Type::Number))
        });
        let components = components.collect();
        Ok(Term::load(&mut self.graph, components, is_bool))
    }

    fn parent_attribute(&mut self, name: &Name) -> Result<(usize, bool), Reported> {
        if let Some(Builtin { kind: BuiltinKind::Attribute | BuiltinKind::Identity, ty, .. }) =
            Builtin::find(&name.text)
            && let ValueType::Numbers(width) = *ty
        {
            return Ok((width.into(), false));
        }
        let child = self.particle.declared;
        let emitters = self.emitters.iter().flatten();
        let parents = emitters.filter(|emitter| emitter.emits().any(|emit| emit.child == child));
        let known: Vec<_> = parents.flat_map(|parent| &parent.attributes).collect();
        if let Some(found) = known.iter().find(|it| it.name == name.text && !it.slots.is_empty()) {
            return Ok((found.slots.len(), found.is_bool));
        }
        let hint = crate::diagnostic::suggestion(&name.text, known.iter().map(|it| &*it.name));
        Err(self.report(
            Code::UnknownName,
            name.span,
            format!("the parent has no attribute `{}`", name.text),
            hint,
        ))
    }
}
