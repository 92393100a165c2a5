//! Text files as people save them, and diagnostics at positions in them.

use std::sync::Arc;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::diagnostic::{Diagnostic, DiagnosticCode, Edit, Fix, Hint, Span};

/// In bytes. Longer lines are not quoted, since each of a hundred errors would hold a copy.
const MAX_QUOTED_LINE: usize = 1 << 16;

/// A text file. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The name that messages show.
    pub name: Arc<str>,
    /// The decoded text.
    pub text: Arc<str>,
}

impl Source {
    /// A source with this `text`, which messages call `name`.
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// Decodes UTF-8, or the encoding that a byte-order mark names. If every line ends in CR alone,
    /// the line ends become LF; otherwise the first `//` comment would swallow the file.
    pub fn decode(name: &str, bytes: &[u8]) -> Self {
        match UTF_8.decode(bytes).0 {
            text if text.contains('\n') => Self::new(name, &text),
            text => Self::new(name, &text.replace('\r', "\n")),
        }
    }

    /// As [`decode`](Self::decode), for a file that will be written again.
    ///
    /// # Errors
    ///
    /// The file has bytes that are not valid in its encoding, which decoding would lose.
    pub fn decode_whole(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (text, _, is_malformed) = UTF_8.decode(bytes);
        let source = Self::decode(name, bytes);
        let (true, Some(start)) = (is_malformed, text.find('\u{fffd}')) else { return Ok(source) };
        let span = Span { start, end: start + '\u{fffd}'.len_utf8() };
        let error = source
            .error(span, "this character is not UTF-8, and would be lost")
            .code(DiagnosticCode::File);
        Err(error.hint("save the file as UTF-8"))
    }

    /// `text` in the encoding of `original`, with its byte-order mark if it has one, and with CR
    /// again where [`decode`](Self::decode) put LF.
    pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
        let before = UTF_8.decode(original).0;
        let has_bare_returns = before.contains('\r') && !before.contains('\n');
        let text = if has_bare_returns { text.replace('\n', "\r") } else { text.into() };
        let Some((encoding, _)) = Encoding::for_bom(original) else { return text.into() };
        let text = format!("\u{feff}{text}");
        match encoding {
            _ if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into(),
        }
    }

    /// An error at `span`, with a hint whose edit becomes the error's fix.
    pub(crate) fn report(
        &self,
        code: DiagnosticCode,
        span: Span,
        message: impl Into<String>,
        hint: Option<Hint>,
    ) -> Diagnostic {
        let error = self.error(span, message).code(code);
        let Some(Hint { text, edit }) = hint else { return error };
        let fix = edit.and_then(|(edit, replacement)| self.fix(span, edit, replacement));
        Diagnostic { fix: fix.map(Box::new), ..error }.hint(text)
    }

    /// Locates an edit. There is no fix if the text to replace is absent or spans several lines.
    fn fix(&self, marked: Span, edit: Edit, replacement: String) -> Option<Fix> {
        let span = match edit {
            Edit::Marked => marked,
            Edit::At(span) => span,
            Edit::Name(name) => {
                // In the RON form, a quote inside an expression has a backslash before it.
                const QUOTES: [char; 2] = ['"', '\\'];
                let written = self.text.get(marked.range())?.trim_start_matches(QUOTES);
                if written.trim_end_matches(QUOTES) != name {
                    return None;
                }
                let start = marked.end - written.len();
                Span { start, end: start + name.len() }
            }
        };
        if self.text.get(span.range())?.contains('\n') {
            return None;
        }
        let Diagnostic { line, column, length, .. } = self.error(span, "");
        Some(Fix { line, column, length, replacement })
    }

    /// An error that marks `span`, with the code [`Other`](DiagnosticCode::Other).
    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        let start = self.text.floor_char_boundary(span.start);
        let (before, after) = self.text.split_at(start);
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let rest = after.lines().next().unwrap_or_default();
        let marked = &rest[..rest.floor_char_boundary(span.end.saturating_sub(start))];
        let line = &self.text[line_start..start + rest.len()];
        Diagnostic {
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: before[line_start..].chars().count() + 1,
            length: marked.chars().count(),
            source_line: if line.len() > MAX_QUOTED_LINE { "" } else { line }.into(),
            ..Diagnostic::in_file(&self.name, message)
        }
    }
}

/// The byte at a line and a column of characters, which both count from 1, as `ron` gives them.
pub(crate) fn offset_of(text: &str, position: ron::error::Position) -> usize {
    let lines = text.split_inclusive('\n').take(position.line.saturating_sub(1));
    let start: usize = lines.map(str::len).sum();
    let column = text[start..].char_indices().nth(position.col.saturating_sub(1));
    column.map_or(text.len(), |(byte, _)| start + byte)
}
