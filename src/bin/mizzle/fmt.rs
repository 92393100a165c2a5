//! `mizzle fmt`.

use std::{
    io::{self, Read},
    path::{Path, PathBuf},
};

use mizzle::{Diagnostic, Diagnostics, syntax};
use walkdir::WalkDir;

use crate::{
    failure::{self, Failure, Outcome, error_in},
    output,
    text_file::{EFFECT_ENDINGS, TextFile},
};

/// Lay out effect files in the standard way, in place
#[derive(clap::Args)]
pub struct Arguments {
    /// Effect files or folders; `-` formats standard input to standard output
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing; list the files that would change, and fail if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(Arguments { paths, check }: Arguments) -> Outcome {
    let (mut errors, mut all_formatted) = (Vec::new(), true);
    for found in paths.iter().flat_map(|path| effect_files(path)) {
        match found.map_err(Failure::from).and_then(|path| format(&path, check)) {
            Ok(was_formatted) => all_formatted &= was_formatted,
            Err(Failure::Diagnostics(Diagnostics(found))) => errors.extend(found),
            Err(other) => return Err(other),
        }
    }
    failure::fail_if_any(errors)?;
    if check && !all_formatted { Err(Failure::Reported) } else { Ok(()) }
}

/// Returns whether the file was already formatted.
fn format(path: &Path, check: bool) -> Outcome<bool> {
    let is_piped = path == "-";
    let file = if is_piped { standard_input()? } else { TextFile::read(path)? };
    let formatted = syntax::format(&file.source)?;
    let was_formatted = *formatted == *file.source.text;
    if is_piped && !check {
        output::print(&formatted)?;
    } else if !was_formatted {
        if !check {
            output::write_file(path, &file.encode(&formatted))?;
        }
        output::print(format!("{}\n", path.display()))?;
    }
    Ok(was_formatted)
}

fn standard_input() -> Result<TextFile, Diagnostic> {
    const NAME: &str = "standard input";
    let mut bytes = Vec::new();
    io::stdin()
        .read_to_end(&mut bytes)
        .map_err(|why| Diagnostic::in_file(NAME, why.to_string()))?;
    TextFile::decode(NAME, &bytes)
}

/// The effect files under a folder, without hidden ones; or else the path itself.
fn effect_files(path: &Path) -> Vec<Result<PathBuf, Diagnostic>> {
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let shown = WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['.', '~'])
    });
    let effects = shown.filter_map(|entry| match entry {
        Ok(entry) => (entry.file_type().is_file()
            && output::ends_with(entry.path(), EFFECT_ENDINGS))
        .then(|| Ok(entry.into_path())),
        Err(why) => Some(Err(error_in(why.path().unwrap_or(path), &why))),
    });
    effects.collect()
}
