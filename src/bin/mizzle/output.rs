//! Results go to standard output or a file, and messages to standard error.

use std::{
    fmt::Display,
    io::{self, BufWriter, ErrorKind, Write},
    path::Path,
};

use mizzle::{Diagnostic, pack::write_atomically};

use crate::failure::{Failure, Outcome, error_in};

pub fn print(text: impl Display) -> Outcome {
    print_with(|out| write!(out, "{text}"))
}

/// A broken pipe is not an error, since a reader such as `head` may close it early.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::Failed(format!("the result cannot be written: {error}")))
        }
        _ => Ok(()),
    }
}

pub fn note(message: impl Display) {
    // With standard error closed there is nowhere left to complain.
    writeln!(io::stderr(), "{message}").ok();
}

/// Writes a file atomically, and creates any missing folders.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    write_atomically(path, bytes)
        .map_err(|cause| error_in(path, format!("it cannot be written: {cause}")))
}

/// Whether the file's name ends with one of `endings`, in any case.
pub fn ends_with(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// Refuses an output of the wrong kind, so that a typing mistake cannot overwrite some other file.
pub fn expect_ending(path: &Path, endings: &[&str]) -> Outcome {
    if ends_with(path, endings) {
        return Ok(());
    }
    let (path, endings) = (path.display(), endings.join(" or "));
    Err(Failure::Usage(format!("the output `{path}` must end in {endings}")))
}

/// `1 effect`, `2 effects`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
