//! GPU work as a list of commands, and how far it has got towards being run.

use std::{
    ops::Range,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU8, AtomicU32, Ordering},
    },
};

use super::{Buffer, Buffers, SharedRecords, Table};
use crate::compiled::EmitterRef;

/// Words on their way back from the GPU. They arrive empty if the device has failed.
pub type Readback = Arc<OnceLock<Vec<u32>>>;

/// Which of an emitter's kernels to run.
#[derive(Clone, Copy, Debug)]
pub enum KernelKind {
    Born,
    Update,
    /// Counts the live particles, and may write a row for each to the scratch buffer.
    Readback,
    /// These two move particles between rings.
    Gather,
    Scatter,
    /// These two give the children of an `emit` their slots.
    ScanBlocks,
    AllocateChildren,
    /// Resets the window of a ring that `emit` fills.
    Rewind,
    /// Turns a step's deposits into the grids that the next step reads.
    ResolveGrids,
}

pub enum Command {
    Dispatch {
        emitter: EmitterRef,
        kernel: KernelKind,
        buffers: Buffers,
        /// The byte offset of its [`DispatchParams`](super::DispatchParams) in the table.
        params: u32,
        threads: u32,
    },
    /// Copies from the start of a buffer, or of the scratch buffer if `from` is `None`.
    Copy {
        from: Option<Buffer>,
        to: Buffer,
        offset: u64,
        bytes: u64,
    },
    /// Copies these of the batch's `uploads` to a byte offset.
    Write {
        words: Range<usize>,
        to: Buffer,
        offset: u64,
    },
    Clear(Buffer),
    /// Reads back and then zeroes the start of a buffer, or reads the start of the scratch buffer
    /// if `from` is `None`.
    Read {
        from: Option<Buffer>,
        bytes: u64,
        into: Readback,
    },
    /// Lets a profiler write a timestamp.
    Timestamp,
}

/// How far a batch has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// No encoder holds it: it is new, or the encoder was dropped.
    Waiting,
    Encoded,
    Done,
}

/// The commands of some steps, with the table that they read. Each batch must run once, after
/// those before it, so the simulation keeps it until it is [`Progress::Done`].
#[derive(Default)]
pub struct Batch {
    pub commands: Vec<Command>,
    pub table: Table,
    /// The records that come before `table` in the same buffer, and how many words of them existed
    /// when the batch was closed.
    pub resident: Option<(Arc<SharedRecords>, usize)>,
    pub uploads: Vec<u32>,
    pub scratch_words: u64,
    /// The threads of all dispatches.
    pub threads: u64,
    progress: AtomicU8,
    dropped_encoders: AtomicU32,
}

impl Batch {
    pub fn progress(&self) -> Progress {
        use Progress::{Done, Encoded, Waiting};
        [Waiting, Encoded, Done][usize::from(self.progress.load(Ordering::Acquire))]
    }

    pub fn set_progress(&self, progress: Progress) {
        if progress == Progress::Waiting {
            self.dropped_encoders.fetch_add(1, Ordering::Relaxed);
        }
        self.progress.store(progress as u8, Ordering::Release);
    }

    /// How many encoders have been dropped with this batch in them.
    pub fn dropped_encoders(&self) -> u32 {
        self.dropped_encoders.load(Ordering::Relaxed)
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes() + size_of_val(&*self.commands) + size_of_val(&*self.uploads)
    }

    /// Empties it for reuse. It keeps its memory, unless that was for an unusually large batch.
    pub fn reset(&mut self) {
        const MAX_KEPT_BYTES: usize = 8 << 20;
        if self.bytes() > MAX_KEPT_BYTES {
            *self = Self::default();
        }
        self.commands.clear();
        self.table.words.clear();
        self.resident = None;
        self.uploads.clear();
        self.scratch_words = 0;
        self.threads = 0;
        *self.progress.get_mut() = Progress::Waiting as u8;
        *self.dropped_encoders.get_mut() = 0;
    }
}
