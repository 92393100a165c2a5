//! Decoding each texture and model once, and keeping it across reloads.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use super::files::Files;
use crate::asset::{Content, DecodeError, FileError, Inputs, Model, Texture};

/// A small file can decode to a thousand times its size.
const MAX_DECODED_BYTES: usize = 1 << 30;

#[derive(Default)]
pub(super) struct Assets {
    textures: Cache<Texture>,
    models: Cache<Model>,
}

impl Assets {
    pub fn texture(
        &self,
        files: &Files,
        path: &str,
        inputs: &mut Inputs,
    ) -> Result<Arc<Texture>, FileError> {
        let decoded = self.textures.get(files, path, self.models.bytes(), |bytes, _| {
            Texture::decode(bytes).map(|it| (size_of_val(&*it.pixels), it))
        })?;
        inputs.add_all(&decoded.inputs);
        decoded.asset.clone()
    }

    pub fn model(
        &self,
        files: &Files,
        path: &str,
        inputs: &mut Inputs,
    ) -> Result<Arc<Model>, FileError> {
        let decoded = self.models.get(files, path, self.textures.bytes(), |bytes, read| {
            let model = Model::decode(bytes, read)?;
            Ok((size_of_val(&*model.vertices) + size_of_val(&*model.indices), model))
        })?;
        inputs.add_all(&decoded.inputs);
        decoded.asset.clone()
    }

    /// The assets whose files are unchanged in `files`.
    pub fn still_valid_for(&self, files: &Files) -> Self {
        Self {
            textures: self.textures.still_valid_for(files),
            models: self.models.still_valid_for(files),
        }
    }
}

struct Cache<T>(Mutex<BTreeMap<String, Arc<Decoded<T>>>>);

struct Decoded<T> {
    /// A failure is kept too, so that a damaged file is not decoded again for each tier.
    asset: Result<Arc<T>, FileError>,
    bytes: usize,
    inputs: Inputs,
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

    /// `other_bytes` is the size of the pack's other cache. `decode` gets the file's bytes and a
    /// reader for the files that it names, and returns the asset's size with the asset.
    fn get(
        &self,
        files: &Files,
        path: &str,
        other_bytes: usize,
        decode: impl FnOnce(&[u8], &mut dyn FnMut(&str) -> Content) -> Result<(usize, T), DecodeError>,
    ) -> Result<Arc<Decoded<T>>, FileError> {
        // The lock is held while decoding, so tiers compiled in parallel share one result.
        let mut cache = self.lock();
        if let Some(decoded) = cache.get(path) {
            return Ok(decoded.clone());
        }
        let bytes = files.bytes(path)?;
        if other_bytes + Self::total(&cache) >= MAX_DECODED_BYTES {
            return Err(FileError::AssetsTooLarge(path.into()));
        }
        let mut inputs = Inputs::default();
        inputs.add(path, Ok(bytes.clone()));
        let asset = decode(&bytes, &mut |relative| {
            let input = files.resolve(path, relative)?;
            let content = files.bytes(&input);
            inputs.add(&input, content.clone());
            content
        });
        let bytes = asset.as_ref().map_or(0, |(bytes, _)| *bytes);
        let asset = asset
            .map(|(_, it)| Arc::new(it))
            .map_err(|cause| FileError::Undecodable { path: path.into(), cause });
        let decoded = Arc::new(Decoded { asset, bytes, inputs });
        cache.insert(path.into(), decoded.clone());
        Ok(decoded)
    }

    fn still_valid_for(&self, files: &Files) -> Self {
        let mut kept = self.lock().clone();
        kept.retain(|_, decoded| decoded.inputs.are_unchanged(|path| files.bytes(path)));
        Self(Mutex::new(kept))
    }
}
