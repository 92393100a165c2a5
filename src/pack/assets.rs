//! Decoding each texture and model once, and keeping it across reloads.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::files::{Content, Files};
use crate::asset::{Model, Texture};

#[derive(Default)]
pub(super) struct Assets {
    textures: Cache<Texture>,
    models: Cache<Model>,
}

impl Assets {
    pub fn texture(&self, files: &Files, path: &str) -> Result<Arc<Texture>, String> {
        self.textures.get(files, path, |bytes, _| Texture::decode(bytes))
    }

    pub fn model(&self, files: &Files, path: &str) -> Result<Arc<Model>, String> {
        self.models.get(files, path, |bytes, read| Model::decode(bytes, read))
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

    fn get(
        &self,
        files: &Files,
        path: &str,
        decode: impl FnOnce(&[u8], &mut dyn FnMut(&str) -> Content) -> Result<T, String>,
    ) -> Result<Arc<T>, String> {
        // The lock is held while decoding, so tiers compiled in parallel share one result.
        let mut cache = self.lock();
        if let Some(decoded) = cache.get(path) {
            return decoded.asset.clone();
        }
        let bytes = files.bytes(path)?;
        let mut inputs = vec![(path.to_owned(), Ok(bytes.clone()))];
        let asset = decode(&bytes, &mut |relative| {
            let input = files.resolve(path, relative)?;
            let content = files.bytes(&input);
            inputs.push((input, content.clone()));
            content
        });
        let asset = asset.map(Arc::new).map_err(|why| format!("`{path}` cannot be used: {why}"));
        cache.insert(path.into(), Arc::new(Decoded { asset: asset.clone(), inputs }));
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
