//! The library's diagnostics and fixes, in the protocol's types.

use std::path::Path;

use lsp_types::{
    self as lsp, CodeAction, CodeActionKind, DiagnosticRelatedInformation, DiagnosticSeverity,
    Location, Position, Range, TextEdit, Uri, WorkspaceEdit,
};
use mizzle::{
    Diagnostic,
    assist::QuickFix,
    error::{Severity, Span},
};

use super::{line_index::LineIndex, uri};

/// A diagnostic as it is published for one document.
pub struct Published {
    pub diagnostic: lsp::Diagnostic,
    /// The title of the quick fix, and its edit to the same document.
    fix: Option<(String, TextEdit)>,
}

impl Published {
    /// Places `found` in the document at `file`, whose text `lines` indexes. A diagnostic about
    /// another file goes where this document names that file, or else on its first line.
    pub fn new(found: &Diagnostic, lines: &LineIndex, file: Option<&Path>) -> Self {
        let severity = match found.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
        };
        let diagnostic_at = |span: Option<Span>, prefix: &str| {
            let hint =
                found.hint.as_ref().map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
            lsp::Diagnostic {
                range: lines.range(span.unwrap_or(lines.first_line())),
                severity: Some(severity),
                code: Some(found.code.to_string().into()),
                source: Some("mizzle".into()),
                message: format!("{prefix}{}{hint}", found.message).into(),
                ..Default::default()
            }
        };

        // Only a document that is checked without a folder has a relative name.
        let faulty_file = Path::new(&*found.file);
        if faulty_file.is_relative() || file == Some(faulty_file) {
            let diagnostic = diagnostic_at(found.span_in(lines.text), "");
            let fix = QuickFix::new(found, lines.text)
                .map(|fix| (fix.title, TextEdit::new(lines.range(fix.span), fix.replacement)));
            return Self { diagnostic, fix };
        }

        let name = faulty_file.file_name().unwrap_or_default().to_string_lossy();
        let mention = lines.text.find(&format!("{name}\""));
        let mention = mention.map(|start| Span { start, end: start + name.len() });
        let mut diagnostic = diagnostic_at(mention, &format!("in {name}: "));
        let line = Position::new(found.line.saturating_sub(1) as u32, 0);
        diagnostic.related_information = Some(vec![DiagnosticRelatedInformation {
            location: Location::new(uri::from_path(faulty_file), Range::new(line, line)),
            message: found.message.clone(),
        }]);
        Self { diagnostic, fix: None }
    }

    /// The code action that applies the fix to the document at `uri`, if there is a fix.
    pub fn quick_fix(&self, uri: &Uri) -> Option<CodeAction> {
        let (title, edit) = self.fix.clone()?;
        let changes = Some([(uri.clone(), vec![edit])].into());
        Some(CodeAction {
            title,
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![self.diagnostic.clone()]),
            is_preferred: Some(true),
            edit: Some(WorkspaceEdit { changes, ..Default::default() }),
            ..Default::default()
        })
    }
}
