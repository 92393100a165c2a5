//! One effect with all of its instances.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use super::{
    built::{Built, Engine},
    data::Data,
    flow::Flow,
    instance::Instance,
    step_cpu::CpuStep,
    step_gpu::GpuStep,
    workshop::Workshop,
};
use crate::{
    Diagnostic,
    cpu::{EventQueue, Spares},
    gpu::Heap,
    ir::{Backend, Emitter},
};

/// Finished instances that are kept, so that a trigger allocates nothing.
const MAX_SPARE: usize = 64;

/// Counts that a report may add to after its layer has been replaced.
#[derive(Default)]
pub struct Tally {
    pub born: AtomicU64,
    pub dropped: AtomicU64,
}

impl Tally {
    pub fn add(&self, born: u64, dropped: u64) {
        // Only the owner of the `Effects` ever adds, so this needs no slow atomic addition.
        for (total, more) in [(&self.born, born), (&self.dropped, dropped)] {
            total.store(total.load(Ordering::Relaxed) + more, Ordering::Relaxed);
        }
    }
}

/// One emitter, over all instances.
#[derive(Default)]
pub struct Layer {
    pub spares: Spares,
    pub events: EventQueue,
    pub heap: Option<Heap>,
    pub tally: Arc<Tally>,
    /// Why it is switched off.
    pub fault: Option<Diagnostic>,
    pub hidden: bool,
}

impl Layer {
    pub fn bytes(&self) -> u64 {
        self.spares.bytes() + self.heap.as_ref().map_or(0, Heap::bytes)
    }

    pub fn fail(&mut self, emitter: &Emitter, cause: &str) {
        self.fault.get_or_insert_with(|| super::built::fault(emitter, cause));
    }

    /// Takes back a flow's memory.
    pub fn release(&mut self, flow: &mut Flow) {
        flow.pool.cover(0..0, 0, &mut self.spares);
        self.heap.iter_mut().for_each(|heap| heap.free(&mut flow.ring));
    }
}

pub struct Show {
    pub built: Arc<Built>,
    pub layers: Vec<Layer>,
    /// In the order of their spawning.
    pub instances: Vec<Instance>,
    pub spare: Vec<Instance>,
    pub data: Data,
    /// How many instances it has had.
    pub started: u64,
}

impl Show {
    pub fn new(built: Arc<Built>) -> Self {
        let layers = built
            .equipment
            .iter()
            .map(|it| Layer { fault: it.as_ref().err().cloned(), ..Layer::default() });
        Self {
            layers: layers.collect(),
            data: Data::new(&built.ir),
            built,
            instances: Vec::new(),
            spare: Vec::new(),
            started: 0,
        }
    }

    pub fn bytes(&self) -> u64 {
        self.layers.iter().map(Layer::bytes).sum::<u64>() + self.data.bytes()
    }

    /// Gives each layer of the GPU its heap. An effect that never runs takes no memory.
    pub fn open_heaps(&mut self, shop: &Workshop) {
        for (index, (layer, emitter)) in
            self.layers.iter_mut().zip(&self.built.ir.emitters).enumerate()
        {
            let (None, None, Some(Engine::Gpu(_)), Some(recorder)) =
                (&layer.heap, &layer.fault, self.built.engine(index), &shop.recorder)
            else {
                continue;
            };
            let scratch_words = self.built.scratch_words(emitter.group);
            match Heap::new(
                &recorder.compute,
                emitter.columns.len(),
                scratch_words,
                emitter.payload().is_some(),
            ) {
                Ok(heap) => layer.heap = Some(heap),
                Err(cause) => layer.fail(emitter, &cause),
            }
        }
    }

    /// Forgets its counts and memory. It has no instances.
    pub fn restart(&mut self) {
        if self.started > 0 {
            let old = std::mem::replace(self, Self::new(self.built.clone()));
            self.layers
                .iter_mut()
                .zip(old.layers)
                .for_each(|(layer, old)| layer.hidden = old.hidden);
        }
    }

    pub fn find(&self, serial: u64) -> Option<usize> {
        self.instances.binary_search_by_key(&serial, |instance| instance.serial).ok()
    }

    /// Takes one step in each group of each instance that is behind its clock. True if any still is.
    pub fn round(&mut self, shop: &mut Workshop) -> bool {
        let Self { built, layers, instances, data, .. } = self;
        let mut is_behind = false;
        for (group, members) in built.groups.iter().enumerate() {
            let backend = built.ir.emitters[members[0]].backend;
            let mut active = std::mem::take(&mut shop.indices);
            let started = shop.probe.start();
            for (place, instance) in instances.iter_mut().enumerate() {
                let target = instance.target();
                if instance.steps[group] >= target
                    || instance.steps[group] >= instance.target_of(built, group)
                {
                    continue;
                }
                if instance.is_spent(built, group) {
                    instance.steps[group] = target;
                    continue;
                }
                if backend == Backend::Cpu && shop.is_crowded() {
                    is_behind = true;
                    break;
                }
                let step = instance.begin_step(built, group, &data.words, &mut shop.numbers);
                is_behind |= step < target;
                match backend {
                    Backend::Cpu => {
                        CpuStep { built, layers, instance, data, shop, step }.run(group)
                    }
                    Backend::Gpu => active.push(place),
                }
            }
            if let Some(mut recorder) = shop.recorder.take() {
                if !active.is_empty() {
                    shop.probe.mark(&mut recorder);
                    GpuStep {
                        built,
                        layers,
                        instances,
                        data,
                        shop,
                        recorder: &mut recorder,
                        group,
                    }
                    .run(&active);
                    shop.probe.mark(&mut recorder);
                    recorder.checkpoint();
                }
                shop.recorder = Some(recorder);
            }
            shop.probe.stop(started, built, group, instances, !active.is_empty());
            active.clear();
            shop.indices = active;
        }
        is_behind
    }

    /// Removes the instances that `goes` picks, and tells `gone` of each.
    pub fn remove(
        &mut self,
        mut goes: impl FnMut(&Instance, &Built) -> bool,
        mut gone: impl FnMut(&Instance),
    ) {
        let Self { built, layers, instances, spare, data, .. } = self;
        for mut instance in instances.extract_if(.., |instance| goes(instance, built)) {
            gone(&instance);
            layers
                .iter_mut()
                .zip(&mut instance.flows)
                .for_each(|(layer, flow)| layer.release(flow));
            data.release(&built.ir, &mut instance.stance.state);
            if spare.len() < MAX_SPARE {
                spare.push(instance);
            }
        }
    }
}
