//! An emitter's particles as they are stored, and the programs that make them and report on them.

use std::ops::Range;

use super::{
    amounts::{births, can_die_early, is_kept},
    birth::{PayloadWord, birth, has_stream},
    closed_form::ClosedForm,
    history::History,
    storage::{Hidden, Storage, Variable, absolute},
};
use crate::{
    compile::lowered::{AGE, ActionKind, Emitter, LIFE, POSITION, VELOCITY},
    ir::{
        Backend, Births, Code, Column, ENDLESS, Graph, Input, InstanceInput, Kernel, Op, Phase,
        Trail, Value, Varies,
    },
};

pub struct Planner<'a> {
    pub graph: &'a mut Graph,
    pub emitters: &'a [Emitter],
    index: usize,
    pub emitter: &'a Emitter,
    pub backend: Backend,
    pub step: f64,
    pub births: Births,
    single_birth: bool,
    pub storage: Storage,
    pub history: Option<History>,
    /// The closed form of each axis, if there is one. Position and velocity are then stored only as
    /// they were at birth.
    closed_forms: Option<[ClosedForm; 3]>,
}

pub struct Programs {
    pub births: Births,
    pub single_birth: bool,
    pub columns: Vec<Column>,
    pub trail: Option<Trail>,
    pub born: Kernel,
    pub update: Option<Kernel>,
    pub is_alive: Code,
    pub inspect: Code,
    pub attributes: Vec<(String, crate::Value)>,
}

/// A kernel whose outputs are still values of the graph.
#[derive(Default)]
pub struct KernelBuilder {
    pub outputs: Vec<Value>,
    pub kernel: Kernel,
}

impl KernelBuilder {
    pub fn push(&mut self, values: &[Value]) -> Range<usize> {
        self.outputs.extend(values);
        self.outputs.len() - values.len()..self.outputs.len()
    }

    fn finish(self, graph: &Graph) -> Kernel {
        Kernel { code: Code::new(graph, &self.outputs), ..self.kernel }
    }
}

impl<'a> Planner<'a> {
    pub fn new(
        graph: &'a mut Graph,
        emitters: &'a [Emitter],
        index: usize,
        backend: Backend,
        step: f64,
        closed_forms: Option<[ClosedForm; 3]>,
        replayed: bool,
    ) -> Self {
        let emitter = &emitters[index];
        let births = births(graph, emitter);
        let relayed = index > 0 && emitters[index - 1].relay;
        let birth = birth(graph, emitter, births, relayed, step);
        let kept = |slot| is_kept(graph, emitter, slot);
        let moves = |axis| {
            !kept(VELOCITY + axis) || graph.known(birth.block.slots[VELOCITY + axis]) != Some(0.0)
        };
        let changes = |&slot: &usize| !kept(slot) || slot < VELOCITY && moves(slot);
        let mut changing: Vec<_> = (0..birth.block.slots.len())
            .filter(|slot| closed_forms.is_none() && changes(slot))
            .map(Variable::Slot)
            .collect();
        let has_trail =
            emitter.draws.iter().any(|draw| draw.key.kind == crate::ir::DrawKind::Trail);
        let is_reborn = matches!(births, Births::Standing { generation: Some(_) });
        let hidden = [
            // The dead get a birth step of 0. A population needs that mark to find the particles
            // that a reload has aged past their life.
            (Hidden::BirthStep, can_die_early(graph, emitter) || is_reborn),
            (Hidden::TrailCutStep, has_trail && graph.known(emitter.update.cuts) != Some(0.0)),
            (Hidden::Generation, is_reborn),
        ];
        changing.extend(hidden.into_iter().filter(|it| it.1).map(|it| Variable::Hidden(it.0)));
        let single_birth = match births {
            Births::Standing { generation: None } => {
                !graph.varies(emitter.settings["count"]).any(Varies::STEP)
            }
            Births::Scheduled => !has_stream(emitter) && !emitter.settings.contains_key("every"),
            _ => false,
        };
        // A GPU is limited by memory and a CPU by instructions, so a GPU recomputes more.
        let max_recompute_cost = match backend {
            _ if replayed => usize::MAX,
            Backend::Gpu => 24,
            Backend::Cpu => 1,
        };
        let standing = matches!(births, Births::Standing { .. });
        let mut storage = Storage::new(
            birth,
            changing.clone(),
            single_birth || replayed,
            standing,
            max_recompute_cost,
        );
        let mut sizes = ["count", "capacity"].into_iter().filter_map(|it| emitter.settings.get(it));
        storage.is_resizable = is_reborn && sizes.any(|&it| graph.varies(it).any(Varies::STEP));
        for variable in changing {
            storage.read(graph, variable);
        }
        Self {
            graph,
            emitters,
            index,
            emitter,
            backend,
            step,
            births,
            single_birth,
            storage,
            history: None,
            closed_forms,
        }
    }

    /// The steps from the particle's birth to `back` steps ago.
    pub fn steps(&mut self, back: u32) -> Value {
        let born = self.storage.hidden(self.graph, Hidden::BirthStep);
        let (now, back) =
            (self.graph.instance_input(InstanceInput::WrappedStep), self.graph.whole(back));
        let then = self.graph.whole_subtract(now, back);
        let steps = self.graph.whole_subtract(then, born);
        let (steps, none) = (self.graph.number_of(steps), self.graph.number(0.0));
        // A dead particle's birth step of 0 would give it an age so large that code which reads the
        // age could overflow.
        self.is_unmarked().map_or(steps, |unmarked| self.graph.select(unmarked, steps, none))
    }

    /// A slot as a step would have stored it, `back` steps ago.
    fn stored(&mut self, slot: usize, back: u32) -> Value {
        let (Some(closed_forms), ..LIFE) = (self.closed_forms, slot) else {
            return self.storage.read(self.graph, Variable::Slot(slot));
        };
        let (axis, steps) = (slot % 3, self.steps(back));
        let first =
            [POSITION, VELOCITY].map(|it| self.storage.read(self.graph, Variable::Slot(it + axis)));
        closed_forms[axis].after(self.graph, first, steps, self.step)[slot / 3]
    }

    /// A slot as a block finds it, `back` steps ago.
    pub fn slot(&mut self, slot: usize, back: u32) -> Value {
        let stored = self.stored(slot, back);
        match slot {
            ..VELOCITY => absolute(self.graph, self.emitter.local, [stored; 3])[slot],
            AGE => {
                let (steps, step) = (self.steps(back), self.graph.number(self.step));
                self.graph.multiply_add(steps, step, stored)
            }
            _ => stored,
        }
    }

    /// Whether a particle was younger than `life`, `back` steps ago. Whole steps are compared, so
    /// that each step agrees with the next, and a life of 1 ends on step 60.
    pub fn is_young(&mut self, life: Value, back: u32) -> Value {
        if self.graph.known(life).is_some_and(|life| life >= ENDLESS) {
            return self.graph.bool(true);
        }
        let first_age = self.storage.read(self.graph, Variable::Slot(AGE));
        let span = self.graph.subtract(life, first_age);
        let span = self.graph.scale(span, (1.0 - 3e-7) / self.step);
        let (steps, span) = (self.steps(back), self.graph.offset(span, -1e-3));
        self.graph.less(steps, span)
    }

    /// Whether the particle is not marked as dead. `None` if the emitter never marks its dead.
    pub fn is_unmarked(&mut self) -> Option<Value> {
        self.storage.changing.contains(&Variable::Hidden(Hidden::BirthStep)).then(|| {
            let (birth_step, ended) =
                (self.storage.hidden(self.graph, Hidden::BirthStep), self.graph.whole(0));
            let ended = self.graph.apply(Op::WholeEqual, &[birth_step, ended]);
            self.graph.not(ended)
        })
    }

    pub fn is_alive(&mut self) -> Value {
        let life = self.slot(LIFE, 0);
        let young = self.is_young(life, 0);
        self.is_unmarked().map_or(young, |unmarked| self.graph.and(unmarked, young))
    }

    /// Rewrites `values` in terms of what is stored. `slot` gives each attribute's slot, and `time`
    /// is shifted by `time_ahead`.
    pub fn resolve<'v>(
        &mut self,
        values: impl IntoIterator<Item = &'v mut Value>,
        mut slot: impl FnMut(&mut Self, usize) -> Value,
        time_ahead: Value,
    ) {
        let mut values: Vec<_> = values.into_iter().collect();
        let roots: Vec<_> = values.iter().map(|value| **value).collect();
        let inputs: Vec<_> = self.graph.reads(&roots).collect();
        let replacement = |input| {
            let value = match input {
                Input::Attribute(index) => slot(self, index.into()),
                Input::Now(InstanceInput::Time) => {
                    let now = self.graph.instance_input(InstanceInput::Time);
                    self.graph.add(now, time_ahead)
                }
                _ => self.storage.identity(self.graph, input)?,
            };
            Some((input, value))
        };
        let replacements: rustc_hash::FxHashMap<_, _> =
            inputs.into_iter().filter_map(replacement).collect();
        self.graph.substitute(values.iter_mut().map(|value| &mut **value), |_, input| {
            replacements.get(&input).copied()
        });
    }

    /// Extracts the programs. The draws must be planned first, since they add to what is stored.
    pub fn finish(mut self, payloads: &mut [Vec<PayloadWord>]) -> Programs {
        let born_sites =
            self.emitter.born.actions.iter().filter(|it| matches!(it.kind, ActionKind::Emit(_)));
        let update = self.update(payloads, born_sites.count());
        let alive = self.is_alive();
        let (inspected, attributes) = self.inspect(alive);
        let mut born = self.born(payloads);

        let graph = &mut *self.graph;
        let first_values = born.kernel.stores.iter().map(|&(_, output)| born.outputs[output]);
        let described = self.storage.columns.iter().zip(first_values);
        let mut columns: Vec<_> = described
            .map(|(&it, first)| Storage::describe(graph, self.emitter, it, first))
            .collect();
        let trail = self.history.map(|history| history.add_columns(&mut columns));
        let payload = &mut payloads[self.index];
        graph.substitute(&mut born.outputs, |graph, input| {
            let Input::Parent(word, ty) = input else { return None };
            payload.push(self.storage.birth.passed[usize::from(word)]);
            Some(graph.input(Input::Parent(payload.len() as u16 - 1, ty)))
        });
        let births = match self.births {
            Births::Emitted { .. } => Births::Emitted { payload: payload.len() },
            Births::Standing { .. } => Births::Standing {
                generation: self.storage.column(Variable::Hidden(Hidden::Generation)),
            },
            Births::Scheduled => Births::Scheduled,
        };
        Programs {
            births,
            single_birth: self.single_birth,
            columns,
            trail,
            born: born.finish(graph),
            update: update.map(|builder| builder.finish(graph)),
            is_alive: Code::new(graph, &[alive]),
            inspect: Code::new(graph, &inspected),
            attributes,
        }
    }

    fn inspect(&mut self, alive: Value) -> (Vec<Value>, Vec<(String, crate::Value)>) {
        // Reports are rare, so nothing is stored to make them faster.
        self.storage.max_recompute_cost = usize::MAX;
        let mut outputs = vec![alive, self.storage.hidden(self.graph, Hidden::BirthNumber)];
        let mut attributes = Vec::new();
        for attribute in self.emitter.attributes.iter().filter(|it| !it.is_fixed) {
            outputs.extend(attribute.slots.clone().map(|slot| match slot {
                ..VELOCITY => self.stored(slot, 0),
                _ => self.slot(slot, 0),
            }));
            let example = crate::Value::of(&vec![0.0; attribute.slots.len()], attribute.is_bool);
            attributes.push((attribute.name.clone(), example));
        }
        (outputs, attributes)
    }

    fn born(&mut self, payloads: &[Vec<PayloadWord>]) -> KernelBuilder {
        let mut builder = KernelBuilder::default();
        for (column, &variable) in self.storage.columns.iter().enumerate() {
            let output = builder.push(&[self.storage.at_birth(variable)]).start;
            builder.kernel.stores.push((column as u16, output));
        }
        if self.history.is_some() {
            let [x, y, z] = self.trail_point(self.storage.birth.origin, 0.0);
            builder.kernel.trail = Some(builder.push(&[x, y, z]));
        }
        let actions = self.storage.birth.block.actions.clone();
        let (outputs, always) =
            (self.actions(&actions, payloads, Phase::Born), self.graph.bool(true));
        self.add_actions(&mut builder, &actions, outputs, always, &mut 0);
        self.storage.while_born(self.graph, &mut builder.outputs);
        builder
    }
}
