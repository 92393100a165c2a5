//! Which folders to watch for a pack, and which events in them matter.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use notify::{Event, EventKind, RecursiveMode, event::ModifyKind};

use super::{files::Files, path};

/// Folders are watched, never files: a watch follows the old file when an editor replaces it.
#[derive(Default, PartialEq)]
pub(super) struct WatchList {
    /// The pack's folder, if the pack is a folder that exists. It is watched recursively.
    tree: Option<PathBuf>,
    /// The files and folders whose coming, going or changing matters.
    wanted: BTreeSet<PathBuf>,
    /// The nearest existing folder above each path in `wanted`.
    parents: BTreeSet<PathBuf>,
}

impl WatchList {
    /// The list for the pack at `location`, whose `files` were last read as given.
    pub fn new(location: &Path, files: Option<&Files>) -> Self {
        let mut wanted = BTreeSet::from([real_path(location)]);
        let tree = wanted.first().filter(|path| path.is_dir()).cloned();
        if let Some(Files { root: Some(root), lone: Some(lone), .. }) = files {
            wanted.extend(lone.needs.iter().map(|need| real_path(&path::to_native(root, need))));
        }
        let parents = (wanted.iter())
            .filter_map(|path| path.ancestors().skip(1).find(|folder| folder.is_dir()))
            .map(PathBuf::from)
            .collect();
        Self { tree, wanted, parents }
    }

    pub fn folders(&self) -> BTreeMap<&Path, RecursiveMode> {
        // The parent of a pack's folder is watched only to see that folder being replaced, so a
        // parent that may not be listed is no reason to refuse the pack.
        let parents = (self.parents.iter())
            .filter(|folder| self.tree.is_none() || folder.read_dir().is_ok())
            .map(|folder| (folder.as_path(), RecursiveMode::NonRecursive));
        parents.chain(self.tree.as_deref().map(|tree| (tree, RecursiveMode::Recursive))).collect()
    }

    /// Whether `event` may have changed the pack.
    pub fn concerns(&self, event: &Event) -> bool {
        event.paths.iter().any(|changed| {
            let inside = self.tree.as_ref().and_then(|tree| changed.strip_prefix(tree).ok());
            self.wanted.iter().any(|wanted| wanted.starts_with(changed))
                || inside.map(path::from_native).is_some_and(|inside| {
                    !path::is_ignored(&inside)
                        && (path::has_extension(&inside, &path::EXTENSIONS) || !changed.is_file())
                })
        })
    }

    /// Whether `event` may have ended a watch, or left it on a folder that has moved away.
    pub fn is_broken_by(&self, event: &Event) -> bool {
        let moved = matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
        );
        let is_watched = |path| self.parents.contains(path) || self.tree.as_ref() == Some(path);
        event.need_rescan() || moved && event.paths.iter().any(is_watched)
    }
}

/// The canonical form of a path whose last parts may not exist. Events name paths in that form.
fn real_path(path: &Path) -> PathBuf {
    let from_existing = |existing: &Path| {
        let mut real = existing.canonicalize().ok()?;
        real.extend(path.strip_prefix(existing).ok()?);
        Some(real)
    };
    path.ancestors().find_map(from_existing).unwrap_or_else(|| path.into())
}
