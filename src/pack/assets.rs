//! Decoding each texture and model once, and keeping it across reloads.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::files::{Content, Files};
use crate::asset::{Model, Texture};

/// A small file can decode to a thousand times its size.
const MAX_DECODED_BYTES: usize = 1 << 30;

#[derive(Default)]
pub(super) struct Assets {
    textures: Cache<Texture>,
    models: Cache<Model>,
}

impl Assets {
    pub fn texture(&self, files: &Files, path: &str) -> Result<Arc<Texture>, String> {
        self.textures.get(files, path, self.models.bytes(), |bytes, _| {
            Texture::decode(bytes).map(|it| (size_of_val(&*it.pixels), it))
        })
    }

    pub fn model(&self, files: &Files, path: &str) -> Result<Arc<Model>, String> {
        self.models.get(files, path, self.textures.bytes(), |bytes, read| {
            let model = Model::decode(bytes, read)?;
            Ok((size_of_val(&*model.vertices) + size_of_val(&*model.indices), model))
        })
    }

    /// The assets that `files` would decode to again.
    pub fn still_valid_for(&self, files: &Files) -> Self {
        Self {
            textures: self.textures.still_valid_for(files),
            models: self.models.still_valid_for(files),
        }
    }
}

struct Cache<T>(Mutex<BTreeMap<String, Arc<Decoded<T>>>>);

struct Decoded<T> {
    asset: Result<Arc<T>, String>,
    bytes: usize,
    /// The files that were read for it.
    inputs: Vec<(String, Content)>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Cache<T> {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Arc<Decoded<T>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn bytes(&self) -> usize {
        Self::total(&self.lock())
    }

    fn total(cache: &BTreeMap<String, Arc<Decoded<T>>>) -> usize {
        cache.values().map(|decoded| decoded.bytes).sum()
    }

    /// `others` is the size of the other kind of asset. `decode` gives a size too.
    fn get(
        &self,
        files: &Files,
        path: &str,
        others: usize,
        decode: impl FnOnce(&[u8], &mut dyn FnMut(&str) -> Content) -> Result<(usize, T), String>,
    ) -> Result<Arc<T>, String> {
        // The lock is held while decoding, so tiers compiled in parallel share one result.
        let mut cache = self.lock();
        if let Some(decoded) = cache.get(path) {
            return decoded.asset.clone();
        }
        let bytes = files.bytes(path)?;
        if others + Self::total(&cache) >= MAX_DECODED_BYTES {
            return Err(format!(
                "`{path}` cannot be used: the pack's textures and models are past the limit of 1 GiB, once decoded"
            ));
        }
        let mut inputs = vec![(path.to_owned(), Ok(bytes.clone()))];
        let asset = decode(&bytes, &mut |relative| {
            let input = files.resolve(path, relative)?;
            let content = files.bytes(&input);
            inputs.push((input, content.clone()));
            content
        });
        let bytes = asset.as_ref().map_or(0, |(bytes, _)| *bytes);
        let asset = asset
            .map(|(_, it)| Arc::new(it))
            .map_err(|why| format!("`{path}` cannot be used: {why}"));
        cache.insert(path.into(), Arc::new(Decoded { asset: asset.clone(), bytes, inputs }));
        asset
    }

    fn still_valid_for(&self, files: &Files) -> Self {
        let mut kept = self.lock().clone();
        kept.retain(|_, decoded| {
            decoded.inputs.iter().all(|(path, content)| files.contents.get(path) == Some(content))
        });
        Self(Mutex::new(kept))
    }
}
