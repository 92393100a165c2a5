//! One emitter over all instances of its effect.

use std::{
    fmt::Display,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use super::{
    bounds::CachedBounds,
    column::{Column, Row},
    emitter::EmitterInstance,
    gpu::{Heap, Ring},
    records::RecordSlot,
    snapshots::Snapshots,
};
use crate::{
    Diagnostic,
    compiled::{CompiledEffect, EntryPoint, fault},
    cpu::{self, EventQueue},
    ir::{Backend, Demand, Emitter},
};

/// An emitter's counts since it first ran. A report adds the GPU's share when that arrives, even if
/// a reload has replaced the pool by then.
#[derive(Default)]
pub struct Totals {
    pub born: AtomicU64,
    pub dropped: AtomicU64,
}

impl Totals {
    #[inline]
    pub fn add(&self, born: u64, dropped: u64) {
        // Only the owner of the `Simulation` ever adds, so this needs no slow atomic addition.
        for (total, more) in [(&self.born, born), (&self.dropped, dropped)] {
            total.store(total.load(Ordering::Relaxed) + more, Ordering::Relaxed);
        }
    }
}

pub struct EmitterPool {
    pub instances: Column<EmitterInstance>,
    /// The most demanding settings that each instance has had.
    pub peaks: Column<Arc<Demand>>,
    /// The slots that those need; NaN when they have changed.
    pub required_slots: Column<f64>,
    pub snapshots: Snapshots,
    /// For each [`EntryPoint`], where each instance's steady uniforms are.
    pub records: Vec<Column<RecordSlot>>,
    /// For each draw on the GPU. They are filled only for instances that a view has missed.
    pub bounds: Vec<Column<CachedBounds>>,
    /// The particles of an emitter on the CPU, with a [`Row`] as each owner.
    pub particles: cpu::Pool,
    pub events: EventQueue,
    /// The particles of an emitter on the GPU. There is no heap until the effect first runs.
    pub heap: Option<Heap>,
    pub rings: Column<Ring>,
    pub totals: Arc<Totals>,
    /// Why the emitter is switched off, if it is.
    pub fault: Option<Diagnostic>,
    pub is_hidden: bool,
}

impl EmitterPool {
    pub fn new(effect: &CompiledEffect, index: usize) -> Self {
        let emitter = &effect.ir.emitters[index];
        Self {
            instances: Column::default(),
            peaks: Column::default(),
            required_slots: Column::default(),
            snapshots: Snapshots::default(),
            records: EntryPoint::all(emitter).map(|_| Column::default()).collect(),
            bounds: emitter.draws.iter().map(|_| Column::default()).collect(),
            particles: cpu::Pool::new(emitter.columns.len()),
            events: EventQueue::default(),
            heap: None,
            rings: Column::default(),
            totals: Arc::default(),
            fault: effect.emitters[index].fault.clone(),
            is_hidden: false,
        }
    }

    /// Makes its columns as long as those of the effect's instances.
    pub fn grow(&mut self, effect: &CompiledEffect, index: usize, rows: usize) {
        let demand = &effect.emitters[index].default_demand;
        self.instances.grow_with(rows, || EmitterInstance::new(demand.clone()));
        self.peaks.grow_with(rows, || demand.clone());
        self.required_slots.grow(rows);
        for records in &mut self.records {
            records.grow(rows);
        }
        if effect.ir.emitters[index].backend == Backend::Gpu {
            self.rings.grow(rows);
        }
    }

    /// The memory of its particles.
    pub fn bytes(&self) -> u64 {
        self.particles.bytes() + self.heap.as_ref().map_or(0, Heap::bytes)
    }

    /// Switches the emitter off, in every instance.
    pub fn fail(&mut self, emitter: &Emitter, cause: impl Display) {
        self.fault.get_or_insert_with(|| fault(emitter, cause));
    }

    /// Takes back the memory of an instance that has gone.
    pub fn release(&mut self, row: Row) {
        self.particles.release(row.0);
        self.snapshots.clear(row);
        if let Some(heap) = &mut self.heap {
            heap.free(&mut self.rings[row]);
        }
    }
}
