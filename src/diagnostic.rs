//! One error type for the command, the editor and the library.

use std::{fmt, ops::Range, sync::Arc};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use serde::Serialize;

/// In bytes. A hundred errors in a file of one line would each hold a copy of it.
const LONGEST_QUOTED_LINE: usize = 1 << 16;

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

impl Span {
    /// From the start of `self` to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The same bytes, for slicing.
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// A text file. Cloning is cheap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The name that messages show.
    pub name: Arc<str>,
    /// The decoded text.
    pub text: Arc<str>,
}

impl Source {
    /// Names a text.
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// Reads UTF-8, or whatever a byte-order mark says. Lines that all end in CR alone get LF, or
    /// the first comment would swallow the file.
    pub fn decode(name: &str, bytes: &[u8]) -> Self {
        match UTF_8.decode(bytes).0 {
            text if text.contains('\n') => Self::new(name, &text),
            text => Self::new(name, &text.replace('\r', "\n")),
        }
    }

    /// As [`decode`](Self::decode), for a file that will be written again: it refuses bytes that
    /// decoding would lose.
    pub fn decode_whole(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let (text, _, is_malformed) = UTF_8.decode(bytes);
        let source = Self::decode(name, bytes);
        let Some(start) = text.find('\u{fffd}').filter(|_| is_malformed) else { return Ok(source) };
        let span = Span { start, end: start + '\u{fffd}'.len_utf8() };
        let error = source.error(span, "this character is not UTF-8, and would be lost");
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

    /// An error at `span`.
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
            source_line: if line.len() > LONGEST_QUOTED_LINE { "" } else { line }.into(),
            ..Diagnostic::in_file(&self.name, message)
        }
    }
}

/// Something wrong with a file, and how to put it right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// The file's name.
    #[serde(serialize_with = "str::serialize")]
    pub file: Arc<str>,
    /// The line, from 1; 0 when the error is about the whole file.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// How many characters of that line are at fault.
    pub length: usize,
    /// What is wrong.
    pub message: String,
    /// The fix.
    pub hint: Option<String>,
    /// The text of the line, or nothing if that is over 64 KiB.
    pub source_line: Box<str>,
}

impl Diagnostic {
    /// An error about a whole file.
    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Self {
            file: file.into(),
            line: 0,
            column: 0,
            length: 0,
            message: message.into(),
            hint: None,
            source_line: Box::default(),
        }
    }

    /// The bytes that it marks in its file's `text`. None if it is about the whole file, or if its
    /// line is no longer there.
    pub fn span_in(&self, text: &str) -> Option<Span> {
        let mut lines = text.split_inclusive('\n').chain([""]);
        let start: usize = lines.by_ref().take(self.line.checked_sub(1)?).map(str::len).sum();
        let marked = self.marked(lines.next()?.trim_end_matches(['\r', '\n']));
        Some(Span { start: start + marked.start, end: start + marked.end })
    }

    fn marked(&self, line: &str) -> Range<usize> {
        let byte = |column| line.char_indices().nth(column).map_or(line.len(), |(at, _)| at);
        let first = self.column.saturating_sub(1);
        byte(first)..byte(first + self.length)
    }

    /// Adds the fix.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Hints at the known name that `name` is likely a slip for, or else lists them if they are few.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match suggestion(name, known) {
            Some(hint) => self.hint(hint),
            None => self,
        }
    }
}

pub(crate) fn suggestion<'a>(
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    const MOST_LISTED: usize = 14;
    // These bound the time, which grows with the square of a name's length.
    const MOST_COMPARED: usize = 2000;
    const LONGEST_NAME: usize = 100;
    let known = known.into_iter().take(MOST_COMPARED);
    let known: Vec<_> = known.filter(|known| known.len() <= LONGEST_NAME).collect();
    let lowered = name.to_lowercase();
    let tolerance = name.len().div_ceil(3).min(3);
    let nearest = known
        .iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&lowered, candidate), *candidate))
        .filter(|&(distance, _)| distance <= tolerance && distance < name.len())
        .min();
    match nearest {
        Some((_, nearest)) => Some(format!("did you mean `{nearest}`?")),
        None if (1..=MOST_LISTED).contains(&known.len()) => {
            Some(format!("the choices are `{}`", known.join("`, `")))
        }
        None => None,
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut report = if self.line == 0 {
            let title = Level::ERROR.primary_title(format!("{}: {}", self.file, self.message));
            annotate_snippets::Group::with_title(title)
        } else if self.source_line.is_empty() && self.column + self.length > 2 {
            let origin = Origin::path(&*self.file).line(self.line).char_column(self.column);
            Level::ERROR.primary_title(&self.message).element(origin)
        } else {
            let marked = self.marked(&self.source_line);
            let snippet = Snippet::source(&*self.source_line)
                .path(&*self.file)
                .line_start(self.line)
                .annotation(AnnotationKind::Primary.span(marked));
            Level::ERROR.primary_title(&self.message).element(snippet)
        };
        if let Some(hint) = &self.hint {
            report = report.element(Level::HELP.with_name("hint").message(hint));
        }
        f.write_str(&Renderer::plain().render(&[report]))
    }
}

impl std::error::Error for Diagnostic {}

/// Every independent error that one run found.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// Whether a limit was passed, which can take a large part of a second to find out again.
    pub(crate) fn names_a_limit(&self) -> bool {
        self.0.iter().any(|error| error.message.contains("the limit of"))
    }

    /// All of them, in order, with one error for each place that several tiers or effects fail at.
    pub fn merged(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut seen = rustc_hash::FxHashSet::default();
        let all = parts.into_iter().flat_map(|part| part.0);
        Self(
            all.filter(|it| {
                seen.insert((
                    it.file.clone(),
                    it.line,
                    it.column,
                    (it.line == 0).then(|| it.message.clone()),
                ))
            })
            .collect(),
        )
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rendered: Vec<_> = self.0.iter().map(Diagnostic::to_string).collect();
        f.write_str(&rendered.join("\n\n"))
    }
}

// `?` in `main` and `unwrap` print this form, so it is the readable one too.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}
