//! Paths inside a pack: relative to its root, with `/` between the parts on every system.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use crate::asset::FileError;

pub(super) const MANIFEST: &str = "pack.ron";
pub(super) const TIERS: &str = "tiers.ron";
/// The files that are read from a folder. Others, such as layered originals, may lie beside them.
pub(super) const EXTENSIONS: [&str; 6] = [".fx", ".ron", ".png", ".glb", ".gltf", ".bin"];

/// The pack path that `relative` means in the file `from`.
pub(super) fn join(from: &str, relative: &str) -> Result<String, FileError> {
    // A colon would make a drive or a URL of it.
    if relative.starts_with(['/', '\\']) || relative.contains(':') {
        return Err(FileError::Absolute(relative.into()));
    }
    let mut parts: Vec<_> = from.split('/').collect();
    parts.pop();
    for part in relative.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop().ok_or_else(|| FileError::Outside(relative.into()))?;
            }
            _ => parts.push(part),
        }
    }
    if parts.is_empty() || relative.is_empty() {
        return Err(FileError::NotAFile(relative.into()));
    }
    Ok(parts.join("/"))
}

/// Converts a path that is relative to a pack's folder to a pack path, with `/` between its parts.
pub fn from_native(relative: &Path) -> String {
    relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The name in Unicode's composed form, which is how it is typed. macOS saves an `é` as an `e` and
/// an accent.
pub(super) fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// Converts a pack path to a path on disk, where `root` is the pack's folder.
pub fn to_native(root: &Path, path: &str) -> PathBuf {
    path.split('/').fold(root.into(), |folder, part| folder.join(part))
}

/// `path` without `suffix`, if it ends with that in any case.
fn strip_suffix<'a>(path: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = path.split_at_checked(path.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(stem)
}

pub(super) fn has_extension(path: &str, extensions: &[&str]) -> bool {
    extensions.iter().any(|extension| strip_suffix(path, extension).is_some())
}

/// Whether `path` is the pack's `pack.ron` or `tiers.ron`, in any case.
pub(super) fn is_settings(path: &str) -> bool {
    [MANIFEST, TIERS].iter().any(|name| name.eq_ignore_ascii_case(path))
}

/// Whether the file, or a folder above it, is hidden or an editor's scratch.
pub(super) fn is_ignored(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with(['.', '~']) || part.ends_with(['~', '#']))
}

pub(super) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The name of the effect at `path`, if it is one.
pub fn effect_name(path: &str) -> Option<&str> {
    let name = file_name(path);
    strip_suffix(name, ".fx").or_else(|| strip_suffix(name, ".fx.ron"))
}

/// The name of the scene at `path`, if it is one.
pub(super) fn scene_name(path: &str) -> Option<&str> {
    let (folder, name) = path.split_once('/')?;
    let is_scene = folder.eq_ignore_ascii_case("scenes") && effect_name(path).is_none();
    if is_scene { strip_suffix(name, ".ron") } else { None }
}
