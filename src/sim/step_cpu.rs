//! One step of a group of emitters on the CPU. Each recipe runs once, over all of the instances.

use std::ops::Range;

use super::{
    Signal,
    column::Row,
    context::{CpuWork, StepContext},
    effect::EffectContext,
    inputs::{Moment, Subject},
    schedule::BirthBatch,
    step::DueBirths,
    uniforms::words_of,
};
use crate::{
    compiled::EntryPoint,
    cpu::{self, Child, EventQueue, Run, Vm},
    ir::UniformProgram,
};

/// The steps between two searches for dead particles among lives that have no bound.
const SWEEP_INTERVAL: i64 = 16;

/// What [`EffectContext::run_recipe`] hands to the CPU back end.
pub struct Recipe<'a> {
    pub particles: &'a mut cpu::Pool,
    pub run: Run<'a>,
    pub vm: &'a mut Vm,
    pub events: &'a mut EventQueue,
    /// The step of each row.
    pub steps: &'a [i64],
}

impl EffectContext<'_> {
    /// Evaluates the uniforms of `work`, and lets `execute` run the entry point's recipe on it.
    /// Gives `None` if there is no work.
    pub fn run_recipe<T>(
        &mut self,
        (index, entry): (usize, EntryPoint),
        moment: Moment,
        work: &mut CpuWork,
        execute: impl FnOnce(Recipe) -> T,
    ) -> Option<T> {
        let effect = self.effect;
        let (emitter, recipes) =
            (&effect.ir.emitters[index], effect.emitters[index].recipes.as_ref()?);
        let CpuWork { subjects, segments, batches, records, .. } = work;
        if segments.is_empty() {
            return None;
        }
        let codes = entry.codes(emitter);
        let steady = words_of(&codes, UniformProgram::steady);
        let record_words = steady + words_of(&codes, UniformProgram::ticking);
        records.resize(records.len().max(subjects.len() * record_words), 0);
        let (inputs, StepContext { evaluator, cpu_records, vm, .. }) =
            self.inputs(index, moment, batches);
        evaluator.find_steady(entry, &inputs, subjects, cpu_records, |nth, _, record| {
            records[nth * record_words..][..steady].copy_from_slice(record);
        });
        let ticking = &mut records[steady..];
        evaluator.write(
            (&codes, UniformProgram::ticking),
            &inputs,
            subjects,
            ticking,
            record_words,
        );
        vm.overflow_if(|| {
            codes.iter().any(|code| code.overflows || evaluator.overflows(code, &inputs, subjects))
        });

        let pool = &mut self.pools[index];
        Some(execute(Recipe {
            particles: &mut pool.particles,
            run: Run { emitter, recipes, segments, records, record_words, data: &self.data.words },
            vm: &mut self.shared.vm,
            events: &mut pool.events,
            steps: self.instances.steps[emitter.group].as_slice(),
        }))
    }

    /// Counts the live ones among an instance's `particles`, as [`cpu::Pool::count_alive`] does.
    pub fn count_alive(
        &mut self,
        index: usize,
        row: Row,
        particles: Range<u64>,
        max: u64,
    ) -> (u64, u64) {
        let (mut work, end) = (self.shared.take_work(), particles.end);
        work.push(Subject::of(row), particles, 0);
        let counted =
            self.run_recipe((index, EntryPoint::IsAlive), Moment::Step, &mut work, |it| {
                it.particles.count_alive(it.run, max, it.vm)
            });
        self.shared.spare_work.push(work);
        counted.unwrap_or((0, end))
    }

    /// Counts an emitter's live particles on the CPU, in all instances.
    pub fn count_all_alive(&mut self, index: usize) -> u64 {
        let mut work = self.shared.take_work();
        for &row in &self.instances.running {
            work.push(Subject::of(row), self.pools[index].instances[row].window.clone(), 0);
        }
        let counted =
            self.run_recipe((index, EntryPoint::IsAlive), Moment::Step, &mut work, |it| {
                it.particles.count_alive(it.run, u64::MAX, it.vm).0
            });
        self.shared.spare_work.push(work);
        counted.unwrap_or(0)
    }

    /// Takes the current step of a group in `rows`. Children go first, so that none is stepped in
    /// the step that it is born in.
    pub fn step_on_cpu(&mut self, group: usize, rows: &[Row]) {
        // An overflow in a report or in the burst cap's count is not this group's.
        self.shared.vm.take_overflow();
        let effect = self.effect;
        for &index in effect.groups[group].members.iter().rev() {
            if self.pools[index].fault.is_some() {
                self.switch_off(index, rows);
                continue;
            }
            self.update_on_cpu(index, rows);
            self.give_birth_on_cpu(index, rows);
        }
        if effect.ir.grids.iter().any(|grid| grid.group == Some(group)) {
            for &row in rows {
                self.data.resolve_grids(&effect.ir, &self.instances.states[row], group);
            }
        }
    }

    fn update_on_cpu(&mut self, index: usize, rows: &[Row]) {
        let emitter = &self.effect.ir.emitters[index];
        self.expire(index, rows);
        let (mut work, pool) = (self.shared.take_work(), &mut self.pools[index]);
        let (states, mut has_unbounded_lives, mut lanes) = (pool.instances.as_slice(), false, 0);
        for &row in rows {
            let state = &states[row];
            has_unbounded_lives |= state.longest_life() == f64::INFINITY;
            pool.particles.cover(row.0, state.window.clone(), state.window.end);
            if emitter.update.is_some() {
                work.push(Subject::of(row), state.window.clone(), lanes);
                lanes += state.len() as usize;
            }
        }
        self.run_recipe((index, EntryPoint::Update), Moment::Step, &mut work, |it| {
            it.particles.update(it.run, it.steps, it.vm, it.events)
        });
        if !self.pools[index].events.reborn.is_empty() {
            self.respawn(index, &mut work);
        }
        self.shared.spare_work.push(work);
        if has_unbounded_lives && !emitter.is_standing() {
            self.sweep(index, rows);
        }
        self.deliver_events(index);
    }

    /// Gives a new particle to each slot of a standing population whose particle has died.
    fn respawn(&mut self, index: usize, work: &mut CpuWork) {
        let pool = &mut self.pools[index];
        pool.totals.add(pool.events.reborn.len() as u64, 0);
        work.clear();
        for (owner, slot) in pool.events.reborn.drain(..) {
            if work.subjects.last().is_none_or(|last| last.row != Row(owner)) {
                work.subjects.push(Subject::of(Row(owner)));
            }
            work.push_more(slot.into()..u64::from(slot) + 1, work.segments.len());
        }
        self.run_recipe((index, EntryPoint::Born), Moment::Step, work, |it| {
            it.particles.respawn(it.run, it.vm, it.events)
        });
    }

    /// Moves the start of each window whose lives have no bound up to its first live particle.
    fn sweep(&mut self, index: usize, rows: &[Row]) {
        let group = self.effect.ir.emitters[index].group;
        for &row in rows {
            let state = &self.pools[index].instances[row];
            if state.longest_life() == f64::INFINITY
                && self.instances.steps[group][row] % SWEEP_INTERVAL == 0
            {
                let (_, first_alive) = self.count_alive(index, row, state.window.clone(), 0);
                self.pools[index].instances[row].window.start = first_alive;
            }
        }
    }

    /// Makes space for `count` births in one instance, and gives those of them that take place.
    fn admit_on_cpu(&mut self, index: usize, row: Row, count: u64) -> Range<u64> {
        let emitter = &self.effect.ir.emitters[index];
        let mut more = self.shared.affordable(emitter.particle_bytes());
        if emitter.is_capped() {
            more = more.min(self.shared.burst_cap);
        }
        let state = &self.pools[index].instances[row];
        let mut max = state.max_particles(state.len(), more);
        if emitter.is_capped() && count >= self.shared.burst_cap {
            max = max.min(self.shared.burst_cap);
        }
        let admission = self.pools[index].instances[row].admission(count, max);
        let mut dropped = admission.skipped;
        if !admission.replaced.is_empty() {
            dropped += self.count_alive(index, row, admission.replaced.clone(), u64::MAX).0;
        }
        let before = self.pools[index].particles.bytes();
        if !emitter.single_birth && !self.pools[index].particles.has_storage(row.0) {
            let slots = (self.required_slots(index, row) as u64).min(max);
            self.pools[index].particles.reserve(row.0, slots);
        }
        let pool = &mut self.pools[index];
        pool.totals.add(count, dropped);
        let state = &mut pool.instances[row];
        let old_end = state.window.end;
        state.admit(
            emitter,
            &admission,
            self.instances.steps[emitter.group][row],
            self.instances.dt,
        );
        pool.particles.cover(row.0, state.window.clone(), old_end);
        self.shared.account(before, pool.particles.bytes());
        if emitter.is_capped() {
            self.shared.capped_births += admission.fresh.end - admission.fresh.start;
        }
        admission.fresh
    }

    /// Gives birth to the particles that an emitter's own amounts call for in its current step.
    pub fn give_birth_on_cpu(&mut self, index: usize, rows: &[Row]) {
        let emitter = &self.effect.ir.emitters[index];
        if emitter.payload().is_some() {
            return;
        }
        let mut work = self.shared.take_work();
        let affordable = self.shared.affordable(emitter.particle_bytes());
        let births = self.find_births(index, rows, &mut work.batches, |state, _| {
            state.max_particles(state.len(), affordable)
        });
        for &DueBirths { row, count, ref batches } in &births {
            let fresh = self.admit_on_cpu(index, row, count);
            for nth in batches.clone() {
                let batch = work.batches[nth as usize];
                self.pools[index].snapshots.record(emitter, self.instances, row, batch);
                work.push(Subject { batch: nth, ..Subject::of(row) }, batch.among(&fresh), 0);
            }
        }
        self.shared.due_births = births;
        let born = self.run_recipe((index, EntryPoint::Born), Moment::Step, &mut work, |it| {
            it.particles.give_birth(it.run, it.vm, it.events)
        });
        self.shared.spare_work.push(work);
        if born.is_some() {
            self.deliver_events(index);
        }
    }

    /// Acts on the deposits, signals and children that an emitter's particles have just asked for.
    fn deliver_events(&mut self, index: usize) {
        let emitter = &self.effect.ir.emitters[index];
        self.shared.note_overflow(emitter);
        let events = &mut self.pools[index].events;
        self.data.deposit(&events.deposits);
        events.deposits.clear();
        for (owner, name, position) in events.signals.drain(..) {
            let details = &self.instances.details[Row(owner)];
            if self.instances.steps[emitter.group][Row(owner)] >= details.first_live_step
                && self.shared.signals.len() < StepContext::MAX_SIGNALS
            {
                let signal = Signal { name, position: position.into(), instance: details.handle };
                self.shared.signals.push(signal);
            }
        }
        for (site, emit) in emitter.sites.iter().enumerate() {
            let mut parents = std::mem::take(self.pools[index].events.site(site));
            if !parents.is_empty() && self.pools[emit.child].fault.is_none() {
                self.spawn_children_on_cpu(emit.child, &parents);
            }
            parents.clear();
            *self.pools[index].events.site(site) = parents;
        }
    }

    /// `parents` holds the records of one `emit`, as in [`EventQueue::sites`].
    fn spawn_children_on_cpu(&mut self, index: usize, parents: &[u32]) {
        let stride = 2 + self.effect.ir.emitters[index].payload().unwrap_or_default();
        let mut work = self.shared.take_work();
        work.batches.push(BirthBatch::default());
        let mut start = 0;
        while let Some(&owner) = parents.get(start) {
            let family =
                (start..parents.len()).step_by(stride).take_while(|&it| parents[it] == owner);
            let count = family.clone().map(|parent| u64::from(parents[parent + 1])).sum();
            let fresh = self.admit_on_cpu(index, Row(owner), count);
            let mut skipped = count - (fresh.end - fresh.start);
            work.push(Subject { batch: 0, ..Subject::of(Row(owner)) }, fresh, work.children.len());
            for parent in family {
                let (siblings, payload) = (parents[parent + 1], parent as u32 + 2);
                let first = skipped.min(siblings.into());
                skipped -= first;
                work.children
                    .extend((first as u32..siblings).map(|sibling| Child { sibling, payload }));
                start = parent + stride;
            }
        }
        let children = std::mem::take(&mut work.children);
        self.run_recipe((index, EntryPoint::Born), Moment::Step, &mut work, |it| {
            it.particles.spawn_children(it.run, (&children, parents), it.vm, it.events)
        });
        work.children = children;
        self.shared.spare_work.push(work);
        self.deliver_events(index);
    }
}
