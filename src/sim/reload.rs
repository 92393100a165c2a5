//! Carrying running instances over to a changed effect.
//!
//! An emitter whose storage is unchanged keeps it. One whose storage has changed runs `born` again,
//! and then copies each column that it still has. One that is new, or has changed back end, is
//! simulated from a little while ago.

use std::{mem, sync::Arc};

use rustc_hash::FxHashMap;

use super::{
    Simulation, cap,
    column::Row,
    context::StepContext,
    data::Data,
    effect::{EffectContext, EffectState},
    gpu::{Job, Jobs},
    inputs::{Moment, Subject},
    instances::InstanceState,
    pool::EmitterPool,
    schedule::BirthBatch,
    step::WARM_UP,
};
use crate::{
    CompiledPack,
    compiled::{CompiledEffect, EmitterRef, EntryPoint, Host},
    cpu::Vm,
    error::LimitError,
    ir::{Backend, Column, Effect, Emitter},
};

impl Simulation {
    /// Changes to a reloaded pack or to another tier. Running instances carry on under the new text.
    ///
    /// The pack may come from a loader on another device, such as one that replaces a lost device.
    /// Particles on the GPU are then simulated afresh, and links must be made again.
    pub fn apply(&mut self, loaded: impl AsRef<CompiledPack>) {
        let compiled = loaded.as_ref().clone();
        let is_same_device = compiled.host.device_id == self.compiled.host.device_id;
        self.context.is_gpu_paused = !is_same_device;
        self.catch_up();
        if !is_same_device {
            self.links.clear();
            self.reporting.cancel();
        }
        // An emitter can only be carried over from its current step.
        self.switch_to(compiled, !self.context.is_gpu_paused);
    }

    /// Without `keeps_gpu_state`, every emitter on the GPU is simulated afresh in new buffers.
    pub(super) fn switch_to(&mut self, compiled: CompiledPack, keeps_gpu_state: bool) {
        if compiled.tier.name != self.compiled.tier.name {
            self.frames.tier_changes += 1;
            self.frames.release();
        }
        self.compiled = compiled;
        let host = self.compiled.host.clone();
        if !keeps_gpu_state {
            self.context.vm = Vm::new(host.vector_bits);
            self.discard_gpu_work();
        }
        self.context.burst_cap =
            if host.lifts_burst_cap { u64::MAX } else { self.compiled.tier.burst_cap.into() };
        let mut old_effects: FxHashMap<_, _> =
            self.effects.drain(..).map(|effect| (effect.compiled.name.clone(), effect)).collect();
        for compiled in self.compiled.effects.iter() {
            let effect = match old_effects.remove(&compiled.name) {
                Some(old) if keeps_gpu_state && Arc::ptr_eq(&old.compiled, compiled) => old,
                Some(old) => {
                    old.reload(compiled.clone(), (&host, keeps_gpu_state), &mut self.context)
                }
                None => EffectState::new(compiled.clone(), &host),
            };
            for &row in &effect.instances.running {
                self.handles[effect.instances.details[row].handle.key].effect = self.effects.len();
            }
            self.effects.push(effect);
        }
        for removed in old_effects.values_mut() {
            removed.remove_where(|_, _| true, |handle| _ = self.handles.remove(handle.key));
        }
        self.start_ambient();
        self.catch_up();
        cap::enforce(&mut self.effects, &mut self.context, &mut self.cap_candidates);
    }

    /// Forgets the GPU work that is waiting. Nothing may rely on what any heap's buffers hold.
    pub(super) fn discard_gpu_work(&mut self) {
        self.context.recorder.reset(self.compiled.host.compute);
        self.context.is_gpu_paused = false;
        self.reporting.retry();
    }
}

/// The old emitter that a new one takes its particles from.
struct Predecessor {
    emitter: usize,
    /// The old column of each new column, or `None` if the storage is kept as it is.
    columns: Option<Vec<Option<u16>>>,
}

impl Predecessor {
    fn find(
        old: &EffectState,
        new: &CompiledEffect,
        emitter: &Emitter,
        keeps_gpu_state: bool,
    ) -> Option<Self> {
        let kind = |it: &Emitter| (it.relay, it.backend, it.local, mem::discriminant(&it.births));
        let mut emitters = old.compiled.ir.emitters.iter();
        let index = emitters.position(|it| it.name == emitter.name && kind(it) == kind(emitter))?;
        if old.pools[index].fault.is_some()
            || old.compiled.dt != new.dt
            || emitter.backend == Backend::Gpu && !keeps_gpu_state
        {
            return None;
        }
        let earlier = &old.compiled.ir.emitters[index];
        // These particles are never replaced by newer ones, so an edit to `born` has to reach them.
        let lasts = emitter.is_standing() || emitter.single_birth && emitter.immortal;
        let source = |column: &Column| {
            let holds =
                |it: &Column| it.name == column.name && (!lasts || it.origin == column.origin);
            earlier.columns.iter().position(holds).map(|it| it as u16)
        };
        let columns: Vec<_> = emitter.columns.iter().map(source).collect();
        let is_kept = columns.iter().copied().eq((0..earlier.columns.len() as u16).map(Some))
            && old.compiled.tier.name == new.tier.name
            && old.compiled.scratch_words(earlier.group) == new.scratch_words(emitter.group);
        Some(Self { emitter: index, columns: (!is_kept).then_some(columns) })
    }

    /// One entry for each emitter of `new`.
    fn find_all(
        old: &EffectState,
        new: &CompiledEffect,
        keeps_gpu_state: bool,
    ) -> Vec<Option<Self>> {
        let emitters = new.ir.emitters.iter().zip(&new.emitters);
        let mut all = Vec::from_iter(emitters.map(|(emitter, compiled)| {
            Self::find(old, new, emitter, keeps_gpu_state).filter(|_| compiled.fault.is_none())
        }));
        // Stepped columns, a closed form's columns and replayed births cannot be made from one another.
        let form = |it: &Emitter| (it.stepped_because.is_some(), it.is_replayed());
        for group in &new.groups {
            let has_changed_form = |&index: &usize| {
                let earlier = all[index].as_ref().map(|it| &old.compiled.ir.emitters[it.emitter]);
                earlier.is_some_and(|earlier| form(earlier) != form(&new.ir.emitters[index]))
            };
            if group.members.iter().any(has_changed_form) {
                group.members.iter().for_each(|&index| all[index] = None);
            }
        }
        all
    }
}

impl EffectState {
    fn reload(
        mut self,
        compiled: Arc<CompiledEffect>,
        (host, keeps_gpu_state): (&Host, bool),
        context: &mut StepContext,
    ) -> Self {
        let predecessors = Predecessor::find_all(&self, &compiled, keeps_gpu_state);
        let mut new = Self { has_run: self.has_run, ..Self::new(compiled.clone(), host) };
        new.instances = mem::take(&mut self.instances);
        new.instances.configure(compiled.dt, compiled.groups.len());
        for (index, (pool, emitter)) in new.pools.iter_mut().zip(&compiled.ir.emitters).enumerate()
        {
            let mut emitters = self.compiled.ir.emitters.iter();
            if let Some(old) =
                emitters.position(|it| (&it.name, it.relay) == (&emitter.name, emitter.relay))
            {
                pool.totals = self.pools[old].totals.clone();
                pool.is_hidden = self.pools[old].is_hidden;
            }
            if let Some(predecessor) = &predecessors[index] {
                let owner = EmitterRef { effect: compiled.clone(), index };
                pool.take_over(
                    &mut self.pools[predecessor.emitter],
                    predecessor.columns.is_none(),
                    owner,
                );
            }
        }
        if !new.is_running() {
            return new;
        }
        new.open_pools(context);
        for (pool, predecessor) in new.pools.iter_mut().zip(&predecessors) {
            let old = predecessor.as_ref().and_then(|it| self.pools[it.emitter].heap.as_mut());
            if let Some((heap, old)) = pool.heap.as_mut().zip(old) {
                heap.take_counters(old);
            }
        }
        let mut effect = new.with(context);
        for row in effect.instances.running.clone() {
            effect.migrate_instance(row, &self);
            effect.migrate_particles(row, &mut self, &predecessors);
        }
        effect.refill_standing();
        new
    }
}

impl EmitterPool {
    /// Takes an old pool's windows and snapshots, and with `keeps_storage` its particles too.
    fn take_over(&mut self, old: &mut EmitterPool, keeps_storage: bool, owner: EmitterRef) {
        self.instances = mem::take(&mut old.instances);
        self.snapshots = mem::take(&mut old.snapshots);
        if keeps_storage {
            self.particles = mem::take(&mut old.particles);
            self.rings = mem::take(&mut old.rings);
            self.heap = old.heap.take();
            if let Some(heap) = &mut self.heap {
                heap.emitter = owner;
            }
        }
    }
}

/// Keeps each parameter that still has its name and type.
fn migrate_params(state: &mut InstanceState, old: &Effect, new: &Effect) {
    let old_words = mem::replace(&mut state.params, vec![f64::NAN; new.param_words()]);
    for param in &new.params {
        let mut earlier = old.params.iter();
        if let Some(earlier) =
            earlier.find(|it| it.name == param.name && it.words.len() == param.words.len())
        {
            state.params[param.words.clone()].copy_from_slice(&old_words[earlier.words.clone()]);
        }
    }
}

/// Gives an instance its part of the new data, with the lists that the game has set.
fn migrate_data(
    data: &mut Data,
    effect: &Effect,
    old: &EffectState,
    state: &mut InstanceState,
) -> Result<(), LimitError> {
    let old_ranges = mem::take(&mut state.data);
    data.allocate_for(effect, state)?;
    for (list, range) in effect.lists.iter().zip(&mut state.data) {
        let mut earlier = old.compiled.ir.lists.iter().zip(&old_ranges);
        if let Some((_, &earlier)) =
            earlier.find(|(it, range)| it.name == list.name && range.owned > 0)
        {
            data.set_list(range, old.data.list(earlier))?;
        }
    }
    Ok(())
}

impl EffectContext<'_> {
    /// Gives an instance the new effect's parameters, data and amounts.
    fn migrate_instance(&mut self, row: Row, old: &EffectState) {
        let (effect, state) = (&self.effect.ir, &mut self.instances.states[row]);
        migrate_params(state, &old.compiled.ir, effect);
        let migrated = migrate_data(self.data, effect, old, state);
        for (pool, emitter) in self.pools.iter_mut().zip(&effect.emitters) {
            if let Err(cause) = &migrated {
                pool.fail(emitter, cause);
            }
            for snapshot in pool.snapshots.of_mut(row) {
                migrate_params(&mut snapshot.state, &old.compiled.ir, effect);
                snapshot.state.data.clone_from(&state.data);
                snapshot.forget_records(emitter);
            }
            if !emitter.has_snapshots() {
                pool.snapshots.clear(row);
            }
            // A life that is not stored follows the new text at once.
            let emitter_instance = &mut pool.instances[row];
            if emitter_instance.longest_life() == f64::INFINITY
                || emitter.columns.iter().all(|column| column.name != "life")
            {
                emitter_instance.forget_longest_life();
            }
        }
        let clock = &mut self.instances.clocks[row];
        clock.set_time(clock.time, self.effect.dt);
        let step = clock.step;
        self.instances.details[row].first_live_step = step + 1;
        self.instances.mark_changed(row);
        if let Some(movement) = &mut self.instances.movements[row] {
            movement.step = None;
        }
        self.start_at(row, step);
    }

    fn migrate_particles(
        &mut self,
        row: Row,
        old: &mut EffectState,
        predecessors: &[Option<Predecessor>],
    ) {
        let effect = self.effect;
        for (number, group) in effect.groups.iter().enumerate() {
            if group.members.iter().all(|&index| predecessors[index].is_none()) {
                self.rewind(number, row, WARM_UP);
                continue;
            }
            for &index in &group.members {
                match &predecessors[index] {
                    // The rest of its group is at the current step, so a new emitter starts there.
                    None => {
                        let start = self.pools[index].instances[row].amounts().start();
                        let first = (start / effect.dt).floor() as i64 - 1;
                        let step = self.instances.clocks[row].step;
                        if first < step {
                            self.skip(index, row, first..step);
                        }
                    }
                    Some(Predecessor { columns: None, .. }) => {}
                    Some(Predecessor { columns: Some(columns), emitter }) => {
                        self.rebuild_storage(index, row, &mut old.pools[*emitter], columns)
                    }
                }
            }
        }
    }

    /// Runs `born` again for an instance's particles, into new storage, and then copies `columns`
    /// from the old.
    fn rebuild_storage(
        &mut self,
        index: usize,
        row: Row,
        old: &mut EmitterPool,
        columns: &[Option<u16>],
    ) {
        let (emitter, pool) = (&self.effect.ir.emitters[index], &mut self.pools[index]);
        let state = &mut pool.instances[row];
        if emitter.is_standing() {
            state.window.end = state.window.end.min(state.amounts().count as u64);
        }
        let window = state.window.clone();
        let has_children_on_gpu = emitter.backend == Backend::Gpu
            && emitter.payload().is_some()
            && old.rings[row].len() > 0;
        if window.is_empty() && !has_children_on_gpu || pool.fault.is_some() {
            return;
        }
        let whole = BirthBatch {
            size: if emitter.is_standing() { window.end } else { 0 },
            ..Default::default()
        };
        pool.snapshots.record(emitter, self.instances, row, whole);
        let single =
            pool.snapshots.get(row, 0).filter(|_| emitter.single_birth && !emitter.is_standing());
        let batch = single.map_or(whole, |birth| birth.batch);
        let subject = Subject { batch: 0, ..Subject::of(row) };
        if emitter.backend == Backend::Cpu {
            pool.particles.cover(row.0, window.clone(), window.start);
            let mut work = self.shared.take_work();
            work.batches.push(batch);
            work.push(subject, window.clone(), 0);
            self.run_recipe((index, EntryPoint::Born), Moment::Birth, &mut work, |it| {
                it.particles.give_birth(it.run, it.vm, it.events);
                it.events.clear();
                it.particles.copy_columns(&mut old.particles, row.0, window, columns);
            });
            return self.shared.spare_work.push(work);
        }

        let (Some(heap), Some(old_heap)) = (&mut pool.heap, &old.heap) else { return };
        let (old_ring, recorder) = (&old.rings[row], &mut self.shared.recorder);
        let len =
            if has_children_on_gpu { old_ring.len() } else { (window.end - window.start) as u32 };
        match heap.allocate(len, window.start, old_ring, recorder) {
            Ok(ring) => pool.rings[row] = ring,
            Err(cause) => return pool.fail(emitter, cause),
        }
        self.data.upload(recorder);
        let mut jobs = Jobs::default();
        for (page, job) in pool.rings[row].jobs(window.clone()) {
            jobs.push(page, Job { window: 0, ..job }, subject);
        }
        for (number, page) in jobs.pages() {
            let params = self.write_jobs((index, EntryPoint::Born), Moment::Birth, page, &[batch]);
            let (kernel, buffers) = (self.emitter_ref(index), self.buffers(index, number));
            let planes = self.effect.emitters[index].born_planes.count;
            self.shared.recorder.reserve_scratch(u64::from(params.lanes) * u64::from(planes));
            self.shared.recorder.dispatch_entry(
                &kernel,
                EntryPoint::Born,
                buffers,
                params,
                params.lanes,
            );
        }
        let (pool, recorder) = (&self.pools[index], &mut self.shared.recorder);
        if let Some(heap) = &pool.heap {
            heap.copy_particles((old_heap, old_ring), &pool.rings[row], window, columns, recorder);
        }
        recorder.checkpoint();
    }

    /// Brings standing populations to their counts without taking a step, so that a changed `count`
    /// shows even while time stands still.
    fn refill_standing(&mut self) {
        let effect = self.effect;
        self.data.upload(&mut self.shared.recorder);
        for (index, emitter) in effect.ir.emitters.iter().enumerate() {
            if !emitter.is_standing() || self.pools[index].fault.is_some() {
                continue;
            }
            let (steps, clocks) = (&self.instances.steps[emitter.group], &self.instances.clocks);
            let rows = self.instances.running.iter().copied();
            let rows = Vec::from_iter(rows.filter(|&row| steps[row] == clocks[row].step));
            match emitter.backend {
                Backend::Cpu => self.give_birth_on_cpu(index, &rows),
                Backend::Gpu => self.give_birth_on_gpu(index, &rows),
            }
        }
    }
}
