//! Reading a folder, an archive or a lone effect from the file system.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, BufReader, ErrorKind},
    path::Path,
};

use walkdir::WalkDir;

use super::{
    archive,
    files::{Files, Lone, MAX_TEXT_BYTES, SizeLimit, missing},
    path,
};
use crate::{
    Diagnostic, Source,
    asset::{self, Content, FileError},
    diagnostic::{DiagnosticCode, suggestion},
};

/// How many entries of any kind are looked at before a folder is judged not to be a pack.
const MAX_ENTRIES: usize = 100_000;
/// How many of a lone effect's missing files get a suggestion.
const MAX_SUGGESTED: usize = 32;

/// Reads whatever is at `location`. Messages call it `label`.
pub(super) fn open(location: &Path, label: &Path) -> Result<Files, Diagnostic> {
    let refuse = |message: String| {
        Diagnostic::in_file(&label.display().to_string(), message).code(DiagnosticCode::File)
    };
    let real = location.canonicalize().map_err(|error| match error.kind() {
        ErrorKind::NotFound => {
            let name = location.file_name().unwrap_or_default().to_string_lossy();
            let beside = neighbours(&Path::new(".").join(location).with_file_name(""), &name);
            let hint = suggestion(&name, beside.iter().map(String::as_str)).map(|hint| hint.text);
            Diagnostic { hint, ..refuse("there is no such file or folder".into()) }
        }
        _ => refuse(format!("it cannot be opened: {error}")),
    })?;
    let name = real.file_name().unwrap_or_default().to_string_lossy();
    if real.is_dir() {
        folder(&real, label).map_err(refuse)
    } else if path::effect_name(&name).is_some() {
        lone(&real, label).map_err(refuse)
    } else if path::has_extension(&name, &[".fxpack"]) {
        let file =
            File::open(&real).map_err(|error| refuse(unreadable(&name, &error).to_string()))?;
        archive::read(BufReader::new(file), label)
    } else {
        Err(refuse("this is not an effect or a pack".into())
            .hint("name a `.fx` or `.fx.ron` file, a pack's folder, or a `.fxpack`"))
    }
}

fn folder(root: &Path, label: &Path) -> Result<Files, String> {
    let mut files = Files { label: label.into(), root: Some(root.into()), ..Files::default() };
    let mut limit = SizeLimit::default();
    let mut outside_links = BTreeSet::new();
    let walk = WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| {
        let path = pack_path(root, entry.path());
        if path::is_ignored(&path) {
            return false;
        }
        if entry.path_is_symlink() && entry.file_type().is_dir() && leaves_root(root, &path) {
            outside_links.insert(path);
            return false;
        }
        true
    });
    for (seen, entry) in walk.enumerate() {
        if seen == MAX_ENTRIES {
            return Err(format!("the folder is past the limit of {MAX_ENTRIES} entries"));
        }
        let path = match entry {
            Ok(entry) => pack_path(root, entry.path()),
            Err(error) => {
                let path = error.path().map(|it| pack_path(root, it)).unwrap_or_default();
                match error.io_error() {
                    Some(error)
                        if error.kind() != ErrorKind::NotFound && !path::is_ignored(&path) =>
                    {
                        return Err(unreadable(&files.shown(&path), error).to_string());
                    }
                    // A link that dangles or loops, a file that has just been removed, or scratch.
                    _ => continue,
                }
            }
        };
        if path::has_extension(&path, &path::EXTENSIONS)
            && let Some(content) = read(root, &path, &mut limit)?
        {
            files.contents.insert(path, content);
        }
    }
    Ok(Files { outside_links, ..files })
}

fn lone(file: &Path, label: &Path) -> Result<Files, String> {
    let is_pack = |folder: &&Path| settings(folder).iter().any(|name| folder.join(name).is_file());
    let root = file.ancestors().skip(1).find(is_pack).or(file.parent()).unwrap_or(file);
    let is_root =
        |folder: &&Path| Path::new(".").join(folder).canonicalize().is_ok_and(|real| real == root);
    let mut files = Files {
        contents: BTreeMap::new(),
        outside_links: BTreeSet::new(),
        label: label.ancestors().find(is_root).unwrap_or(root).into(),
        root: Some(root.into()),
        lone: Some(Lone {
            path: pack_path(root, file),
            label: label.into(),
            needs: BTreeSet::new(),
            missing: BTreeMap::new(),
            missing_at_load: BTreeSet::new(),
        }),
    };
    read_needs(&mut files)?;
    if let Some(lone) = &mut files.lone {
        lone.missing_at_load = lone.missing.keys().cloned().collect();
    }
    Ok(files)
}

/// The names of a pack's two files of settings, in whatever case they were saved in `folder`.
fn settings(folder: &Path) -> [String; 2] {
    let saved = neighbours(folder, path::MANIFEST);
    [path::MANIFEST, path::TIERS].map(|name| {
        saved.iter().find(|it| it.eq_ignore_ascii_case(name)).map_or(name, |it| it).into()
    })
}

/// Reads the files that a lone effect depends on and does not hold yet, and no others.
pub(super) fn read_needs(files: &mut Files) -> Result<(), String> {
    let Files { contents, root: Some(root), lone: Some(lone), .. } = files else { return Ok(()) };
    let mut limit = SizeLimit::default();
    let mut pending = vec![lone.path.clone()];
    // The names of the settings are looked up once, when the effect is loaded.
    if lone.needs.is_empty() {
        pending.extend(settings(root));
    } else {
        pending.extend(lone.needs.iter().filter(|path| path::is_settings(path)).cloned());
    }
    lone.needs.clear();
    lone.missing.retain(|path, _| lone.missing_at_load.contains(path));

    while let Some(path) = pending.pop() {
        if !lone.needs.insert(path.clone()) {
            continue;
        }
        if !contents.contains_key(&path) && !lone.missing_at_load.contains(&path) {
            match read(root, &path, &mut limit)? {
                Some(content) => {
                    contents.insert(path.clone(), content);
                }
                None => {
                    // Suggestions are slow to find, and nothing reports absent settings.
                    let suggests = lone.missing.len() < MAX_SUGGESTED && !path::is_settings(&path);
                    let beside = if suggests { neighbours(root, &path) } else { Vec::new() };
                    lone.missing.insert(path.clone(), missing(&path, &beside));
                }
            }
        }
        if let Some(Ok(bytes)) = contents.get(&path) {
            let named = named_files(&path, bytes);
            pending.extend(named.iter().filter_map(|name| path::join(&path, name).ok()));
        }
    }
    Ok(())
}

/// The files that the file at `path` may name. Effects are not parsed here, and may be half
/// written, so any text between two quotes that ends like a file's name counts. Reading one file
/// too many does no harm.
fn named_files(path: &str, bytes: &[u8]) -> Vec<String> {
    if path::has_extension(path, &[".glb", ".gltf"]) {
        asset::buffer_files(bytes)
    } else if path::has_extension(path, &[".fx", ".ron"]) && bytes.len() <= MAX_TEXT_BYTES {
        (Source::decode(path, bytes).text.split('"'))
            // In the RON form, a quote inside an expression has a backslash before it.
            .map(|piece| piece.trim_end_matches('\\'))
            .filter(|piece| path::has_extension(piece, &path::EXTENSIONS))
            .flat_map(|piece| [Some(piece.to_owned()), unescaped(piece)])
            .flatten()
            .collect()
    } else {
        Vec::new()
    }
}

/// What `piece` stands for inside a RON string, if it has escapes.
fn unescaped(piece: &str) -> Option<String> {
    if !piece.contains('\\') {
        return None;
    }
    ron::from_str(&format!("\"{piece}\"")).ok()
}

/// Reads one file, or gives `None` if it does not exist. Only passing the pack's limits is an error
/// here. An unreadable file is reported later, at the line that names it.
fn read(root: &Path, path: &str, limit: &mut SizeLimit) -> Result<Option<Content>, String> {
    let file = path::to_native(root, path);
    let Some(found) = fs::metadata(&file).ok().filter(fs::Metadata::is_file) else {
        return Ok(None);
    };
    if leaves_root(root, path) {
        return Ok(Some(Err(FileError::LinkOutside(path.into()))));
    }
    limit.take(path, found.len())?;
    Ok(Some(fs::read(file).map(Into::into).map_err(|error| unreadable(path, &error))))
}

/// Whether a symbolic link takes `path` out of `root`.
fn leaves_root(root: &Path, path: &str) -> bool {
    path::to_native(root, path).canonicalize().is_ok_and(|real| !real.starts_with(root))
}

/// The paths of the files in the same folder as `path`.
fn neighbours(root: &Path, path: &str) -> Vec<String> {
    let folder = path::to_native(root, path).with_file_name("");
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().take(MAX_ENTRIES);
    let mut paths: Vec<_> = entries
        .filter_map(|entry| path::join(path, entry.file_name().to_str()?).ok())
        .filter(|path| !path::is_ignored(path))
        .collect();
    paths.sort();
    paths
}

/// The first few thousand paths under `root`, which may be a whole home folder.
#[cfg(feature = "tools")]
pub(super) fn nearby(root: &Path) -> Vec<String> {
    let walk = WalkDir::new(root).max_depth(4).sort_by_file_name().into_iter();
    let kept = walk.filter_entry(|entry| !path::is_ignored(&pack_path(root, entry.path())));
    kept.flatten().take(5000).map(|entry| pack_path(root, entry.path())).collect()
}

fn pack_path(root: &Path, file: &Path) -> String {
    path::from_native(file.strip_prefix(root).unwrap_or(file))
}

fn unreadable(path: &str, error: &io::Error) -> FileError {
    FileError::Unreadable { path: path.into(), cause: error.to_string() }
}
