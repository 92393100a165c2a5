//! The kernel that takes a particle through one step, and perhaps to its death.

use super::{
    amounts::is_kept,
    birth::{PayloadWord, earlier_frame},
    kernels::{KernelBuilder, Planner},
    storage::{Hidden, Variable, relative},
};
use crate::{
    compile::lowered::{LIFE, POSITION, VELOCITY},
    ir::{Births, Input, InstanceInput, Op, Phase, Value},
};

impl Planner<'_> {
    /// The `update` kernel, or `None` if a step has nothing to do.
    pub fn update(
        &mut self,
        payloads: &[Vec<PayloadWord>],
        first_site: usize,
    ) -> Option<KernelBuilder> {
        let (source, local, step) = (self.emitter, self.emitter.local, self.step);
        let mut builder = KernelBuilder::default();
        let pending = self.is_pending();
        builder.kernel.guarded = self.graph.known(pending).is_none();
        builder.push(if builder.kernel.guarded { std::slice::from_ref(&pending) } else { &[] });
        let idle = builder.outputs.len();

        // The step is first worked out in terms of the block's own inputs.
        let mut after = source.update.slots.clone();
        for axis in (0..3).filter(|&axis| self.storage.changing.contains(&Variable::Slot(axis))) {
            let step = self.graph.number(step);
            after[axis] = self.graph.multiply_add(after[VELOCITY + axis], step, after[axis]);
        }
        let mut changed: Vec<_> = (0..after.len())
            .filter(|&slot| self.storage.changing.contains(&Variable::Slot(slot)))
            .map(|slot| (slot, after[slot]))
            .collect();
        let (mut dies, mut cuts) = (source.update.dies, source.update.cuts);
        let cuts_matter = self.storage.changing.contains(&Variable::Hidden(Hidden::TrailCutStep));
        let mut during = self.actions(&source.update.actions, payloads, Phase::Update);
        let mut unmoved = source.update.slots
            [..if source.died.actions.is_empty() { 0 } else { VELOCITY }]
            .to_vec();
        let values = changed
            .iter_mut()
            .map(|(_, value)| value)
            .chain([&mut dies])
            .chain(&mut unmoved)
            .chain(cuts_matter.then_some(&mut cuts));
        let [step_start, step_end] = [-step, 0.0].map(|ahead| self.graph.number(ahead));
        self.resolve(
            values.chain(during.iter_mut().flatten()),
            |it, slot| it.slot(slot, 1),
            step_start,
        );
        let at_end = |planner: &mut Self, slot| match changed.iter().find(|it| it.0 == slot) {
            Some(&(_, value)) => value,
            None => planner.slot(slot, 0),
        };
        let life = at_end(self, LIFE);
        let (young, spared) = (self.is_young(life, 0), self.graph.not(dies));
        // A particle whose life ended in the step of its birth skips `update`, and only runs
        // `died`.
        let is_observed = source.blocks()[1..].iter().any(|stage| !stage.actions.is_empty())
            || !is_kept(self.graph, source, LIFE);
        let earlier_life = self.slot(LIFE, 1);
        let lived =
            if is_observed { self.is_young(earlier_life, 1) } else { self.graph.bool(true) };
        let (acts, spared) = (self.graph.and(pending, lived), self.graph.and(spared, lived));
        let survives = self.graph.and(young, spared);
        let ends = self.graph.not(survives);
        let dying = self.graph.and(pending, ends);
        let mut at_death = self.actions(&source.died.actions, payloads, Phase::Died);
        let last = |planner: &mut Self, slot| {
            let (ended, before) = (at_end(planner, slot), planner.slot(slot, 1));
            // `die()` ends a life where it is called, such as at the point of an impact.
            let ended =
                unmoved.get(slot).map_or(ended, |&there| planner.graph.select(dies, there, ended));
            planner.graph.select(lived, ended, before)
        };
        self.resolve(at_death.iter_mut().flatten(), last, step_end);

        let mut stores: Vec<_> = changed
            .iter()
            .map(|&(slot, value)| {
                let stored = if slot < VELOCITY {
                    relative(self.graph, local, [value; 3])[slot]
                } else {
                    value
                };
                (Variable::Slot(slot), stored)
            })
            .collect();
        let now = self.graph.instance_input(InstanceInput::WrappedStep);
        if self.is_unmarked().is_some() {
            let (birth_step, ended) =
                (self.storage.hidden(self.graph, Hidden::BirthStep), self.graph.whole(0));
            stores.push((
                Variable::Hidden(Hidden::BirthStep),
                self.graph.select(survives, birth_step, ended),
            ));
        }
        if cuts_matter {
            let earlier = self.storage.hidden(self.graph, Hidden::TrailCutStep);
            stores.push((
                Variable::Hidden(Hidden::TrailCutStep),
                self.graph.select(cuts, now, earlier),
            ));
        }
        for (variable, value) in stores {
            let output = builder.push(&[value]).start;
            builder
                .kernel
                .stores
                .extend(self.storage.column(variable).map(|column| (column, output)));
        }
        if let Some(history) = self.history {
            let stored = [0, 1, 2]
                .map(|axis| self.storage.read(self.graph, Variable::Slot(POSITION + axis)));
            let row = history.written_row(self.graph);
            let [x, y, z] = self.trail_point(stored, 1.0);
            builder.kernel.trail = Some(builder.push(&[x, y, z, row]));
        }
        let mut site = first_site;
        self.add_actions(&mut builder, &source.update.actions, during, acts, &mut site);
        self.add_actions(&mut builder, &source.died.actions, at_death, dying, &mut site);
        if matches!(self.births, Births::Standing { generation: Some(_) }) {
            let emitting = self.graph.instance_input(InstanceInput::Emitting);
            let reborn = self.graph.and(dying, emitting);
            builder.kernel.reborn = Some(builder.push(&[reborn]).start);
        }
        (builder.outputs.len() > idle).then_some(builder)
    }

    /// Whether this step has work for the particle. One that was born dead still has to run `died`.
    fn is_pending(&mut self) -> Value {
        self.is_unmarked().unwrap_or_else(|| {
            let life = self.slot(LIFE, 1);
            let young = self.is_young(life, 1);
            if self.emitter.died.actions.is_empty() || self.graph.known(young).is_some() {
                return young;
            }
            let (steps, zero) = (self.steps(1), self.graph.number(0.0));
            let newborn = self.graph.apply(Op::Equal, &[steps, zero]);
            self.graph.or(young, newborn)
        })
    }

    /// Converts a stored position to a point of the trail, which is relative to the anchor. A local
    /// position is transformed as the instance stood `back` steps ago.
    pub fn trail_point(&mut self, stored: [Value; 3], back: f64) -> [Value; 3] {
        if !self.emitter.local {
            return stored;
        }
        let (mut point, back) =
            (self.graph.transform_point(InstanceInput::Frame, stored), self.graph.number(back));
        self.graph.substitute(&mut point, |graph, input| match input {
            Input::Now(InstanceInput::Frame(entry)) => Some(earlier_frame(graph, entry, back)),
            _ => None,
        });
        point
    }
}
