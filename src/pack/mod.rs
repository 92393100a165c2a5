//! Packs: effect files, their assets, the tier table and scenes, from a folder or an archive.

mod archive;
mod assets;
mod data_file;
mod disk;
mod files;
mod index;
mod manifest;
mod path;
mod ron_error;
mod scene;
mod scene_check;
#[cfg(feature = "tools")]
mod tiers_edit;
mod track;
mod tuning;
#[cfg(feature = "watch")]
mod watch;
#[cfg(feature = "watch")]
mod watch_list;
#[cfg(feature = "tools")]
mod write;

use std::{collections::BTreeMap, fmt, io::Cursor, path::Path, sync::Arc};

pub use path::{effect_name, from_native, to_native};
pub use scene::{Anchor, AnchorKey, CameraKey, Cue, Scene, Stance};
#[cfg(feature = "stage")]
pub(crate) use tiers_edit::TiersEdit;
#[cfg(feature = "tools")]
pub use tiers_edit::{TierSpans, tier_spans, tier_table_text};
pub use tuning::BudgetRange;
#[cfg(feature = "watch")]
pub use watch::Watcher;
#[cfg(feature = "tools")]
pub use write::write_atomically;

use self::{
    assets::Assets,
    files::{Files, SizeLimit},
    index::Index,
};
use crate::{
    Diagnostics, Source, Tier,
    asset::{Content, Inputs, Model, ReadFiles, Texture},
    diagnostic::suggestion,
};

pub use crate::asset::FileError;

/// The name of a tier that a pack does not have.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "there is no tier named `{name}`{}",
    hint.as_ref().map_or(String::new(), |hint| format!("; {hint}"))
)]
#[non_exhaustive]
pub struct UnknownTier {
    /// The name that was asked for.
    pub name: String,
    /// The tier that was probably meant, or the pack's tiers, in words.
    pub hint: Option<String>,
}

/// A snapshot of a pack, in memory. Files that are written later do not change it. Cloning is
/// cheap.
///
/// Loading checks `pack.ron`, `tiers.ron` and the scenes. It does not parse or compile effects.
/// Paths inside a pack are relative to its root and have `/` between their parts.
///
/// ```
/// let pack = mizzle::Pack::from_files([
///     ("pack.ron", r#"(events: {"hit": ["sparks"]})"#),
///     ("combat/sparks.fx", "emitter sparks { burst = 20 }"),
/// ])?;
/// assert_eq!(pack.effects()["sparks"], "combat/sparks.fx");
/// assert_eq!(pack.tiers()[0].name, "ultra");
/// # Ok::<(), mizzle::Diagnostics>(())
/// ```
#[derive(Clone)]
pub struct Pack(Arc<Snapshot>);

struct Snapshot {
    files: Files,
    index: Index,
    assets: Assets,
}

impl Pack {
    /// Reads a folder, a `.fxpack` or a lone effect file.
    ///
    /// A lone effect runs under the nearest folder above it that has a `pack.ron` or a
    /// `tiers.ron`, or else under the built-in tiers with its own folder as the root. Only the
    /// files that it names are read with it.
    ///
    /// # Errors
    ///
    /// The path cannot be read, is not a pack or an effect, or is past a limit; or `pack.ron`,
    /// `tiers.ron` or a scene has errors.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Diagnostics> {
        Self::new(disk::open(path.as_ref(), path.as_ref())?, None)
    }

    /// Reads the bytes of a `.fxpack`.
    ///
    /// # Errors
    ///
    /// The archive is damaged, too new or past a limit; or `pack.ron`, `tiers.ron` or a scene has
    /// errors.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Diagnostics> {
        Self::new(archive::read(Cursor::new(bytes), Path::new(""))?, None)
    }

    /// Makes a pack from pairs of a path and that file's contents.
    ///
    /// # Errors
    ///
    /// A path leaves the pack; or `pack.ron`, `tiers.ron` or a scene has errors.
    pub fn from_files(
        contents: impl IntoIterator<Item = (impl Into<String>, impl Into<Vec<u8>>)>,
    ) -> Result<Self, Diagnostics> {
        let mut files = Files::default();
        for (path, bytes) in contents {
            files.insert(&path.into(), bytes.into().into())?;
        }
        Self::new(files, None)
    }

    /// A new snapshot with one file added or replaced, such as an editor's unsaved text. For a lone
    /// effect, files that the new text names for the first time are read from disk.
    ///
    /// # Errors
    ///
    /// As for [`from_files`](Self::from_files).
    pub fn with_file(&self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<Self, Diagnostics> {
        let mut files = self.0.files.clone();
        files.insert(path, bytes.into().into())?;
        disk::read_needs(&mut files).map_err(|message| files.error(message))?;
        Self::new(files, Some(self))
    }

    /// This pack with only the effects of these names, and all of its files.
    #[cfg(feature = "tools")]
    pub(crate) fn narrowed_to(&self, effects: &[&str]) -> Self {
        let (files, mut index) = (self.0.files.clone(), self.0.index.clone());
        index.effects.retain(|name, _| effects.contains(&name.as_str()));
        Self(Arc::new(Snapshot { assets: self.0.assets.still_valid_for(&files), files, index }))
    }

    fn new(files: Files, previous: Option<&Self>) -> Result<Self, Diagnostics> {
        let kept =
            previous.map(|pack| &*pack.0).filter(|old| old.index.holds_for(&old.files, &files));
        let index = kept.map_or_else(|| Index::of(&files), |old| Ok(old.index.clone()))?;
        let assets = previous.map(|pack| pack.0.assets.still_valid_for(&files)).unwrap_or_default();
        Ok(Self(Arc::new(Snapshot { files, index, assets })))
    }

    /// The canonical path of the folder that the pack was read from, if any.
    pub fn root(&self) -> Option<&Path> {
        self.0.files.root.as_deref()
    }

    /// Every file that could be read, with its bytes, in order of path.
    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> + Clone {
        let contents = self.0.files.contents.iter();
        contents.filter_map(|(path, content)| Some((path.as_str(), content.as_deref().ok()?)))
    }

    /// The paths to offer when completing a file's name. A lone effect holds only the files that it
    /// already names, so its folder is listed as it is now. The list is not part of the snapshot:
    /// [`with_file`](Self::with_file) reads a file once the text names it.
    #[cfg(feature = "tools")]
    pub(crate) fn paths(&self) -> Vec<String> {
        match (self.root(), self.lone()) {
            (Some(root), Some(_)) => disk::nearby(root),
            _ => self.files().map(|(path, _)| path.into()).collect(),
        }
    }

    /// The path of each effect, by its name: the stem of its file.
    pub fn effects(&self) -> &BTreeMap<String, String> {
        &self.0.index.effects
    }

    /// The effect's name, if this is a lone effect file.
    pub fn lone(&self) -> Option<&str> {
        self.0.files.lone.as_ref().and(self.effects().keys().next()).map(String::as_str)
    }

    /// The pack path that the name `relative` means in the file `from`. The file need not exist.
    ///
    /// # Errors
    ///
    /// The name is empty, or leads outside the pack.
    pub fn resolve(&self, from: &str, relative: &str) -> Result<String, FileError> {
        self.0.files.resolve(from, relative)
    }

    /// The bytes of the file at `path`.
    ///
    /// # Errors
    ///
    /// The pack has no such file, or could not read it.
    pub fn bytes(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        self.0.files.bytes(path)
    }

    /// The text of the file at `path`, under the name by which the user can open it.
    ///
    /// # Errors
    ///
    /// The pack has no such file, could not read it, or the file is too large to be a source.
    pub fn source(&self, path: &str) -> Result<Source, FileError> {
        self.0.files.source(path)
    }

    /// The PNG at `path`, which is decoded once. While the file is unchanged, the snapshots that
    /// [`with_file`](Self::with_file) or a watcher derive from this one give the same `Arc`.
    ///
    /// # Errors
    ///
    /// The file is missing or cannot be decoded, or the pack's decoded assets are past their limit.
    pub fn texture(&self, path: &str) -> Result<Arc<Texture>, FileError> {
        self.0.assets.texture(&self.0.files, path, &mut Inputs::default())
    }

    /// The glTF model at `path`, which is decoded once and kept as a [`texture`](Self::texture) is.
    ///
    /// # Errors
    ///
    /// The file or one of its buffers is missing or cannot be decoded, or the pack's decoded assets
    /// are past their limit.
    pub fn model(&self, path: &str) -> Result<Arc<Model>, FileError> {
        self.0.assets.model(&self.0.files, path, &mut Inputs::default())
    }

    /// The pack's name: the one in `pack.ron`, or else the name of its folder or file.
    pub fn name(&self) -> &str {
        &self.0.index.name
    }

    /// The length of a simulation step, in seconds.
    pub fn step(&self) -> f64 {
        self.0.index.manifest.step
    }

    /// The tiers, best first. There is at least one.
    pub fn tiers(&self) -> &[Tier] {
        &self.0.index.tiers
    }

    /// The pack's tier with this name.
    ///
    /// # Errors
    ///
    /// The pack has no such tier.
    pub fn tier(&self, name: &str) -> Result<&Tier, UnknownTier> {
        self.tiers().iter().find(|tier| tier.name == name).ok_or_else(|| {
            let hint = suggestion(name, self.tiers().iter().map(|tier| tier.name.as_str()));
            UnknownTier { name: name.into(), hint: hint.map(|hint| hint.text) }
        })
    }

    /// The pack's tier that stands in for `wanted`: the tier with the same name, or else the best
    /// tier that asks no more of a machine than `wanted` does, or else the last tier.
    pub fn nearest_tier(&self, wanted: &Tier) -> &Tier {
        let tiers = self.tiers();
        let modest =
            |tier: &&Tier| tier.compute <= wanted.compute && tier.burst_cap <= wanted.burst_cap;
        let best = Tier::built_in().first() == Some(wanted);
        let named = tiers.iter().find(|tier| tier.name == wanted.name);
        named
            .or_else(|| tiers.iter().find(|tier| best || modest(tier)))
            .unwrap_or(&tiers[tiers.len() - 1])
    }

    /// Whether the two are clones of one snapshot.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The effects that run from the start.
    pub fn ambient(&self) -> &[String] {
        &self.0.index.manifest.ambient
    }

    /// The effects that each game event starts.
    pub fn events(&self) -> &BTreeMap<String, Vec<String>> {
        &self.0.index.manifest.events
    }

    /// The effects that an event starts. A name that is not an event is taken as the name of an
    /// effect.
    pub fn effects_of<'a>(&'a self, event: &'a String) -> &'a [String] {
        self.events().get(event).map_or(std::slice::from_ref(event), Vec::as_slice)
    }

    /// The scenes, by name.
    pub fn scenes(&self) -> &BTreeMap<String, Scene> {
        &self.0.index.scenes
    }

    /// The pack as the bytes of a `.fxpack`. The same files always give the same bytes.
    ///
    /// # Errors
    ///
    /// The pack is a lone effect, has a file that could not be read, or is past a limit.
    pub fn to_archive(&self) -> Result<Vec<u8>, Diagnostics> {
        let files = &self.0.files;
        if let Some(lone) = &files.lone {
            let error = files.error_in(&lone.path, "a lone effect cannot be packed");
            return Err(error.hint("pack the folder that it is in").into());
        }
        let mut limit = SizeLimit::default();
        for (path, content) in &files.contents {
            let bytes = content.as_ref().map_err(|error| error.in_file(&files.shown(path)))?;
            limit
                .take(path, bytes.len() as u64)
                .map_err(|message| files.error_in(path, message))?;
        }
        archive::write(self.files())
            .map_err(|error| files.error(format!("the archive cannot be made: {error}")).into())
    }

    /// Writes the pack's files into `folder`, which is created if need be.
    ///
    /// # Errors
    ///
    /// A file cannot be written; or a file already exists, in which case nothing is written.
    #[cfg(feature = "tools")]
    pub fn write_to(&self, folder: impl AsRef<Path>) -> Result<(), Diagnostics> {
        write::write_new(folder.as_ref(), self.files())
    }
}

impl ReadFiles for Pack {
    fn resolve(&self, from: &str, relative: &str) -> Result<String, FileError> {
        self.0.files.resolve(from, relative)
    }

    fn bytes(&self, path: &str) -> Content {
        self.0.files.bytes(path)
    }

    fn read_source(&self, path: &str, inputs: &mut Inputs) -> Result<Source, FileError> {
        inputs.add(path, self.0.files.bytes(path));
        self.0.files.source(path)
    }

    fn read_texture(&self, path: &str, inputs: &mut Inputs) -> Result<Arc<Texture>, FileError> {
        self.0.assets.texture(&self.0.files, path, inputs)
    }

    fn read_model(&self, path: &str, inputs: &mut Inputs) -> Result<Arc<Model>, FileError> {
        self.0.assets.model(&self.0.files, path, inputs)
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Pack").field("name", &self.name()))
            .field("effects", self.effects())
            .finish_non_exhaustive()
    }
}
