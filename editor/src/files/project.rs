//! An open pack, kept in step with its folder.

use std::{
    collections::BTreeMap,
    fmt, fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use mizzle::{
    Diagnostic, Diagnostics, Pack,
    pack::{Watcher, from_native, tier_table_text, to_native},
};

use super::{
    Document, Resolution, Splice, TIERS, built_in,
    history::{History, Step},
    recovery::{Draft, Recovery},
};

/// How a [`Project`] watches its folder and protects unsaved edits.
#[derive(Clone)]
pub struct Setup {
    /// The folder for copies of unsaved edits, which are recovered after a crash.
    pub recovery_folder: Option<PathBuf>,
    /// Polls the files at this interval, for drives that send no notifications.
    pub polling: Option<Duration>,
    /// Called on another thread when [`Project::poll`] has something to do.
    pub wake: Arc<dyn Fn() + Send + Sync>,
}

impl Default for Setup {
    fn default() -> Self {
        Self { recovery_folder: None, polling: None, wake: Arc::new(|| ()) }
    }
}

/// A pack and the unsaved edits to it.
pub struct Project {
    pub(super) setup: Setup,
    location: Option<PathBuf>,
    /// The folder that files are saved in. The built-in pack and an archive have none.
    pub(super) root: Option<PathBuf>,
    /// The pack as it last loaded from disk.
    pub(super) base: Option<Pack>,
    /// `base` with every unsaved text that loads.
    live: Pack,
    pub(super) revision: u64,
    pub(super) documents: BTreeMap<String, Document>,
    pub(super) history: History,
    disk_errors: Vec<Diagnostic>,
    draft_errors: BTreeMap<String, Diagnostics>,
    watcher: Option<Watcher>,
    recovery: Recovery,
    recovered: bool,
}

impl Project {
    /// Opens a folder, a `.fxpack` or a lone effect. `None` opens the built-in arena.
    ///
    /// A folder whose settings or scenes are broken still opens, so that they can be mended.
    ///
    /// # Errors
    ///
    /// If `location` is not a folder and does not load, or if it cannot be watched.
    pub fn open(location: Option<&Path>, setup: Setup) -> Result<Self, Diagnostics> {
        let watcher = location.map(|path| {
            let wake = setup.wake.clone();
            match setup.polling {
                Some(interval) => Watcher::polling(path, interval, move || wake()),
                None => Watcher::new(path, move || wake()),
            }
        });
        let loaded = location.map_or_else(|| built_in::pack("arena"), Pack::load);
        let root = match (&loaded, location) {
            (Ok(pack), _) => pack.root().map(Into::into),
            (Err(_), Some(folder)) if folder.is_dir() => Some(folder.into()),
            (Err(errors), _) => return Err(errors.clone()),
        };
        let (recovery, drafts) = Recovery::start(setup.recovery_folder.as_deref(), location);
        let mut project = Self {
            setup,
            location: location.map(Into::into),
            root,
            base: None,
            live: Pack::from_files([("pack.ron", "()")])?,
            revision: 0,
            documents: BTreeMap::new(),
            history: History::default(),
            disk_errors: Vec::new(),
            draft_errors: BTreeMap::new(),
            watcher: watcher.transpose()?,
            recovery,
            recovered: !drafts.is_empty(),
        };
        for (path, Draft { saved, text }) in drafts {
            let draft = Document { text: text.into(), ..Document::read(saved.as_bytes()) };
            project.history.record(&path, draft.saved.clone(), None);
            project.documents.insert(path, draft);
        }
        project.sync_with_disk(loaded);
        Ok(project)
    }

    /// The path that was opened, or `None` for the built-in arena.
    pub fn location(&self) -> Option<&Path> {
        self.location.as_deref()
    }

    /// The folder that files are saved in, if there is one yet.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// The pack with its unsaved edits.
    pub fn pack(&self) -> &Pack {
        &self.live
    }

    /// A counter that increases whenever [`pack`](Self::pack) changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The text files, by path.
    pub fn documents(&self) -> &BTreeMap<String, Document> {
        &self.documents
    }

    /// The path and document of `tiers.ron`. For a pack without that file, the document holds the
    /// built-in table, and saving an edit to it creates the file.
    pub fn tier_table(&self) -> Option<(&str, &Document)> {
        let found = self.documents.iter().find(|(path, _)| path.eq_ignore_ascii_case(TIERS));
        found.map(|(path, document)| (path.as_str(), document))
    }

    /// The paths of the files with unsaved edits.
    pub fn unsaved(&self) -> impl Iterator<Item = &String> {
        self.documents.iter().filter(|(_, document)| document.is_unsaved()).map(|(path, _)| path)
    }

    /// Whether unsaved edits from an earlier run were recovered when the project was opened.
    pub fn was_recovered(&self) -> bool {
        self.recovered
    }

    /// What is wrong with the pack's settings and scenes.
    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let is_current = |error: &&Diagnostic| {
            let is_edited = |path| self.documents[path].is_unsaved();
            self.base.is_none() || !self.path_of(error).is_some_and(is_edited)
        };
        let drafts = self.draft_errors.values().flat_map(|errors| &errors.0);
        self.disk_errors.iter().filter(is_current).chain(drafts)
    }

    /// The path of the document that a diagnostic is about.
    pub fn path_of(&self, error: &Diagnostic) -> Option<&str> {
        let file = Path::new(&*error.file);
        let paths = self.documents.keys().filter(|path| file.ends_with(path));
        paths.max_by_key(|path| path.len()).map(String::as_str).or_else(|| {
            // A diagnostic names a lone effect as the user typed it, perhaps without its folders.
            let path = self.live.effects().get(self.live.lone()?)?;
            (Some(file) == self.location()).then_some(path.as_str())
        })
    }

    /// Applies any changes on disk that the watcher has seen.
    pub fn poll(&mut self) {
        if let Some(loaded) = self.watcher.as_ref().and_then(Watcher::poll) {
            self.sync_with_disk(loaded);
        }
    }

    /// Changes a file's text. Consecutive edits with the same `gesture` are undone together.
    pub fn edit(&mut self, path: &str, splices: &[Splice], gesture: Option<u64>) {
        let Some(document) = self.documents.get(path) else { return };
        let text = document.spliced(splices);
        self.replace(path, text.into(), gesture);
    }

    /// Makes the next edit start a new undo step.
    pub fn end_gesture(&mut self) {
        self.history.gesture = None;
    }

    /// Whether there is an edit to undo.
    pub fn can_undo(&self) -> bool {
        !self.history.undo.is_empty()
    }

    /// Whether there is an undone edit to redo.
    pub fn can_redo(&self) -> bool {
        !self.history.redo.is_empty()
    }

    /// Undoes the last edit. Returns the path of its file, and the offset at which the change ends.
    pub fn undo(&mut self) -> Option<(String, usize)> {
        self.step_history(|history| (&mut history.undo, &mut history.redo))
    }

    /// Redoes the last undone edit. Returns the same as [`undo`](Self::undo).
    pub fn redo(&mut self) -> Option<(String, usize)> {
        self.step_history(|history| (&mut history.redo, &mut history.undo))
    }

    fn step_history(
        &mut self,
        stacks: fn(&mut History) -> (&mut Vec<Step>, &mut Vec<Step>),
    ) -> Option<(String, usize)> {
        self.end_gesture();
        let (from, to) = stacks(&mut self.history);
        let Step { path, text } = from.pop()?;
        let document = self.documents.get_mut(&path)?;
        let change = Splice::between(&document.text, &text);
        to.push(Step { path: path.clone(), text: std::mem::replace(&mut document.text, text) });
        self.publish(&path);
        Some((path, change.range.start + change.text.len()))
    }

    /// Goes back to the saved text, as a step that can be undone.
    pub fn revert(&mut self, path: &str) {
        let Some(document) = self.documents.get_mut(path) else { return };
        document.saved = document.theirs.take().unwrap_or(document.saved.clone());
        let saved = document.saved.clone();
        self.replace(path, saved, None);
    }

    /// Settles a conflict. The discarded version is first written beside the file, and the path of
    /// that backup is returned.
    ///
    /// # Errors
    ///
    /// If the backup cannot be written, or the changes cannot be merged.
    pub fn resolve(&mut self, path: &str, how: Resolution) -> Result<Option<String>, String> {
        let Some(document) = self.documents.get(path) else { return Ok(None) };
        let (Some(theirs), mine) = (document.theirs.clone(), document.text.clone()) else {
            return Ok(None);
        };
        let (kept, discarded) = match how {
            Resolution::KeepMine => (mine, Some(("disk", &theirs))),
            Resolution::TakeTheirs => (theirs.clone(), Some(("unsaved", &document.text))),
            Resolution::Merge => (document.merged().ok_or("the changes overlap")?.into(), None),
        };
        let backup =
            discarded.map(|(label, text)| self.write_backup(path, label, text)).transpose()?;
        if let Some(document) = self.documents.get_mut(path) {
            document.saved = theirs;
            document.theirs = None;
        }
        self.replace(path, kept, None);
        Ok(backup.flatten())
    }

    /// Reverts every file with unsaved edits.
    pub fn revert_all(&mut self) {
        for path in self.unsaved().cloned().collect::<Vec<_>>() {
            self.revert(&path);
        }
    }

    /// Waits for the copy of unsaved work to reach the disk, before the program ends.
    pub fn finish(&mut self) {
        self.recovery.finish();
    }

    fn replace(&mut self, path: &str, text: Arc<str>, gesture: Option<u64>) {
        let Some(document) = self.documents.get_mut(path) else { return };
        if document.text != text {
            self.history.record(path, std::mem::replace(&mut document.text, text), gesture);
            self.publish(path);
        }
        self.save_drafts();
    }

    /// Puts a document's text into the live pack, or records why the pack refuses it.
    fn publish(&mut self, path: &str) {
        self.save_drafts();
        self.draft_errors.remove(path);
        let (Some(document), Some(_)) = (self.documents.get(path), &self.base) else {
            return;
        };
        match self.live.with_file(path, document.bytes()) {
            Ok(pack) => {
                self.live = pack;
                self.revision += 1;
            }
            Err(errors) => {
                self.draft_errors.insert(path.into(), errors);
            }
        }
    }

    pub(super) fn save_drafts(&self) {
        let draft = |path: &String| {
            let Document { saved, text, .. } = &self.documents[path];
            (path.clone(), Draft { saved: saved.to_string(), text: text.to_string() })
        };
        self.recovery.keep(self.unsaved().map(draft).collect());
    }

    /// Reads the pack without waiting for the watcher, after the editor itself has changed the
    /// folder.
    pub(super) fn reload(&mut self) {
        if let Some(location) = &self.location {
            self.sync_with_disk(Pack::load(location));
        }
    }

    pub(super) fn sync_with_disk(&mut self, loaded: Result<Pack, Diagnostics>) {
        let mut paths: Vec<_> = self.documents.keys().cloned().collect();
        let snapshot = loaded.as_ref().ok().cloned();
        self.disk_errors.clear();
        match loaded {
            Ok(pack) => {
                paths.extend(pack.files().map(|(path, _)| path.into()));
                self.base = Some(pack);
            }
            Err(errors) => {
                paths.extend(errors.0.iter().filter_map(|error| self.path_in_root(&error.file)));
                self.disk_errors = errors.0;
            }
        }
        paths.retain(|path| [".fx", ".ron"].iter().any(|end| path.to_lowercase().ends_with(end)));
        paths.sort();
        paths.dedup();
        for path in &paths {
            let seen = snapshot.as_ref().and_then(|pack| pack.bytes(path).ok());
            let known = self.documents.get(path).filter(|it| !it.missing && !it.has_conflict());
            if seen.zip(known).is_none_or(|(seen, it)| *seen != it.encoding.encode(&it.saved)) {
                self.sync_file(path);
            }
        }

        let Some(base) = self.base.clone() else { return };
        if self.tier_table().is_none() {
            let table = tier_table_text(base.tiers());
            self.documents.insert(
                TIERS.into(),
                Document { missing: true, ..Document::read(table.as_bytes()) },
            );
        }
        self.live = base;
        self.revision += 1;
        self.draft_errors.clear();
        for path in self.unsaved().cloned().collect::<Vec<_>>() {
            self.publish(&path);
        }
        self.save_drafts();
    }

    /// Compares one document with its file. The file itself is read, since the watcher's snapshot
    /// may be from before the editor's own last save.
    pub(super) fn sync_file(&mut self, path: &str) {
        let bytes = match (self.file(path), &self.base) {
            (Some(file), _) => fs::read(file).ok(),
            (None, base) => base.as_ref().and_then(|base| Some(base.bytes(path).ok()?.to_vec())),
        };
        match (self.documents.get_mut(path), bytes) {
            (Some(document), Some(bytes)) => {
                let before = document.text.clone();
                document.update_from_disk(&bytes);
                if document.text != before {
                    self.history.record(path, before, None);
                }
            }
            (None, Some(bytes)) => {
                self.documents.insert(path.into(), Document::read(&bytes));
            }
            (Some(document), None) if document.is_unsaved() => document.missing = true,
            (Some(document), None) if !document.missing => {
                self.documents.remove(path);
                self.history.forget(path);
            }
            (_, None) => {}
        }
    }

    pub(super) fn file(&self, path: &str) -> Option<PathBuf> {
        Some(to_native(self.root()?, path))
    }

    fn path_in_root(&self, shown: &str) -> Option<String> {
        let inside = Path::new(shown).strip_prefix(self.location()?).ok()?;
        Some(from_native(inside))
    }
}

impl fmt::Debug for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Setup")
            .field("recovery_folder", &self.recovery_folder)
            .field("polling", &self.polling)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Project")
            .field("location", &self.location)
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}
