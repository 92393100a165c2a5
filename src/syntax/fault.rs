//! Syntax errors as the readers collect them, with byte spans. Lines and columns are counted later.

use super::MAX_NESTING;
use crate::{
    Diagnostic, Diagnostics, Source,
    diagnostic::{DiagnosticCode, Edit, Hint, Span},
};

/// Past this many errors a file is probably not an effect at all.
pub(super) const MAX_FAULTS: usize = 20;

pub(super) struct Fault {
    pub span: Span,
    code: DiagnosticCode,
    message: String,
    pub hint: Hint,
}

impl Fault {
    pub fn new(span: Span, message: impl Into<String>, hint: impl Into<Hint>) -> Self {
        Self { span, code: DiagnosticCode::Syntax, message: message.into(), hint: hint.into() }
    }

    /// Translates the fault's offsets from a piece of a file to the whole file.
    pub fn relocate(&mut self, locate: impl Fn(usize) -> usize) {
        let moved = |span: Span| Span { start: locate(span.start), end: locate(span.end) };
        self.span = moved(self.span);
        if let Some((Edit::At(span), _)) = &mut self.hint.edit {
            *span = moved(*span);
        }
    }

    pub fn too_deep(span: Span) -> Self {
        let message = format!("this is nested deeper than the limit of {MAX_NESTING}");
        let hint = "give the inner part a name with `let` or `fn`";
        Self { code: DiagnosticCode::Limit, ..Self::new(span, message, hint) }
    }

    pub fn too_large(span: Span) -> Self {
        Self::new(span, "this number is too large", "the largest is about `3.4e38`")
    }
}

/// The first faults of a file, in reading order.
pub(super) fn report(source: &Source, mut faults: Vec<Fault>) -> Diagnostics {
    faults.sort_by_key(|fault| fault.span.start);
    let too_many = faults.len() > MAX_FAULTS;
    let shown = faults.into_iter().take(MAX_FAULTS);
    let mut errors: Vec<_> = shown
        .map(|fault| source.report(fault.code, fault.span, fault.message, Some(fault.hint)))
        .collect();
    if too_many {
        let message = format!("only the first {MAX_FAULTS} errors are shown");
        errors.push(Diagnostic::in_file(&source.name, message).code(DiagnosticCode::Syntax));
    }
    Diagnostics(errors)
}

/// The start of `text`, short enough to quote in a message.
pub(super) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 48;
    let line = text.lines().next().unwrap_or_default();
    let shown = &line[..line.floor_char_boundary(LONGEST)];
    if shown.len() < text.len() { format!("{shown}...") } else { shown.into() }
}
