//! Carrying running instances over to a changed effect.
//!
//! An emitter whose storage is unchanged keeps it. One whose storage changed is born again, and
//! then takes over each column that it still has. One that is new or has changed back end is
//! simulated from a little while ago.

use std::{mem, sync::Arc};

use super::{
    built::Built,
    data::Data,
    facts::{Facts, State},
    instance::Instance,
    show::{Layer, Show},
    step_cpu::CpuStep,
    step_gpu::GpuStep,
    workshop::Workshop,
};
use crate::{
    gpu::{Job, Jobs},
    ir::{Backend, Column, Effect, Emitter},
};

/// Seconds that a population is given to settle, where it has to be simulated afresh.
const PATIENCE: f64 = 5.0;

/// Where an emitter's particles come from.
struct Heritage {
    emitter: usize,
    /// The old column of each new one, unless the storage is kept as it is.
    columns: Option<Vec<Option<u16>>>,
}

fn heritage(old: &Show, built: &Built, emitter: &Emitter, same_device: bool) -> Option<Heritage> {
    let kind = |it: &Emitter| (it.relay, it.backend, it.local, mem::discriminant(&it.births));
    let index = old
        .built
        .ir
        .emitters
        .iter()
        .position(|it| it.name == emitter.name && kind(it) == kind(emitter))?;
    if old.layers[index].fault.is_some()
        || old.built.dt != built.dt
        || emitter.backend == Backend::Gpu && !same_device
    {
        return None;
    }
    let earlier = &old.built.ir.emitters[index];
    // These are never replaced by newer ones, so an edit to `born` has to reach the living.
    let lasts = emitter.is_standing() || emitter.single_birth && emitter.immortal;
    let source = |column: &Column| {
        let holds = |it: &Column| it.name == column.name && (!lasts || it.origin == column.origin);
        earlier.columns.iter().position(holds).map(|place| place as u16)
    };
    let columns: Vec<_> = emitter.columns.iter().map(source).collect();
    let is_kept = columns.iter().copied().eq((0..earlier.columns.len() as u16).map(Some))
        && old.built.tier.name == built.tier.name
        && old.built.scratch_words(earlier.group) == built.scratch_words(emitter.group);
    Some(Heritage { emitter: index, columns: (!is_kept).then_some(columns) })
}

/// Keeps each parameter that still has its name and type.
fn carry_params(state: &mut State, old: &Effect, new: &Effect) {
    let set =
        mem::replace(&mut state.params, std::iter::repeat_n(None, new.param_words()).collect());
    for param in &new.params {
        if let Some(earlier) = old
            .params
            .iter()
            .find(|it| it.name == param.name && it.words.len() == param.words.len())
        {
            state.params[param.words.clone()].copy_from_slice(&set[earlier.words.clone()]);
        }
    }
}

impl Show {
    pub fn reload(mut self, built: Arc<Built>, same_device: bool, shop: &mut Workshop) -> Show {
        let mut new = Show { started: self.started, ..Show::new(built.clone()) };
        let heritages = built.ir.emitters.iter().zip(&new.layers).map(|(emitter, layer)| {
            heritage(&self, &built, emitter, same_device).filter(|_| layer.fault.is_none())
        });
        let mut heritages: Vec<_> = heritages.collect();
        // Stepped columns, those of a closed form and replayed births cannot be made from one another.
        for members in &built.groups {
            let form = |it: &Emitter| (it.stepped_because.is_some(), it.is_replayed());
            let has_flipped = |&index: &usize| {
                heritages[index].as_ref().is_some_and(|it| {
                    form(&self.built.ir.emitters[it.emitter]) != form(&built.ir.emitters[index])
                })
            };
            if members.iter().any(has_flipped) {
                members.iter().for_each(|&index| heritages[index] = None);
            }
        }
        for ((layer, emitter), heritage) in
            new.layers.iter_mut().zip(&built.ir.emitters).zip(&heritages)
        {
            let namesake = self
                .built
                .ir
                .emitters
                .iter()
                .position(|it| (&it.name, it.relay) == (&emitter.name, emitter.relay));
            let Some(old) = namesake.map(|index| &mut self.layers[index]) else { continue };
            match heritage {
                Some(Heritage { columns: None, .. }) => *layer = mem::take(old),
                _ => (layer.tally, layer.hidden) = (old.tally.clone(), old.hidden),
            }
        }
        if !self.instances.is_empty() {
            new.open_heaps(shop);
        }
        for (layer, heritage) in new.layers.iter_mut().zip(&heritages) {
            let old = heritage.as_ref().and_then(|it| self.layers[it.emitter].heap.as_mut());
            layer.heap.iter_mut().zip(old).for_each(|(heap, old)| heap.succeed(old));
        }
        for mut instance in mem::take(&mut self.instances) {
            new.take_over(&mut instance, &self, &heritages, shop);
            new.instances.push(instance);
        }
        new.refill(shop);
        new
    }

    /// Makes a changed `count` show even while time stands still.
    fn refill(&mut self, shop: &mut Workshop) {
        let Self { built, layers, instances, data, .. } = self;
        for group in 0..built.groups.len() {
            let mut active = Vec::new();
            for (place, instance) in instances.iter_mut().enumerate() {
                let step = instance.steps[group];
                if step == instance.target() {
                    CpuStep { built, layers, instance, data, shop, step }.refill(group);
                    active.push(place);
                }
            }
            if let Some(mut recorder) = shop.recorder.take() {
                GpuStep { built, layers, instances, data, shop, recorder: &mut recorder, group }
                    .refill(&active);
                shop.recorder = Some(recorder);
            }
        }
    }

    fn take_over(
        &mut self,
        instance: &mut Instance,
        old: &Show,
        heritages: &[Option<Heritage>],
        shop: &mut Workshop,
    ) {
        let Show { built, layers, data, .. } = self;
        if let Err(cause) = carry_data(data, &built.ir, old, &mut instance.stance.state, shop) {
            layers
                .iter_mut()
                .zip(&built.ir.emitters)
                .for_each(|(layer, emitter)| layer.fail(emitter, &cause));
        }
        let mut old_flows = mem::take(&mut instance.flows);
        for (emitter, heritage) in built.ir.emitters.iter().zip(heritages) {
            let mut flow = heritage
                .as_ref()
                .map(|it| mem::take(&mut old_flows[it.emitter]))
                .unwrap_or_default();
            // A life that is not stored follows the new text at once.
            if flow.longest_life == f64::INFINITY
                || emitter.columns.iter().all(|column| column.name != "life")
            {
                flow.longest_life = 0.0;
            }
            instance.flows.push(flow);
        }
        let births = instance
            .flows
            .iter_mut()
            .flat_map(|flow| &mut flow.births)
            .map(|birth| &mut birth.state);
        for state in births {
            carry_params(state, &old.built.ir, &built.ir);
            (state.lists, state.grids) =
                (instance.stance.state.lists.clone(), instance.stance.state.grids.clone());
        }
        carry_params(&mut instance.stance.state, &old.built.ir, &built.ir);
        (instance.stance.dt, instance.placed) = (built.dt, None);
        let step = instance.target();
        instance.first_live_step = step + 1;
        instance.measure_afresh(built, step, &data.words, &mut shop.numbers);
        for (group, members) in built.groups.iter().enumerate() {
            if members.iter().all(|&index| heritages[index].is_none()) {
                instance.rewind(built, group, PATIENCE);
                continue;
            }
            for &index in members {
                let (emitter, stance) = (&built.ir.emitters[index], &instance.stance);
                match &heritages[index] {
                    None => instance.flows[index].skip_to(
                        emitter,
                        step as f64 * built.dt,
                        built.dt,
                        stance.state.stop,
                    ),
                    Some(Heritage { columns: None, .. }) => {}
                    Some(Heritage { columns: Some(columns), emitter: earlier }) => {
                        let mut rebirth = Rebirth {
                            built,
                            index,
                            instance,
                            layer: &mut layers[index],
                            data,
                            columns,
                        };
                        rebirth
                            .run(&old.layers[*earlier], shop)
                            .unwrap_or_else(|cause| layers[index].fail(emitter, &cause));
                    }
                }
            }
        }
    }
}

/// Gives an instance its place in the new data, with the lists that the game has set.
fn carry_data(
    data: &mut Data,
    effect: &Effect,
    old: &Show,
    state: &mut State,
    shop: &mut Workshop,
) -> Result<(), String> {
    let set: Vec<_> = old
        .built
        .ir
        .lists
        .iter()
        .zip(state.lists.clone())
        .filter(|(_, place)| place.owned > 0)
        .collect();
    state.grids.clear();
    state.lists.clear();
    data.equip(effect, state, shop.recorder.as_mut())?;
    for (list, place) in effect.lists.iter().zip(&mut state.lists) {
        if let Some((_, earlier)) = set.iter().find(|(earlier, _)| earlier.name == list.name) {
            data.set_list(place, old.data.list(*earlier), shop.recorder.as_mut())?;
        }
    }
    Ok(())
}

/// Moves one flow's particles into new storage.
struct Rebirth<'a> {
    built: &'a Built,
    index: usize,
    instance: &'a mut Instance,
    layer: &'a mut Layer,
    data: &'a Data,
    columns: &'a [Option<u16>],
}

impl Rebirth<'_> {
    fn run(&mut self, old: &Layer, shop: &mut Workshop) -> Result<(), String> {
        let Self { built, index, instance, layer, data, columns } = self;
        let (emitter, step) = (&built.ir.emitters[*index], instance.target());
        let flow = &mut instance.flows[*index];
        let (old_pool, old_ring) = (mem::take(&mut flow.pool), mem::take(&mut flow.ring));
        if emitter.is_standing() {
            flow.window.end = flow.window.end.min(flow.amounts.count as u64);
        }
        let window = flow.window.clone();
        if window.is_empty() && (emitter.payload().is_none() || old_ring.len() == 0) {
            return Ok(());
        }
        let facts = instance.stance.birth_facts(emitter, flow, step, Default::default());
        let facts = Facts {
            batch: if emitter.is_standing() { facts.batch } else { facts.at_birth().batch },
            ..facts.at_birth()
        };
        if let Some(program) = built.on_cpu(*index) {
            let (run, vm) = shop.ready(program, &emitter.born.code, facts, data);
            flow.pool.cover(window.clone(), columns.len(), &mut layer.spares);
            flow.pool.give_birth(run, window, vm, &mut layer.events);
            flow.pool.inherit(&old_pool, columns);
            layer.events.clear();
            return Ok(());
        }
        let (Some((_, kernels)), Some(heap), Some(old_heap)) =
            (built.on_gpu(*index), &mut layer.heap, &old.heap)
        else {
            return Ok(());
        };
        let Some(mut recorder) = shop.recorder.take() else { return Ok(()) };
        let record = shop.record(&mut recorder.table, &[&emitter.born.code], facts, data);
        let recorder = shop.recorder.insert(recorder);
        let len = if emitter.payload().is_some() { old_ring.len() } else { flow.len() as u32 };
        flow.ring = heap.allocate(len, window.start, &old_ring, kernels, recorder)?;
        let mut jobs = Jobs::default();
        flow.ring
            .jobs(window.clone())
            .for_each(|(page, job)| jobs.push(page, Job { window: 0, record, ..job }));
        for (page, jobs) in jobs.pages() {
            let call = recorder.table.jobs(jobs);
            recorder.reserve_scratch(u64::from(call.lanes) * u64::from(kernels.born.planes.count));
            recorder.run(
                &kernels.born.pipeline,
                data.with(heap.buffers(page)),
                call,
                &kernels.born.tunables,
                call.lanes,
            );
        }
        heap.carry((old_heap, &old_ring), &flow.ring, window, columns, kernels, recorder);
        Ok(())
    }
}
