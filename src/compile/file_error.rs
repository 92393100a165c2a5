//! Reporting a file that an effect names and cannot have.

use crate::{asset::FileError, diagnostic::Hint};

/// The message and the hint for the name `written`, which stands in the file `from`.
pub fn describe(error: FileError, from: &str, written: &str) -> (String, Option<Hint>) {
    let FileError::Missing { path, nearest, hint } = error else {
        return (error.to_string(), None);
    };
    let hint = match nearest {
        Some(nearest) => Some(Hint::did_you_mean(written, &relative_path(from, &nearest))),
        None => hint.map(Hint::from),
    };
    (FileError::Missing { path, nearest: None, hint: None }.to_string(), hint)
}

/// The name by which the file `from` reaches the file `to`.
fn relative_path(from: &str, to: &str) -> String {
    let folders = |path| str::split_inclusive(path, '/').filter(|part| part.ends_with('/'));
    let shared = folders(from).zip(folders(to)).take_while(|(a, b)| a == b);
    let shared_bytes: usize = shared.map(|(folder, _)| folder.len()).sum();
    "../".repeat(from[shared_bytes..].matches('/').count()) + &to[shared_bytes..]
}
