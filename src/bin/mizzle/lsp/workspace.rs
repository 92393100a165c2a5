//! The open documents, and the pack that each belongs to.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use lsp_types::{PublishDiagnosticsParams, Uri};
use mizzle::{Diagnostics, Pack, assist, pack::from_native};

use super::{diagnostics::Published, line_index::LineIndex, uri};
use crate::{output::ends_with, text_file::EFFECT_ENDINGS};

/// The name of a buffer that has no file yet.
const UNTITLED: &str = "untitled.fx";

#[derive(Default)]
pub struct Workspace {
    /// By URI, as the client spells it.
    documents: BTreeMap<String, Document>,
}

pub struct Document {
    pub text: Arc<str>,
    version: i32,
    file: Option<PathBuf>,
    last_check: LastCheck,
}

/// What a document was last checked with, and the result.
#[derive(Default)]
struct LastCheck {
    text: Arc<str>,
    /// `None` if the pack did not load. Holding the pack keeps its textures and models decoded.
    pack: Option<Pack>,
    diagnostics: Vec<Published>,
}

impl Document {
    /// Whether this is an effect, as opposed to a pack's settings or a scene.
    pub fn is_effect(&self) -> bool {
        let is_data = |file: &Path| ends_with(file, &[".ron"]) && !ends_with(file, EFFECT_ENDINGS);
        !self.file.as_deref().is_some_and(is_data)
    }

    /// A pack of this document alone, with the built-in tiers, and the document's path in it.
    pub fn lone_pack(&self) -> Result<(Pack, String), Diagnostics> {
        let named = self.file.as_deref().filter(|file| ends_with(file, EFFECT_ENDINGS));
        let name = named.and_then(|file| file.file_name()?.to_str()).unwrap_or(UNTITLED);
        Ok((Pack::from_files([(name, &*self.text)])?, name.into()))
    }

    /// The diagnostics that were last published. There are none between an edit and the next
    /// check, since their fixes would land on the wrong text.
    pub fn diagnostics(&self) -> std::slice::Iter<'_, Published> {
        if self.last_check.text == self.text {
            self.last_check.diagnostics.iter()
        } else {
            [].iter()
        }
    }

    /// Checks the document in its freshly `loaded` pack. Returns false, and does no work, if no
    /// file of the pack has changed since the last check.
    fn check(&mut self, loaded: Result<(Pack, String), Diagnostics>) -> bool {
        let (pack, found) = match loaded {
            Ok((pack, _))
                if self.last_check.pack.as_ref().is_some_and(|it| same_files(it, &pack)) =>
            {
                return false;
            }
            Ok((pack, path)) => {
                let pack = self.with_decoded_assets(pack, &path);
                let found = assist::diagnose(&pack, &path);
                (Some(pack), found)
            }
            Err(errors) => (None, errors),
        };
        let lines = LineIndex::new(&self.text);
        let diagnostics =
            found.0.iter().map(|it| Published::new(it, &lines, self.file.as_deref())).collect();
        self.last_check = LastCheck { text: self.text.clone(), pack, diagnostics };
        true
    }

    /// A pack with the files of `fresh`. If only this document has changed since the last check,
    /// it is derived from that check's pack, so that textures and models are not decoded again.
    fn with_decoded_assets(&self, fresh: Pack, path: &str) -> Pack {
        let derived =
            self.last_check.pack.as_ref().and_then(|it| it.with_file(path, &*self.text).ok());
        derived.filter(|derived| same_files(derived, &fresh)).unwrap_or(fresh)
    }
}

fn same_files(a: &Pack, b: &Pack) -> bool {
    a.files().eq(b.files())
}

impl Workspace {
    /// Opens a document, or replaces the text of an open one.
    pub fn set_text(&mut self, uri: Uri, text: &str, version: i32) {
        let last_check = self.documents.remove(&uri.0).map(|it| it.last_check).unwrap_or_default();
        let file = uri::to_path(&uri);
        self.documents.insert(uri.0, Document { text: text.into(), version, file, last_check });
    }

    pub fn close(&mut self, uri: &Uri) {
        self.documents.remove(&uri.0);
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(&uri.0)
    }

    /// The URI of a file. An open file keeps the client's spelling, or it would be opened twice.
    pub fn uri_of(&self, file: &Path) -> Uri {
        let open = self.documents.iter().find(|(_, it)| it.file.as_deref() == Some(file));
        open.map_or_else(|| uri::from_path(file), |(uri, _)| uri.as_str().into())
    }

    /// The document's pack with all unsaved text in it, and the document's path in that pack.
    pub fn pack_of(&self, document: &Document) -> Result<(Pack, String), Diagnostics> {
        let Some(file) = &document.file else { return document.lone_pack() };
        let Some(location) = pack_location(file) else { return document.lone_pack() };
        let mut pack = Pack::load(location)?;
        let root = pack.root().unwrap_or(location).to_owned();
        let path_of = |file: &Path| file.strip_prefix(&root).ok().map(from_native);
        let Some(own_path) = path_of(file) else { return document.lone_pack() };
        let mut unsaved: Vec<_> = (self.documents.values())
            .filter_map(|open| Some((path_of(open.file.as_deref()?)?, &*open.text)))
            .collect();
        // Unsaved text may `use` another open file, which the pack holds only once that text is in.
        let is_needed = |pack: &Pack, path: &str| {
            path == own_path || pack.files().any(|(held, _)| held == path)
        };
        while let Some(next) = unsaved.iter().position(|(path, _)| is_needed(&pack, path)) {
            let (path, text) = unsaved.swap_remove(next);
            pack = pack.with_file(&path, text)?;
        }
        Ok((pack, own_path))
    }

    /// Checks each document whose pack has changed, and returns the diagnostics to publish.
    pub fn check(&mut self) -> Vec<PublishDiagnosticsParams> {
        let packs: Vec<_> = self.documents.values().map(|it| self.pack_of(it)).collect();
        let mut reports = Vec::new();
        for ((uri, document), loaded) in self.documents.iter_mut().zip(packs) {
            if document.check(loaded) {
                reports.push(PublishDiagnosticsParams {
                    uri: uri.as_str().into(),
                    version: Some(document.version),
                    diagnostics: document.diagnostics().map(|it| it.diagnostic.clone()).collect(),
                });
            }
        }
        reports
    }
}

/// What to load for `file`: a saved effect itself, which brings only the files that it names, or
/// else the nearest pack folder above it.
fn pack_location(file: &Path) -> Option<&Path> {
    if !ends_with(file, &[".fx", ".ron"]) {
        return None;
    }
    if file.is_file() && ends_with(file, EFFECT_ENDINGS) {
        return Some(file);
    }
    file.ancestors().find(|it| it.join("pack.ron").is_file() || it.join("tiers.ron").is_file())
}
