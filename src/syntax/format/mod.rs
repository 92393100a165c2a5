//! The formatter. It works on tokens, so comments and the spelling of numbers pass through.
//!
//! Where lines break is the author's choice; the formatter never wraps or joins an expression.

mod breaks;
mod spacing;

use super::{Form, MAX_SOURCE_BYTES, parse};
use crate::{Diagnostic, Diagnostics, Source, diagnostic::DiagnosticCode};

pub(super) const INDENT: &str = "    ";

/// Lays out a text file in the standard way. A RON file is checked and comes back as it is.
///
/// Comments, single blank lines, line endings and the spelling of numbers are kept, and formatting
/// the result changes nothing.
///
/// # Errors
///
/// The file's syntax errors, or that its text is over the limit of 1 MiB.
///
/// ```
/// use mizzle::{Source, syntax};
///
/// let tidy = syntax::format(&Source::new("puff.fx", "emitter puff{burst=1_200;}// big"))?;
/// assert_eq!(tidy, "emitter puff { burst = 1_200 } // big\n");
/// # Ok::<(), mizzle::Diagnostics>(())
/// ```
pub fn format(source: &Source) -> Result<String, Diagnostics> {
    parse(source)?;
    match Form::of(&source.name) {
        Form::Text => lay_out(&source.text).ok_or_else(|| too_long(source)),
        Form::Ron => Ok(source.text.to_string()),
    }
}

/// Formats valid `text`, unless that would take it over the size limit.
pub(super) fn lay_out(text: &str) -> Option<String> {
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut printer = spacing::Printer::new(&text[..text.len() - body.len()], line_ending(text));
    for token in breaks::tidied(body) {
        printer.print(token);
        if printer.length() > MAX_SOURCE_BYTES {
            return None;
        }
    }
    Some(printer.finish()).filter(|text| text.len() <= MAX_SOURCE_BYTES)
}

pub(super) fn too_long(source: &Source) -> Diagnostics {
    Diagnostic::in_file(&source.name, "the result would be over the limit of 1 MiB")
        .code(DiagnosticCode::Limit)
        .hint("move shared functions to another file and `use` it")
        .into()
}

/// How the first line of `text` ends.
pub(super) fn line_ending(text: &str) -> &'static str {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}
