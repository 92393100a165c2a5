//! One effect with all of its instances.

use std::sync::Arc;

use super::{
    Handle,
    column::Row,
    context::StepContext,
    data::Data,
    gpu::Heap,
    inputs::{InstanceInputs, Moment},
    instances::Instances,
    pool::EmitterPool,
    schedule::BirthBatch,
};
use crate::{
    Param,
    compiled::{CompiledEffect, EmitterRef, EntryPoint, Host},
    ir::{Backend, UniformProgram},
};

/// The most rows that an effect keeps when it has no instances, so that a trigger does not allocate.
const MAX_IDLE_ROWS: usize = 256;

pub struct EffectState {
    pub compiled: Arc<CompiledEffect>,
    pub instances: Instances,
    /// One for each emitter.
    pub pools: Vec<EmitterPool>,
    pub data: Data,
    /// Whether it has ever had an instance.
    pub has_run: bool,
}

/// An effect's state, borrowed together with the shared context, for stepping and drawing it.
pub struct EffectContext<'a> {
    pub effect: &'a Arc<CompiledEffect>,
    pub instances: &'a mut Instances,
    pub pools: &'a mut [EmitterPool],
    pub data: &'a mut Data,
    pub shared: &'a mut StepContext,
}

impl EffectState {
    pub fn new(compiled: Arc<CompiledEffect>, host: &Host) -> Self {
        let mut instances = Instances::default();
        instances.configure(compiled.dt, compiled.groups.len());
        Self {
            instances,
            pools: (0..compiled.emitters.len()).map(|it| EmitterPool::new(&compiled, it)).collect(),
            data: Data::new(&compiled, host),
            has_run: false,
            compiled,
        }
    }

    pub fn with<'a>(&'a mut self, shared: &'a mut StepContext) -> EffectContext<'a> {
        let Self { compiled, instances, pools, data, .. } = self;
        EffectContext { effect: compiled, instances, pools, data, shared }
    }

    pub fn is_running(&self) -> bool {
        !self.instances.running.is_empty()
    }

    pub fn param(&self, name: &str) -> Option<&Param> {
        self.compiled.ir.params.iter().find(|param| param.name == name)
    }

    /// The memory of its particles, lists and grids.
    pub fn bytes(&self) -> u64 {
        self.pools.iter().map(EmitterPool::bytes).sum::<u64>() + self.data.bytes()
    }

    /// The words that the steady uniforms of all instances take on one back end.
    pub fn steady_words(&self, backend: Backend) -> usize {
        let emitters = self.compiled.ir.emitters.iter().zip(&self.pools);
        let words = emitters.filter(|(it, _)| it.backend == backend).map(|(emitter, pool)| {
            let records = EntryPoint::all(emitter).map(|entry| {
                let words =
                    super::uniforms::words_of(&entry.codes(emitter), UniformProgram::steady);
                words.next_multiple_of(4)
            });
            let subjects =
                self.instances.running.iter().map(|&row| pool.snapshots.count(row).max(1));
            records.sum::<usize>() * subjects.sum::<usize>()
        });
        words.sum()
    }

    /// Makes every pool ready for all rows, with a heap if it is on the GPU. An effect that never
    /// runs takes no memory.
    pub fn open_pools(&mut self, shared: &StepContext) {
        let effect = &self.compiled;
        for (index, (pool, emitter)) in self.pools.iter_mut().zip(&effect.ir.emitters).enumerate() {
            if pool.instances.len() < self.instances.rows()
                || pool.peaks.len() < pool.instances.len()
            {
                pool.grow(effect, index, self.instances.rows());
            }
            if emitter.backend == Backend::Gpu && pool.heap.is_none() && pool.fault.is_none() {
                let emitter = EmitterRef { effect: effect.clone(), index };
                pool.heap = Some(Heap::new(emitter, &shared.recorder));
            }
        }
    }

    /// Forgets its counts and frees its memory. It must have no instances.
    pub fn restart(&mut self, host: &Host) {
        if self.has_run {
            let old = std::mem::replace(self, Self::new(self.compiled.clone(), host));
            for (pool, old) in self.pools.iter_mut().zip(old.pools) {
                pool.is_hidden = old.is_hidden;
            }
        }
    }

    /// Removes one instance.
    pub fn remove(&mut self, row: Row) {
        let Instances { running, details, .. } = &mut self.instances;
        let position =
            running.partition_point(|&other| details[other].serial < details[row].serial);
        running.remove(position);
        self.release(row);
        self.trim();
    }

    /// Removes the instances that `is_gone` picks, and passes their handles to `removed`.
    pub fn remove_where(
        &mut self,
        mut is_gone: impl FnMut(&Self, Row) -> bool,
        mut removed: impl FnMut(Handle),
    ) {
        // A search is quicker than `retain`, and most frames remove nothing.
        if !self.instances.running.iter().any(|&row| is_gone(self, row)) {
            return;
        }
        let mut running = std::mem::take(&mut self.instances.running);
        running.retain(|&row| {
            let goes = is_gone(self, row);
            if goes {
                removed(self.instances.details[row].handle);
                self.release(row);
            }
            !goes
        });
        self.instances.running = running;
        self.trim();
    }

    fn release(&mut self, row: Row) {
        for pool in &mut self.pools {
            pool.release(row);
        }
        self.data.release(&mut self.instances.states[row]);
        self.instances.free(row);
    }

    /// Frees the columns that a crowd of instances has left behind.
    fn trim(&mut self) {
        if !self.is_running() && self.instances.rows() > MAX_IDLE_ROWS {
            self.instances = Instances::default();
            self.instances.configure(self.compiled.dt, self.compiled.groups.len());
            for (index, pool) in self.pools.iter_mut().enumerate() {
                let old = std::mem::replace(pool, EmitterPool::new(&self.compiled, index));
                // The heap's counters hold counts that no report has read yet.
                pool.heap = old.heap;
                pool.totals = old.totals;
                pool.fault = old.fault;
                pool.is_hidden = old.is_hidden;
            }
        }
    }
}

impl EffectContext<'_> {
    /// The instances as one emitter's uniform programs read them, beside the shared context.
    pub fn inputs<'a>(
        &'a mut self,
        index: usize,
        moment: Moment,
        batches: &'a [BirthBatch],
    ) -> (InstanceInputs<'a>, &'a mut StepContext) {
        let inputs = InstanceInputs {
            effect: &self.effect.ir,
            emitter: &self.effect.ir.emitters[index],
            instances: self.instances,
            pool: &self.pools[index],
            data: &self.data.words,
            batches,
            moment,
        };
        (inputs, self.shared)
    }
}
