//! Writing files so that each is always either old or new, and whole.

use std::{
    fs,
    io::{self, Write},
    path::Path,
    thread,
    time::Duration,
};

use tempfile::NamedTempFile;

use super::path;
use crate::{Diagnostic, Diagnostics, diagnostic::DiagnosticCode};

const PAUSES_MS: [u64; 4] = [10, 40, 150, 400];

/// Replaces or creates a file in one step: whenever the program is stopped, the file is whole, and
/// either old or new. The file keeps its permissions, and a symbolic link to it stays a link. Its
/// folder is created if need be.
///
/// # Errors
///
/// The file is read-only, or the operating system cannot write it.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let path = path.as_ref();
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let permissions = fs::metadata(&target).map(|old| old.permissions());
    // A rename would get past the flag, which version control uses to mean "not checked out".
    if permissions.as_ref().is_ok_and(|it| it.readonly()) {
        let cause = "it is read-only: make it writable, or check it out";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, cause));
    }
    let temporary = temporary(&target, bytes.as_ref())?;
    if let Ok(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    // On Windows, `persist` fails while a watcher reads the old file, which `rename` does not.
    // Both fail for the moment that a virus scanner or an indexer holds either file.
    let temporary = temporary.into_temp_path();
    for pause in if cfg!(windows) { &PAUSES_MS[..] } else { &[] } {
        if fs::rename(&temporary, &target).is_ok() {
            return Ok(());
        }
        thread::sleep(Duration::from_millis(*pause));
    }
    fs::rename(&temporary, &target)
}

/// Writes `files` under `folder`, or none of them if one is already there.
pub(super) fn write_new<'a>(
    folder: &Path,
    files: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
) -> Result<(), Diagnostics> {
    let error = |target: &Path, message| {
        Diagnostic::in_file(&target.to_string_lossy(), message).code(DiagnosticCode::File)
    };
    let targets = files.map(|(path, bytes)| (path::to_native(folder, path), bytes));
    let in_the_way: Vec<_> = (targets.clone())
        .filter(|(target, _)| target.symlink_metadata().is_ok())
        .map(|(target, _)| error(&target, "it already exists".into()).hint("choose another folder"))
        .collect();
    if !in_the_way.is_empty() {
        return Err(Diagnostics(in_the_way));
    }
    for (target, bytes) in targets {
        temporary(&target, bytes)
            .and_then(|temporary| Ok(temporary.persist_noclobber(&target)?))
            .map_err(|cause| error(&target, format!("it cannot be written: {cause}")))?;
    }
    Ok(())
}

/// A hidden file beside `target`, since a rename is atomic only within one file system.
fn temporary(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(target.with_file_name(""))?;
    // `create_new` gives an ordinary file's permissions, where a temporary one's are private.
    let mut temporary = tempfile::Builder::new()
        .make_in(target.with_file_name(""), |path| fs::File::create_new(path))?;
    temporary.write_all(bytes)?;
    temporary.as_file().sync_all()?;
    Ok(temporary)
}
