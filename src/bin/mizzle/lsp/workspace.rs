//! The open documents, and the pack that each stands in.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use mizzle::{Diagnostics, Pack, pack::from_native};
use serde_json::{Value, json};

use super::{diagnostics, uri};
use crate::{output::ends_with, text_file::EFFECT_ENDINGS};

/// The name of a buffer that is no file yet.
const UNTITLED: &str = "untitled.fx";

#[derive(Default)]
pub struct Workspace {
    documents: BTreeMap<String, Document>,
}

pub struct Document {
    pub text: String,
    version: Value,
    file: Option<PathBuf>,
    /// Its pack when it was last checked, which also keeps textures and models decoded.
    checked: Option<Pack>,
}

impl Document {
    /// Whether it is an effect, as opposed to a pack's settings or a scene.
    pub fn is_effect(&self) -> bool {
        let is_data = |file: &Path| ends_with(file, &[".ron"]) && !ends_with(file, EFFECT_ENDINGS);
        !self.file.as_deref().is_some_and(is_data)
    }

    /// The document by itself, under the built-in tiers.
    pub fn alone(&self) -> Result<(Pack, String), Diagnostics> {
        let named = self.file.as_deref().filter(|file| ends_with(file, EFFECT_ENDINGS));
        let name = named.and_then(|file| file.file_name()?.to_str()).unwrap_or(UNTITLED);
        Ok((Pack::from_files([(name, self.text.as_str())])?, name.into()))
    }
}

impl Workspace {
    pub fn edit(&mut self, uri: &str, text: &str, version: &Value) {
        let checked = self.documents.remove(uri).and_then(|document| document.checked);
        let (text, version, file) = (text.into(), version.clone(), uri::to_path(uri));
        self.documents.insert(uri.into(), Document { text, version, file, checked });
    }

    pub fn close(&mut self, uri: &str) {
        self.documents.remove(uri);
    }

    pub fn document(&self, uri: &str) -> Option<&Document> {
        self.documents.get(uri)
    }

    /// The editor's own spelling of a file that it has open, or else ours.
    pub fn uri_of(&self, file: &Path) -> String {
        let open = self.documents.iter().find(|(_, it)| it.file.as_deref() == Some(file));
        open.map_or_else(|| uri::from_path(file), |(uri, _)| uri.clone())
    }

    /// The document's pack with all unsaved text in it, and the document's path there.
    pub fn pack_of(&self, document: &Document) -> Result<(Pack, String), Diagnostics> {
        let Some(file) = &document.file else { return document.alone() };
        let is_root = |it: &&Path| it.join("pack.ron").is_file() || it.join("tiers.ron").is_file();
        let is_saved_effect = file.is_file() && ends_with(file, EFFECT_ENDINGS);
        let location = if is_saved_effect { Some(&**file) } else { file.ancestors().find(is_root) };
        let Some(location) = location.filter(|_| ends_with(file, &[".fx", ".ron"])) else {
            return document.alone();
        };
        let mut pack = Pack::load(location)?;
        let root = pack.root().unwrap_or(location).to_owned();
        let path_of = |file: &Path| file.strip_prefix(&root).ok().map(from_native);
        let Some(own) = path_of(file) else { return document.alone() };
        let open = self
            .documents
            .values()
            .filter_map(|it| Some((path_of(it.file.as_deref()?)?, &it.text)));
        let mut unsaved: Vec<_> = open.collect();
        // Unsaved text may `use` another open file, which the pack holds only from then on.
        let matters =
            |pack: &Pack, path: &str| path == own || pack.files().any(|(held, _)| held == path);
        while let Some(next) = unsaved.iter().position(|(path, _)| matters(&pack, path)) {
            let (path, text) = unsaved.swap_remove(next);
            pack = pack.with_file(&path, text.as_str())?;
        }
        Ok((pack, own))
    }

    /// Reports on each document whose pack has changed since its last report.
    pub fn check(&mut self) -> Vec<Value> {
        let packs: Vec<_> = self.documents.values().map(|it| self.pack_of(it)).collect();
        let mut reports = Vec::new();
        for ((uri, document), found) in self.documents.iter_mut().zip(packs) {
            let found = found.map(|(pack, path)| (warmed(pack, document, &path), path));
            let earlier = document.checked.take();
            document.checked = found.as_ref().ok().map(|(pack, _)| pack.clone());
            if earlier.zip(document.checked.as_ref()).is_some_and(|(a, b)| a.files().eq(b.files()))
            {
                continue;
            }
            let errors = match found {
                Ok((pack, path)) if document.is_effect() => diagnostics::errors(&pack, &path),
                Ok(_) => Vec::new(),
                Err(Diagnostics(errors)) => errors,
            };
            let shown = diagnostics::show(&errors, &document.text, document.file.as_deref());
            reports.push(json!({"uri": uri, "version": document.version, "diagnostics": shown}));
        }
        reports
    }
}

/// The same files as `fresh`, with the assets already decoded if only `path` has changed.
fn warmed(fresh: Pack, document: &Document, path: &str) -> Pack {
    let updated = (document.checked.as_ref())
        .and_then(|earlier| earlier.with_file(path, document.text.as_str()).ok());
    updated.filter(|updated| updated.files().eq(fresh.files())).unwrap_or(fresh)
}
