//! Converts between paths and `file:` URIs.

use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_');

/// The file that `uri` names, with links resolved as far as it exists.
pub fn to_path(uri: &Uri) -> Option<PathBuf> {
    let rest = percent_decode_str(uri.0.strip_prefix("file:")?).decode_utf8().ok()?;
    let rest = rest.strip_prefix("//").filter(|local| local.starts_with('/')).unwrap_or(&rest);
    let has_drive = cfg!(windows) && rest.as_bytes().get(2) == Some(&b':');
    let path = Path::new(if has_drive { &rest[1..] } else { rest });
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    Some(path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| path.into()))
}

pub fn from_path(path: &Path) -> Uri {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    // Canonical paths on Windows start with `\\?\`.
    let path = path.replace("//?/UNC/", "//").replace("//?/", "");
    let authority = if path.starts_with("//") {
        ""
    } else if path.starts_with('/') {
        "//"
    } else {
        "///"
    };
    format!("file:{authority}{}", utf8_percent_encode(&path, ESCAPED)).into()
}
