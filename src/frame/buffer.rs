//! GPU buffers as the simulation knows them: a name and a size.

use std::sync::{
    Arc, Weak,
    atomic::{AtomicU64, Ordering},
};

/// A zeroed storage buffer. The renderer allocates it when a command first names it, and frees it
/// once every clone of this handle is gone.
#[derive(Clone)]
pub struct Buffer(Arc<Description>);

struct Description {
    id: u64,
    words: u64,
    label: String,
}

impl Buffer {
    pub fn new(label: String, words: u64) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        // An empty buffer cannot be bound.
        Self(Arc::new(Description { id, words: words.max(8), label }))
    }

    /// A number that no other buffer has had.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    pub fn words(&self) -> u64 {
        self.0.words
    }

    pub fn bytes(&self) -> u64 {
        self.0.words * 4
    }

    pub fn label(&self) -> &str {
        &self.0.label
    }

    pub fn downgrade(&self) -> WeakBuffer {
        WeakBuffer(Arc::downgrade(&self.0))
    }
}

/// Tells whether a [`Buffer`] is still in use, without keeping it so.
pub struct WeakBuffer(Weak<Description>);

impl WeakBuffer {
    pub fn is_in_use(&self) -> bool {
        self.0.strong_count() > 0
    }
}

/// What a kernel or a draw binds beside the table, as in `shaders/sim/bindings.wgsl`.
#[derive(Clone, Default)]
pub struct Buffers {
    /// A page of particles.
    pub state: Option<Buffer>,
    pub counters: Option<Buffer>,
    /// The effect's lists and grids.
    pub data: Option<Buffer>,
    /// The deposits of this step.
    pub sums: Option<Buffer>,
}

impl Buffers {
    /// In the order of the fields.
    pub fn each(&self) -> [Option<&Buffer>; 4] {
        [&self.state, &self.counters, &self.data, &self.sums].map(Option::as_ref)
    }
}
