//! The compiler's view of a pack's files, and the record of those that it read.

use std::{collections::BTreeMap, fmt, sync::Arc};

use super::{FileError, Model, Texture};
use crate::source::Source;

/// A file's bytes, or why they cannot be read.
pub type Content = Result<Arc<[u8]>, FileError>;

/// Where the compiler gets files from. Paths are relative to the pack's root.
pub trait ReadFiles {
    /// The path that `relative` means in the file `from`.
    fn resolve(&self, from: &str, relative: &str) -> Result<String, FileError>;

    /// A file's bytes.
    fn bytes(&self, path: &str) -> Content;

    /// A file's text. The file is added to `inputs`.
    fn read_source(&self, path: &str, inputs: &mut Inputs) -> Result<Source, FileError>;

    /// A decoded PNG. The file is added to `inputs`.
    fn read_texture(&self, path: &str, inputs: &mut Inputs) -> Result<Arc<Texture>, FileError>;

    /// A decoded glTF model. The file and its buffer files are added to `inputs`.
    fn read_model(&self, path: &str, inputs: &mut Inputs) -> Result<Arc<Model>, FileError>;
}

/// The files that an effect or an asset was made from, with the bytes that they had then.
#[derive(Clone, Default)]
pub struct Inputs(BTreeMap<String, Content>);

impl Inputs {
    pub fn add(&mut self, path: &str, content: Content) {
        self.0.insert(path.into(), content);
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// Whether every file has the same bytes in `files`. Nothing is decoded to find out.
    pub fn are_unchanged_in(&self, files: &impl ReadFiles) -> bool {
        self.are_unchanged(|path| files.bytes(path))
    }

    /// Whether every file has the same bytes when `read` reads it.
    pub fn are_unchanged(&self, read: impl Fn(&str) -> Content) -> bool {
        self.0.iter().all(|(path, then)| match (then, read(path)) {
            // Snapshots that derive from one another share the files that have not changed.
            (Ok(then), Ok(now)) if Arc::ptr_eq(then, &now) => true,
            (then, now) => *then == now,
        })
    }
}

impl fmt::Debug for Inputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
