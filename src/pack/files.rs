//! A pack's files, held in memory.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use super::{disk, path};
use crate::{Diagnostic, Source, diagnostic::suggestion, syntax::MAX_SOURCE_BYTES};

/// The most that a pack's files may hold together.
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 10_000;
/// No encoding of a text within its limit is longer, so a longer one need not be decoded.
pub(super) const MAX_TEXT_BYTES: usize = 2 * MAX_SOURCE_BYTES + 2;

/// A file's bytes, or why they could not be read.
pub(super) type Content = Result<Arc<[u8]>, String>;

#[derive(Clone, Default, PartialEq)]
pub(super) struct Files {
    pub contents: BTreeMap<String, Content>,
    /// The folder or archive as the user named it.
    pub label: PathBuf,
    /// The folder's canonical path, if the files came from one.
    pub root: Option<PathBuf>,
    pub lone: Option<Lone>,
}

/// An effect that was opened by itself.
#[derive(Clone, PartialEq)]
pub(super) struct Lone {
    pub path: String,
    /// The file as the user named it.
    pub label: PathBuf,
    /// Every file that it depends on, whether or not that exists.
    pub needs: BTreeSet<String>,
}

impl Files {
    /// The name by which the user can open `path`.
    pub fn shown(&self, path: &str) -> String {
        match &self.lone {
            Some(lone) if lone.path == path => lone.label.display().to_string(),
            _ => path::to_native(&self.label, path).display().to_string(),
        }
    }

    pub fn error_in(&self, path: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::in_file(&self.shown(path), message)
    }

    /// An error about the pack as a whole.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let label = self.label.display().to_string();
        Diagnostic::in_file(if label.is_empty() { "pack" } else { &label }, message)
    }

    /// Adds or replaces a file.
    pub fn insert(&mut self, name: &str, bytes: Arc<[u8]>) -> Result<(), Diagnostic> {
        let path = path::join("", name).map_err(|message| self.error(message))?;
        self.contents.insert(path, Ok(bytes));
        Ok(())
    }

    /// The path of `name`, in whatever case it was saved.
    pub fn find(&self, name: &str) -> Option<&str> {
        self.contents.keys().map(String::as_str).find(|path| path.eq_ignore_ascii_case(name))
    }

    pub fn resolve(&self, from: &str, relative: &str) -> Result<String, String> {
        let mut path = path::join(from, relative)?;
        if !path.is_ascii() && !self.contents.contains_key(&path) {
            let typed = path::composed(&path);
            path = self
                .contents
                .keys()
                .find(|it| path::composed(it) == typed)
                .cloned()
                .unwrap_or(path);
        }
        if let Some(root) = &self.root
            && !matches!(self.contents.get(&path), Some(Ok(_)))
        {
            disk::confine(root, &path)?;
        }
        Ok(path)
    }

    pub fn bytes(&self, path: &str) -> Content {
        let path = self.resolve("", path)?;
        if let Some(content) = self.contents.get(&path) {
            return content.clone();
        }
        let (Some(root), Some(_)) = (&self.root, &self.lone) else {
            return Err(missing(&path, self.contents.keys()));
        };
        disk::read(root, &path, &mut Allowance::default())?
            .unwrap_or_else(|| Err(missing(&path, &disk::neighbours(root, &path))))
    }

    pub fn source(&self, path: &str) -> Result<Source, String> {
        let bytes = self.bytes(path)?;
        if bytes.len() > MAX_TEXT_BYTES {
            return Err(format!("`{path}` holds {} bytes, over the limit of 1 MiB", bytes.len()));
        }
        Ok(Source::decode(&self.shown(path), &bytes))
    }
}

fn missing<'a>(path: &str, known: impl IntoIterator<Item = &'a String>) -> String {
    let extension = path.rfind('.').map_or("", |dot| &path[dot..]);
    let alike: Vec<_> = (known.into_iter().map(String::as_str))
        .filter(|known| path::has_extension(known, &[extension]))
        .collect();
    let name = path::file_name(path);
    let elsewhere = alike.iter().find(|known| path::file_name(known).eq_ignore_ascii_case(name));
    let hint = match elsewhere {
        Some(found) => Some(format!("did you mean `{found}`?")),
        None if extension.is_empty() || path::has_extension(path, &path::EXTENSIONS) => {
            suggestion(path, alike).map(|hint| hint.text)
        }
        None => Some(format!("a pack holds only {} files", path::EXTENSIONS.join(", "))),
    };
    let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
    format!("there is no file `{path}` in the pack{hint}")
}

/// Counts files against a pack's limits, before memory is taken for them.
#[derive(Default)]
pub(super) struct Allowance {
    files: usize,
    bytes: u64,
}

impl Allowance {
    pub fn take(&mut self, path: &str, size: u64) -> Result<(), String> {
        self.files += 1;
        self.bytes = self.bytes.saturating_add(size);
        if self.files > MAX_FILES {
            Err(format!("the pack is past the limit of {MAX_FILES} files"))
        } else if self.bytes > MAX_BYTES {
            Err(format!("`{path}` takes the pack past the limit of {} MiB", MAX_BYTES >> 20))
        } else {
            Ok(())
        }
    }
}
