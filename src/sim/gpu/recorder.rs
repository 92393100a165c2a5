//! Records the simulation's GPU work as batches, and keeps each batch until it has run.

use std::{collections::VecDeque, sync::Arc};

use crate::{
    compiled::{ComputeLimits, EmitterRef, EntryPoint},
    frame::{
        Batch, Buffer, Buffers, Command, DispatchParams, Feedback, KernelKind, Progress, Readback,
        SharedRecords, Table,
    },
    sim::records::ResidentRecords,
};

/// A batch is closed once its table is this large, so that a long catch-up fits any device.
const MAX_TABLE_BYTES: u64 = 16 << 20;
/// The most finished batches that are kept for reuse.
const MAX_SPARE: usize = 8;

/// The GPU work that no encoder holds yet.
#[derive(Clone, Copy, Default)]
pub struct Backlog {
    pub bytes: usize,
    pub threads: u64,
    /// The batches that have been closed.
    pub batches: usize,
    /// The most encoders that have been dropped with any one of those batches.
    pub dropped_encoders: u32,
}

pub struct Recorder {
    pub limits: ComputeLimits,
    pub feedback: Arc<Feedback>,
    open: Batch,
    /// The closed batches that have commands and are not known to have run, oldest first.
    unfinished: VecDeque<Arc<Batch>>,
    /// Other closed batches. One is reused when no frame holds it any more.
    spare: VecDeque<Arc<Batch>>,
    records: ResidentRecords,
    shared_records: Arc<SharedRecords>,
}

impl Default for Recorder {
    /// For a device without compute shaders, where nothing is ever recorded.
    fn default() -> Self {
        Self::new(ComputeLimits { binding_bytes: 0, uniform_alignment: 256 })
    }
}

impl Recorder {
    pub fn new(limits: ComputeLimits) -> Self {
        Self {
            limits,
            feedback: Arc::default(),
            open: Batch::default(),
            unfinished: VecDeque::new(),
            spare: VecDeque::new(),
            records: ResidentRecords::default(),
            shared_records: Arc::default(),
        }
    }

    /// Drops the work that is waiting, and starts again on a device with these limits.
    pub fn reset(&mut self, limits: Option<ComputeLimits>) {
        let mut new = limits.map_or_else(Self::default, Self::new);
        // Records carry on counting generations, so that no instance's slot seems to be current.
        new.records = std::mem::take(&mut self.records);
        new.reset_records(0);
        *self = new;
    }

    pub fn table(&mut self) -> &mut Table {
        &mut self.open.table
    }

    pub fn table_and_records(&mut self) -> (&mut Table, &mut ResidentRecords) {
        (&mut self.open.table, &mut self.records)
    }

    /// Runs one of an emitter's generated kernels on at least `threads` threads.
    pub fn dispatch_entry(
        &mut self,
        emitter: &EmitterRef,
        entry: EntryPoint,
        buffers: Buffers,
        params: DispatchParams,
        threads: u32,
    ) {
        let kernel = match entry {
            EntryPoint::Born => KernelKind::Born,
            EntryPoint::Update => KernelKind::Update,
            EntryPoint::IsAlive | EntryPoint::Inspect => KernelKind::Readback,
            EntryPoint::Draw(_) => unreachable!("a draw is no kernel"),
        };
        let codes = entry.codes(&emitter.effect.ir.emitters[emitter.index]);
        let tunables = codes.iter().map(|code| &code.tunables[..]);
        self.dispatch((emitter, kernel), buffers, params, tunables, threads);
    }

    /// Runs any of an emitter's kernels on at least `threads` threads.
    pub fn dispatch<'a>(
        &mut self,
        (emitter, kernel): (&EmitterRef, KernelKind),
        buffers: Buffers,
        params: DispatchParams,
        tunables: impl IntoIterator<Item = &'a [u32]>,
        threads: u32,
    ) {
        let params = self.open.table.push_params(params, tunables, self.limits.uniform_alignment);
        self.open.threads += u64::from(threads);
        self.push(Command::Dispatch { emitter: emitter.clone(), kernel, buffers, params, threads });
    }

    pub fn push(&mut self, command: Command) {
        self.open.commands.push(command);
    }

    /// Copies from the start of `from`, to a byte offset.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer, offset: u64, bytes: u64) {
        self.push(Command::Copy { from: Some(from.clone()), to: to.clone(), offset, bytes });
    }

    /// Copies what the kernels so far have left at the start of the scratch buffer.
    pub fn copy_scratch(&mut self, to: &Buffer, offset: u64, bytes: u64) {
        self.reserve_scratch(bytes / 4);
        self.push(Command::Copy { from: None, to: to.clone(), offset, bytes });
    }

    pub fn write(&mut self, words: &[u32], to: &Buffer, offset: u64) {
        let start = self.open.uploads.len();
        self.open.uploads.extend_from_slice(words);
        self.push(Command::Write { words: start..start + words.len(), to: to.clone(), offset });
    }

    /// Reads back and zeroes the first words of a buffer; with none, reads the scratch buffer's.
    pub fn read(&mut self, from: Option<&Buffer>, words: u64) -> Readback {
        let into = Readback::default();
        self.push(Command::Read { from: from.cloned(), bytes: words * 4, into: into.clone() });
        into
    }

    pub fn reserve_scratch(&mut self, words: u64) {
        self.open.scratch_words = self.open.scratch_words.max(words);
    }

    pub fn backlog(&self) -> Backlog {
        let mut backlog =
            Backlog { bytes: self.open.bytes(), threads: self.open.threads, ..Backlog::default() };
        for batch in self.unfinished.iter().filter(|it| it.progress() == Progress::Waiting) {
            backlog.bytes += batch.bytes();
            backlog.threads += batch.threads;
            backlog.batches += 1;
            backlog.dropped_encoders = backlog.dropped_encoders.max(batch.dropped_encoders());
        }
        backlog
    }

    /// Tells the recorder that no later command refers to what the table holds now.
    pub fn checkpoint(&mut self) {
        if self.open.table.bytes() as u64 > MAX_TABLE_BYTES.min(self.limits.binding_bytes / 4) {
            self.close();
        }
    }

    /// Lets go of the batches that have run, and so of the buffers and effects that they name.
    pub fn retire(&mut self) {
        while let Some(batch) = self.unfinished.pop_front_if(|it| it.progress() == Progress::Done) {
            self.spare.push_back(batch);
        }
        self.spare.drain(..self.spare.len().saturating_sub(MAX_SPARE));
        self.spare.iter_mut().filter_map(Arc::get_mut).for_each(Batch::reset);
    }

    /// Closes the open batch, and lists every batch that a frame must carry.
    pub fn finish_frame(&mut self, batches: &mut Vec<Arc<Batch>>) {
        let last = self.close();
        batches.extend(self.unfinished.iter().cloned());
        if last.commands.is_empty() {
            batches.push(last);
        }
    }

    fn close(&mut self) -> Arc<Batch> {
        let records = self.records.words();
        let mut shared = self.shared_records.words();
        let known = shared.len();
        shared.extend_from_slice(&records[known..]);
        drop(shared);
        self.open.resident = Some((self.shared_records.clone(), records.len()));

        let unused = self.spare.iter_mut().rposition(|batch| Arc::get_mut(batch).is_some());
        let mut closed = unused.and_then(|it| self.spare.remove(it)).unwrap_or_default();
        let batch = Arc::get_mut(&mut closed).expect("no frame holds this batch");
        std::mem::swap(batch, &mut self.open);
        self.open.reset();
        self.open.table.start = self.records.capacity();
        let list = if closed.commands.is_empty() { &mut self.spare } else { &mut self.unfinished };
        list.push_back(closed.clone());
        closed
    }

    /// Whether the resident records should be [reset](Self::reset_records).
    pub fn are_records_full(&self) -> bool {
        self.records.is_full()
    }

    /// Discards the resident records, and sizes their part of the table for `live_words`.
    pub fn reset_records(&mut self, live_words: usize) {
        if !self.open.commands.is_empty() {
            self.close();
        }
        // A quarter of the largest binding, in words.
        self.records.reset(live_words, (self.limits.binding_bytes / 16) as usize);
        self.shared_records = Arc::default();
        self.open.table.words.clear();
        self.open.table.start = self.records.capacity();
    }
}
