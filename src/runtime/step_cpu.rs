//! One step of one instance's group of emitters, on the CPU.

use std::ops::Range;

use super::{
    Signal,
    built::{Built, Engine},
    data::{Data, grids_of},
    facts::Facts,
    flow::Admission,
    instance::Instance,
    schedule::Batch,
    show::Layer,
    workshop::Workshop,
};
use crate::{
    cpu::{Recipes, Run, Vm},
    ir::{Code, Emitter},
};

/// Steps between looks for the dead among lives that have no bound.
const SWEEP_INTERVAL: i64 = 16;

pub struct CpuStep<'a> {
    pub built: &'a Built,
    pub layers: &'a mut [Layer],
    pub instance: &'a mut Instance,
    pub data: &'a mut Data,
    pub shop: &'a mut Workshop,
    pub step: i64,
}

impl Workshop {
    /// Works out the uniforms of `code`, ready to run it.
    pub fn ready<'a>(
        &'a mut self,
        (emitter, recipes): (&'a Emitter, &'a Recipes),
        code: &Code,
        facts: Facts,
        data: &'a Data,
    ) -> (Run<'a>, &'a mut Vm) {
        self.vm.overflow_if(|| code.overflows || facts.overflows(&code.uniforms, &data.words));
        self.words.clear();
        facts.write(&code.uniforms, &data.words, &mut self.numbers, &mut self.words);
        (Run { emitter, recipes, uniforms: &self.words, data: &data.words }, &mut self.vm)
    }
}

impl Built {
    pub fn on_cpu(&self, index: usize) -> Option<(&Emitter, &Recipes)> {
        match self.engine(index)? {
            Engine::Cpu(recipes) => Some((&self.ir.emitters[index], recipes)),
            Engine::Gpu(_) => None,
        }
    }
}

impl<'a> CpuStep<'a> {
    /// Children go first, so that none is stepped in the step that it is born in.
    pub fn run(&mut self, group: usize) {
        // What a report or the burst cap worked out is not this group's doing.
        self.shop.vm.take_overflow();
        for &index in self.built.groups[group].iter().rev() {
            let Some(program) = self.program(index) else {
                self.instance.flows[index].switch_off(&self.built.ir.emitters[index]);
                continue;
            };
            self.update(index, program);
            self.give_birth(index, program);
        }
        grids_of(&self.built.ir, &self.instance.stance.state, group)
            .for_each(|grid| self.data.settle(grid));
    }

    /// Brings the group's standing populations to their counts, without taking a step.
    pub fn refill(&mut self, group: usize) {
        for &index in &self.built.groups[group] {
            if let Some(program) = self.program(index).filter(|(emitter, _)| emitter.is_standing())
            {
                self.give_birth(index, program);
            }
        }
    }

    fn program(&self, index: usize) -> Option<(&'a Emitter, &'a Recipes)> {
        self.built.on_cpu(index).filter(|_| self.layers[index].fault.is_none())
    }

    fn update(&mut self, index: usize, program @ (emitter, _): (&Emitter, &Recipes)) {
        let Self { layers, instance, data, shop, step, .. } = self;
        let (stance, flow, layer) =
            (&instance.stance, &mut instance.flows[index], &mut layers[index]);
        flow.expire(emitter, *step, stance.dt, stance.state.stop);
        flow.pool.cover(flow.window.clone(), emitter.columns.len(), &mut layer.spares);
        if flow.window.is_empty() {
            return;
        }
        if let Some(update) = &emitter.update {
            let (run, vm) =
                shop.ready(program, &update.code, stance.facts(emitter, flow, *step), data);
            flow.pool.update(run, flow.window.clone(), *step, vm, &mut layer.events);
        }
        if !layer.events.reborn.is_empty() {
            layer.tally.add(layer.events.reborn.len() as u64, 0);
            let (run, vm) =
                shop.ready(program, &emitter.born.code, stance.facts(emitter, flow, *step), data);
            flow.pool.renew(run, vm, &mut layer.events);
        }
        if flow.longest_life == f64::INFINITY
            && !emitter.is_standing()
            && *step % SWEEP_INTERVAL == 0
        {
            let (run, vm) =
                shop.ready(program, &emitter.is_alive, stance.facts(emitter, flow, *step), data);
            flow.window.start = flow.pool.census(run, flow.window.clone(), 0, vm).1;
        }
        self.deliver(index);
    }

    /// The most particles that an emitter may keep in this instance.
    fn most(&self, index: usize, emitter: &Emitter) -> u64 {
        let flow = &self.instance.flows[index];
        let cap = if emitter.is_capped() {
            self.shop.burst_cap.saturating_add(flow.len())
        } else {
            u64::MAX
        };
        flow.capacity().min(cap).min(self.shop.affordable(flow.len(), emitter.particle_bytes()))
    }

    /// Makes room for `count` births, and gives those of them that take place.
    fn admit(
        &mut self,
        index: usize,
        program @ (emitter, _): (&Emitter, &Recipes),
        count: u64,
    ) -> Range<u64> {
        let mut most = self.most(index, emitter);
        let Self { layers, instance, data, shop, step, .. } = self;
        let (flow, layer) = (&mut instance.flows[index], &mut layers[index]);
        if emitter.is_capped() && count >= shop.burst_cap {
            most = most.min(shop.burst_cap);
        }
        let admission @ Admission { replaced, fresh, skipped } = &flow.admission(count, most);
        let mut dropped = *skipped;
        if !replaced.is_empty() {
            let (run, vm) = shop.ready(
                program,
                &emitter.is_alive,
                instance.stance.facts(emitter, flow, *step),
                data,
            );
            dropped += flow.pool.census(run, replaced.clone(), u64::MAX, vm).0;
        }
        layer.tally.add(count, dropped);
        flow.admit(emitter, admission, *step);
        let before = layer.spares.bytes();
        flow.pool.cover(flow.window.clone(), emitter.columns.len(), &mut layer.spares);
        shop.room = (shop.room + before).saturating_sub(layer.spares.bytes());
        shop.capped_births += if emitter.is_capped() { fresh.end - fresh.start } else { 0 };
        fresh.clone()
    }

    fn give_birth(&mut self, index: usize, program @ (emitter, _): (&Emitter, &Recipes)) {
        let (most, interval) =
            (self.most(index, emitter), self.instance.stance.interval(self.step));
        let batches = self.instance.flows[index].due(emitter, interval, most);
        if batches.is_empty() {
            return;
        }
        let fresh = self.admit(index, program, batches.iter().map(|batch| batch.size).sum());
        let Self { layers, instance, data, shop, step, .. } = self;
        let flow = &mut instance.flows[index];
        for batch in batches {
            let facts = instance.stance.birth_facts(emitter, flow, *step, batch);
            let (run, vm) = shop.ready(program, &emitter.born.code, facts, data);
            flow.pool.give_birth(run, batch.among(&fresh), vm, &mut layers[index].events);
        }
        self.deliver(index);
    }

    /// Acts on what an emitter's particles have just handed on.
    fn deliver(&mut self, index: usize) {
        self.shop.note_overflow(&self.built.ir.emitters[index]);
        let events = &mut self.layers[index].events;
        self.data.deposit(events.deposits.drain(..));
        let room = if self.step < self.instance.first_live_step {
            0
        } else {
            Workshop::MAX_SIGNALS - self.shop.signals.len()
        };
        let signal = |(name, position): (_, [f32; 3])| Signal {
            name,
            position: position.into(),
            instance: self.instance.handle,
        };
        self.shop.signals.extend(events.signals.drain(..).take(room).map(signal));
        for (site, emit) in self.built.ir.emitters[index].sites.iter().enumerate() {
            let mut parents = std::mem::take(self.layers[index].events.site(site));
            if let Some(program) = self.program(emit.child).filter(|_| !parents.is_empty()) {
                self.adopt(emit.child, program, &parents);
            }
            parents.clear();
            *self.layers[index].events.site(site) = parents;
        }
    }

    fn adopt(
        &mut self,
        index: usize,
        program @ (emitter, _): (&Emitter, &Recipes),
        parents: &[u32],
    ) {
        let parents = parents.chunks(emitter.payload().unwrap_or_default() + 1);
        let count = parents.clone().map(|parent| u64::from(parent[0])).sum();
        let fresh = self.admit(index, program, count);
        let mut skipped = count - (fresh.end - fresh.start);
        let children = parents.flat_map(|parent| {
            let first = skipped.min(parent[0].into());
            skipped -= first;
            (first as u32..parent[0]).map(|sibling| (sibling, &parent[1..]))
        });
        let Self { layers, instance, data, shop, step, .. } = self;
        let flow = &mut instance.flows[index];
        let facts = instance.stance.birth_facts(emitter, flow, *step, Batch::default());
        let (run, vm) = shop.ready(program, &emitter.born.code, facts, data);
        flow.pool.adopt(run, fresh, children, vm, &mut layers[index].events);
        self.deliver(index);
    }
}
