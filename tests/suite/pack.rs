//! Packs: folders, lone effects, archives, and the RON files in them.

mod archives;
mod folders;
mod scenes;
mod settings;

use std::{fs, path::Path};

use mizzle::Pack;
use tempfile::TempDir;

pub const SPARKS: &str = "emitter sparks { burst = 20 }";

/// Writes a file under `root`, with the folders that it needs.
pub fn write(root: &Path, path: &str, bytes: impl AsRef<[u8]>) {
    let file = root.join(path);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, bytes).unwrap();
}

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        write(root.path(), path, text);
    }
    root
}

fn paths(pack: &Pack) -> Vec<&str> {
    pack.files().map(|(path, _)| path).collect()
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, impl ToString>, words: &str) {
    let Err(error) = result else { panic!("accepted, instead of saying {words:?}") };
    assert!(error.to_string().contains(words), "lacks {words:?}:\n{}", error.to_string());
}

/// The line and column of the `§` in `text`.
pub fn marked_place(text: &str) -> (usize, usize) {
    let before = &text[..text.find('§').unwrap()];
    let line = before.matches('\n').count() + 1;
    let column = before.rsplit('\n').next().unwrap().chars().count() + 1;
    (line, column)
}

/// Checks that `text`, beside the effect `sparks`, has one error, which starts at its `§` and
/// renders with `words`.
#[track_caller]
fn assert_error(path: &str, text: &str, words: &str) {
    let (line, column) = marked_place(text);
    let files = [(path, &*text.replace('§', "")), ("sparks.fx", SPARKS)];
    let errors = Pack::from_files(files).expect_err(text);
    let places: Vec<_> = errors.0.iter().map(|error| (error.line, error.column)).collect();
    assert_eq!(places, [(line, column)], "{text}\n{errors}");
    assert_eq!(Path::new(&*errors.0[0].file), Path::new(path));
    assert!(errors.to_string().contains(words), "{text}\nlacks {words:?}:\n{errors}");
}
