//! A pack's files, held in memory.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use super::path;
use crate::{
    Diagnostic, Source,
    asset::{Content, FileError},
    diagnostic::{DiagnosticCode, nearest_name, suggestion},
    syntax::MAX_SOURCE_BYTES,
};

/// The most that a pack's files may hold together.
const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 10_000;
/// In any encoding, a longer file decodes to more than the limit on a source, so it is refused
/// without decoding.
pub(super) const MAX_TEXT_BYTES: usize = 2 * MAX_SOURCE_BYTES + 2;

/// The files of a pack. No method reads the disk, so the answers never change.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Files {
    pub contents: BTreeMap<String, Content>,
    /// The folder or archive as the user named it.
    pub label: PathBuf,
    /// The folder's canonical path, if the files came from one.
    pub root: Option<PathBuf>,
    /// The folders that were left out because they are symbolic links to somewhere outside `root`.
    pub outside_links: BTreeSet<String>,
    pub lone: Option<Lone>,
}

/// An effect that was opened by itself.
#[derive(Clone, PartialEq)]
pub(super) struct Lone {
    pub path: String,
    /// The file as the user named it.
    pub label: PathBuf,
    /// Every file that the effect depends on, whether or not the file exists.
    pub needs: BTreeSet<String>,
    /// The needed files that did not exist, each with an error that suggests a file beside it.
    pub missing: BTreeMap<String, FileError>,
    /// The needed files that did not exist when the effect was loaded. A derived snapshot does not
    /// look for them again.
    pub missing_at_load: BTreeSet<String>,
}

impl Files {
    /// The name by which the user can open `path`.
    pub fn shown(&self, path: &str) -> String {
        match &self.lone {
            Some(lone) if lone.path == path => lone.label.display().to_string(),
            _ => path::to_native(&self.label, path).display().to_string(),
        }
    }

    /// An error about the whole file at `path`.
    pub fn error_in(&self, path: &str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::in_file(&self.shown(path), message).code(DiagnosticCode::File)
    }

    /// An error about the pack as a whole.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        let label = self.label.display().to_string();
        Diagnostic::in_file(if label.is_empty() { "pack" } else { &label }, message)
            .code(DiagnosticCode::File)
    }

    /// Adds or replaces a file.
    pub fn insert(&mut self, name: &str, bytes: Arc<[u8]>) -> Result<(), Diagnostic> {
        let path = path::join("", name).map_err(|error| self.error(error.to_string()))?;
        self.contents.insert(path, Ok(bytes));
        Ok(())
    }

    /// The path of `name`, in whatever case it was saved.
    pub fn find(&self, name: &str) -> Option<&str> {
        self.contents.keys().map(String::as_str).find(|path| path.eq_ignore_ascii_case(name))
    }

    pub fn resolve(&self, from: &str, relative: &str) -> Result<String, FileError> {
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
        let is_behind =
            |link: &String| path.strip_prefix(link).is_some_and(|rest| rest.starts_with('/'));
        match self.contents.get(&path) {
            Some(Err(error @ FileError::LinkOutside(_))) => Err(error.clone()),
            None if self.outside_links.iter().any(is_behind) => Err(FileError::LinkOutside(path)),
            _ => Ok(path),
        }
    }

    pub fn bytes(&self, path: &str) -> Content {
        let path = self.resolve("", path)?;
        if let Some(content) = self.contents.get(&path) {
            return content.clone();
        }
        let known = self.lone.as_ref().and_then(|lone| lone.missing.get(&path));
        Err(known.cloned().unwrap_or_else(|| missing(&path, self.contents.keys())))
    }

    pub fn source(&self, path: &str) -> Result<Source, FileError> {
        let bytes = self.bytes(path)?;
        if bytes.len() > MAX_TEXT_BYTES {
            return Err(FileError::TextTooLarge { path: path.into(), bytes: bytes.len() });
        }
        Ok(Source::decode(&self.shown(path), &bytes))
    }
}

/// The error for a `path` that is not among the `known` paths.
pub(super) fn missing<'a>(path: &str, known: impl IntoIterator<Item = &'a String>) -> FileError {
    let extension = path.rfind('.').map_or("", |dot| &path[dot..]);
    let alike: Vec<_> = (known.into_iter().map(String::as_str))
        .filter(|known| path::has_extension(known, &[extension]))
        .collect();
    let name = path::file_name(path);
    let elsewhere = alike.iter().find(|known| path::file_name(known).eq_ignore_ascii_case(name));
    let nearest = elsewhere.copied().or_else(|| nearest_name(path, alike.iter().copied()));
    let hint = match nearest {
        Some(nearest) => Some(format!("did you mean `{nearest}`?")),
        None if extension.is_empty() || path::has_extension(path, &path::EXTENSIONS) => {
            suggestion(path, alike).map(|hint| hint.text)
        }
        None => Some(format!("a pack holds only {} files", path::EXTENSIONS.join(", "))),
    };
    FileError::Missing { path: path.into(), nearest: nearest.map(Into::into), hint }
}

/// Counts files against a pack's limits, before memory is taken for them.
#[derive(Default)]
pub(super) struct SizeLimit {
    files: usize,
    bytes: u64,
}

impl SizeLimit {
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
