//! The errors and warnings of one effect, and how an editor offers their fixes.

use crate::{Diagnostic, Diagnostics, Pack, diagnostic::Span};

/// The errors and warnings of the effect at `path` in `pack`, on every tier. No other effect is
/// compiled, and a file that is not an effect has none.
pub fn diagnose(pack: &Pack, path: &str) -> Diagnostics {
    match pack.effects().iter().find(|(_, file)| *file == path) {
        Some((name, _)) => crate::tools::diagnose(&pack.narrowed_to(&[name])),
        None => Diagnostics::default(),
    }
}

/// A diagnostic's fix as an edit to the current text of its file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct QuickFix {
    /// What a menu or a button calls the edit, such as "Change to \`burst\`".
    pub title: String,
    /// The bytes to replace.
    pub span: Span,
    /// The new text.
    pub replacement: String,
}

impl QuickFix {
    /// The fix of `diagnostic` for its file's `text`. `None` if the diagnostic has no fix, or if
    /// the line that it marks has changed since, so that the edit would land on other text.
    pub fn new(diagnostic: &Diagnostic, text: &str) -> Option<Self> {
        let fix = diagnostic.fix.as_ref()?;
        let marked_line = text.lines().nth(diagnostic.line.checked_sub(1)?).unwrap_or_default();
        if marked_line != &*diagnostic.source_line {
            return None;
        }
        let span = fix.span_in(text)?;
        let title = match (text[span.range()].trim(), fix.replacement.trim()) {
            (old, "") => format!("Remove `{old}`"),
            ("", new) => format!("Insert `{new}`"),
            (_, new) => format!("Change to `{new}`"),
        };
        Some(Self { title, span, replacement: fix.replacement.clone() })
    }
}
