//! Sharing what is slow to build, for as long as anything uses it.

use std::{
    hash::Hash,
    sync::{
        Arc, Mutex, PoisonError, Weak,
        atomic::{AtomicUsize, Ordering},
    },
};

use rustc_hash::FxHashMap;

/// Threads that ask for one key wait for one build, and do not hold up other keys.
pub struct Cache<K, V> {
    slots: Mutex<FxHashMap<K, Arc<Mutex<Weak<V>>>>>,
    builds: AtomicUsize,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self { slots: Mutex::default(), builds: AtomicUsize::new(0) }
    }
}

impl<K: Hash + Eq, V> Cache<K, V> {
    pub fn get(&self, key: K, build: impl FnOnce() -> Result<V, String>) -> Result<Arc<V>, String> {
        let slot = self
            .slots
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = slot.upgrade() {
            return Ok(value);
        }
        self.builds.fetch_add(1, Ordering::Relaxed);
        let value = Arc::new(build()?);
        *slot = Arc::downgrade(&value);
        Ok(value)
    }

    /// Forgets the keys of what is gone, and counts the rest.
    pub fn prune(&self) -> usize {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|_, slot| {
            Arc::strong_count(slot) > 1 || slot.lock().is_ok_and(|it| it.strong_count() > 0)
        });
        slots.len()
    }

    /// What `part` takes of each key, as of the last [`prune`](Self::prune) or later.
    pub fn keys<T>(&self, part: impl Fn(&K) -> T) -> Vec<T> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner).keys().map(part).collect()
    }

    /// How many values it has ever built.
    pub fn builds(&self) -> usize {
        self.builds.load(Ordering::Relaxed)
    }
}
