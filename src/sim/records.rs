//! The cache of steady uniforms.
//!
//! Most of an instance's uniforms change only when the game touches it. Their *record* is evaluated
//! once and appended to [`ResidentRecords`]. Records are never overwritten, so a step that is
//! waiting to run on the GPU can go on pointing at an old one.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The least capacity, in words.
const MIN_CAPACITY: usize = 1 << 12;

/// The resident records of one back end.
#[derive(Default)]
pub struct ResidentRecords {
    words: Vec<u32>,
    capacity: usize,
    /// Counts the times that all records were discarded.
    generation: u32,
    is_full: bool,
}

/// Where the record of one instance and entry point is.
///
/// It holds a version in the high word and a row in the low one. It is atomic only so that it can
/// be updated while the instances are borrowed to evaluate uniforms.
pub struct RecordSlot(AtomicU64);

const NO_ROW: u32 = u32::MAX;

impl Default for RecordSlot {
    fn default() -> Self {
        Self(AtomicU64::new(u64::MAX))
    }
}

impl RecordSlot {
    #[inline]
    fn get(&self) -> (u32, u32) {
        let bits = self.0.load(Relaxed);
        ((bits >> 32) as u32, bits as u32)
    }

    fn set(&self, version: u32, row: u32) {
        self.0.store(u64::from(version) << 32 | u64::from(row), Relaxed);
    }
}

impl ResidentRecords {
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The words that are set aside for records.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whether a record has been turned away since the last [`reset`](Self::reset).
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// Discards every record. The new capacity is twice `live_words`, up to `max_words`.
    pub fn reset(&mut self, live_words: usize, max_words: usize) {
        self.capacity = (2 * live_words).max(MIN_CAPACITY).min(max_words) / 4 * 4;
        self.words.clear();
        // A `Vec` grows by doubling, so a tighter fit would reallocate at every reset.
        self.words.shrink_to(2 * self.capacity);
        self.generation = self.generation.wrapping_add(1);
        self.is_full = false;
    }

    /// The row of the record in `slot`, if it is of this version of its instance.
    #[inline]
    pub fn find(&self, slot: &RecordSlot, version: u32) -> Option<u32> {
        let (known, row) = slot.get();
        // Both numbers only rise, so their sum changes whenever either does.
        (known == version.wrapping_add(self.generation) && row != NO_ROW).then_some(row)
    }

    /// Offers a record that has just been evaluated, and gives its row if it is kept.
    ///
    /// A record is kept on its second use. A moving instance has a new version in each step, and
    /// would otherwise fill the cache with records that are never read again.
    pub fn offer(&mut self, slot: &RecordSlot, version: u32, record: &[u32]) -> Option<u32> {
        let version = version.wrapping_add(self.generation);
        if slot.get().0 != version {
            slot.set(version, NO_ROW);
            return None;
        }
        let start = self.words.len();
        let end = (start + record.len()).next_multiple_of(4);
        if end > self.capacity {
            self.is_full = true;
            return None;
        }
        self.words.extend_from_slice(record);
        self.words.resize(end, 0);
        slot.set(version, start as u32 / 4);
        Some(start as u32 / 4)
    }
}
