//! A cache of values that are slow to build, such as pipelines.

use std::{
    hash::Hash,
    sync::{
        Arc, Mutex, PoisonError, Weak,
        atomic::{AtomicUsize, Ordering},
    },
};

use rustc_hash::FxHashMap;

/// Holds each value weakly, so a value is freed with its last user. Threads that ask for the same
/// key share one build, and do not block threads that ask for other keys.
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
    /// The value for `key`, built now if none is alive. A failure is not cached.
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

    /// Removes the keys whose values have been freed, and returns how many keys remain.
    pub fn prune(&self) -> usize {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        slots.retain(|_, slot| {
            Arc::strong_count(slot) > 1 || slot.lock().is_ok_and(|it| it.strong_count() > 0)
        });
        slots.len()
    }

    /// Maps each key through `part`. Keys of freed values count until [`prune`](Self::prune) runs.
    pub fn keys<T>(&self, part: impl Fn(&K) -> T) -> Vec<T> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner).keys().map(part).collect()
    }

    /// How many builds the cache has ever started.
    pub fn builds(&self) -> usize {
        self.builds.load(Ordering::Relaxed)
    }
}
