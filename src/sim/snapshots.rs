//! Instances as they were when particles were born.
//!
//! An emitter whose particles share one birth, or whose births are replayed by its draws, stores a
//! snapshot in place of the columns that could be computed from it.

use std::{collections::VecDeque, ops::Range};

use super::{
    column::{Column, Row},
    inputs::Subject,
    instances::{InstanceState, Instances},
    pose_history::Transform,
    records::RecordSlot,
    schedule::BirthBatch,
};
use crate::{compiled::EntryPoint, ir::Emitter};

/// The most unused snapshots that an emitter keeps, so that recording a birth does not allocate.
const MAX_SPARE: usize = 64;

#[derive(Default)]
pub struct Snapshot {
    pub state: InstanceState,
    pub transform: Transform,
    pub stop: f64,
    pub step: i64,
    pub batch: BirthBatch,
    /// For each [`EntryPoint`] of a replayed emitter, where this birth's steady uniforms are.
    pub records: Vec<RecordSlot>,
}

impl Snapshot {
    pub fn forget_records(&mut self, emitter: &Emitter) {
        self.records.clear();
        if emitter.is_replayed() {
            self.records.extend(EntryPoint::all(emitter).map(|_| RecordSlot::default()));
        }
    }
}

/// Each instance's snapshots, oldest first. Rows that have never had one take no memory.
#[derive(Default)]
pub struct Snapshots {
    lists: Column<VecDeque<Box<Snapshot>>>,
    #[expect(clippy::vec_box, reason = "the boxes themselves are reused")]
    spare: Vec<Box<Snapshot>>,
}

impl Snapshots {
    fn list(&self, row: Row) -> Option<&VecDeque<Box<Snapshot>>> {
        self.lists.as_slice().get(row.0 as usize)
    }

    pub fn of(&self, row: Row) -> impl Iterator<Item = &Snapshot> {
        self.list(row).into_iter().flatten().map(|snapshot| &**snapshot)
    }

    pub fn of_mut(&mut self, row: Row) -> impl Iterator<Item = &mut Snapshot> {
        let list = self.list(row).is_some().then(|| &mut self.lists[row]);
        list.into_iter().flatten().map(|snapshot| &mut **snapshot)
    }

    pub fn get(&self, row: Row, nth: usize) -> Option<&Snapshot> {
        Some(self.list(row)?.get(nth)?)
    }

    pub fn count(&self, row: Row) -> usize {
        self.list(row).map_or(0, VecDeque::len)
    }

    /// Calls `visit` for stretches of an instance's `particles` that each have one set of uniforms:
    /// one stretch for each birth if the emitter is replayed, and otherwise all of them.
    #[inline(always)]
    pub fn for_each_stretch(
        &self,
        emitter: &Emitter,
        row: Row,
        particles: Range<u64>,
        mut visit: impl FnMut(Subject, Range<u64>),
    ) {
        if !emitter.is_replayed() {
            return visit(Subject::of(row), particles);
        }
        for (nth, snapshot) in self.of(row).enumerate() {
            let stretch = snapshot.batch.among(&particles);
            if !stretch.is_empty() {
                visit(Subject { snapshot: nth as u32, ..Subject::of(row) }, stretch);
            }
        }
    }

    /// Takes a snapshot of an instance for a batch of births, if the emitter needs one.
    #[inline]
    pub fn record(
        &mut self,
        emitter: &Emitter,
        instances: &mut Instances,
        row: Row,
        batch: BirthBatch,
    ) {
        if emitter.is_replayed() && batch.size > 0 || emitter.single_birth && self.count(row) == 0 {
            self.push(emitter, instances, row, batch);
        }
    }

    fn push(&mut self, emitter: &Emitter, instances: &mut Instances, row: Row, batch: BirthBatch) {
        let mut snapshot = self.spare.pop().unwrap_or_default();
        snapshot.state.copy_from(&instances.states[row]);
        snapshot.transform = instances.transform(row);
        snapshot.stop = instances.clocks[row].stop;
        snapshot.step = instances.steps[emitter.group][row];
        snapshot.batch = batch;
        snapshot.forget_records(emitter);
        if !emitter.is_replayed() {
            instances.clocks[row].invalidate();
        }
        self.lists.grow(instances.rows());
        self.lists[row].push_back(snapshot);
    }

    /// Forgets the snapshots that no particle in `window` needs.
    #[inline]
    pub fn expire(&mut self, emitter: &Emitter, row: Row, window: &Range<u64>) {
        if emitter.is_replayed() || emitter.single_birth && window.is_empty() {
            self.keep_window(row, window);
        }
    }

    fn keep_window(&mut self, row: Row, window: &Range<u64>) {
        while self.get(row, 0).is_some_and(|oldest| oldest.batch.among(window).is_empty()) {
            let oldest = self.lists[row].pop_front();
            if self.spare.len() < MAX_SPARE {
                self.spare.extend(oldest);
            }
        }
    }

    pub fn clear(&mut self, row: Row) {
        self.keep_window(row, &(0..0));
    }
}
