//! Errors and warnings about files: one type for the command, the editor and the library.

use std::{fmt, ops::Range, sync::Arc};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::{Serialize, Serializer};

mod hint;

pub(crate) use hint::{Edit, Hint, nearest_name, suggestion};

/// A range of bytes in a file's decoded text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The offset of the first byte.
    pub start: usize,
    /// The offset just past the last byte.
    pub end: usize,
}

impl Span {
    /// The span from the start of `self` to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    /// The span as a range, for slicing the text.
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}

/// Whether a [`Diagnostic`] stops a file from being used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The file cannot be used.
    Error,
    /// The file works, but probably not as its author meant. A warning never fails a load.
    Warning,
}

/// The kind of problem that a [`Diagnostic`] reports. Match on the code, never on the message,
/// whose wording may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DiagnosticCode {
    /// The text does not follow the grammar of its format.
    Syntax,
    /// A name that nothing declares.
    UnknownName,
    /// A name, setting or block that is given twice.
    Duplicate,
    /// A value of the wrong type.
    Type,
    /// A call whose arguments do not match the function's parameters.
    Arguments,
    /// A name, call or block that is not allowed where it stands.
    Misplaced,
    /// A value of the right type that is out of range, or not constant where it must be.
    InvalidValue,
    /// A function, value or `emit` that leads back to itself.
    Cycle,
    /// An emitter whose amounts and parents are missing or do not fit together.
    Births,
    /// An emitter whose number of particles has no upper bound.
    Unbounded,
    /// One of the limits on size, work or memory is exceeded.
    Limit,
    /// A file that is missing, unreadable, unwritable or outside the pack.
    File,
    /// A texture or model that cannot be decoded or used.
    Asset,
    /// An emitter that was switched off, because the device could not build or run it.
    SwitchedOff,
    /// The compiler made an invalid program. This is a bug in Mizzle, not in the effect.
    Internal,
    /// A warning about a parameter that the effect never reads.
    UnusedParameter,
    /// Any other problem.
    Other,
}

impl DiagnosticCode {
    /// The code as messages and JSON show it, such as `unknown-name`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Syntax => "syntax",
            Self::UnknownName => "unknown-name",
            Self::Duplicate => "duplicate",
            Self::Type => "type",
            Self::Arguments => "arguments",
            Self::Misplaced => "misplaced",
            Self::InvalidValue => "invalid-value",
            Self::Cycle => "cycle",
            Self::Births => "births",
            Self::Unbounded => "unbounded",
            Self::Limit => "limit",
            Self::File => "file",
            Self::Asset => "asset",
            Self::SwitchedOff => "switched-off",
            Self::Internal => "internal",
            Self::UnusedParameter => "unused-parameter",
            Self::Other => "other",
        }
    }
}

impl fmt::Display for DiagnosticCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for DiagnosticCode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// An edit that carries out a [`Diagnostic`]'s hint: it replaces part of one line of the same file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fix {
    /// The line to edit, counted from 1.
    pub line: usize,
    /// The first character to replace, counted from 1.
    pub column: usize,
    /// How many characters to replace; 0 inserts.
    pub length: usize,
    /// The new text; empty deletes.
    pub replacement: String,
}

impl Fix {
    /// The bytes to replace in the file's `text`, or `None` if the text has no such line.
    pub fn span_in(&self, text: &str) -> Option<Span> {
        span_in(text, self.line, self.column, self.length)
    }
}

/// An error or a warning about a file, with its position and a way to put it right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether this is an error or a warning.
    pub severity: Severity,
    /// The kind of problem.
    pub code: DiagnosticCode,
    /// The name by which the user can open the file.
    #[serde(serialize_with = "str::serialize")]
    pub file: Arc<str>,
    /// The line, counted from 1; 0 when the diagnostic is about the whole file.
    pub line: usize,
    /// The first marked character of the line, counted from 1.
    pub column: usize,
    /// How many characters of the line are marked.
    pub length: usize,
    /// What is wrong.
    pub message: String,
    /// How to put it right, in words.
    pub hint: Option<String>,
    /// The hint as an edit, if the hint is one definite rewrite of the text.
    pub fix: Option<Box<Fix>>,
    /// The text of the line; empty if the line is over 64 KiB.
    pub source_line: Box<str>,
}

impl Diagnostic {
    /// An error about a whole file, with the code [`Other`](DiagnosticCode::Other).
    pub fn in_file(file: &str, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: DiagnosticCode::Other,
            file: file.into(),
            line: 0,
            column: 0,
            length: 0,
            message: message.into(),
            hint: None,
            fix: None,
            source_line: Box::default(),
        }
    }

    /// Sets the kind of problem.
    pub fn code(self, code: DiagnosticCode) -> Self {
        Self { code, ..self }
    }

    /// Sets the hint, which says in words how to put the problem right.
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// Whether this is an error, and not a warning.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The marked bytes of the file's `text`. `None` if the diagnostic is about the whole file, or
    /// if the text has no such line.
    pub fn span_in(&self, text: &str) -> Option<Span> {
        span_in(text, self.line, self.column, self.length)
    }

    /// The diagnostic as [`Display`](fmt::Display) shows it, without the severity and the code.
    pub fn details(&self) -> String {
        self.render(Level::ERROR.no_name(), None)
    }

    fn render(&self, level: Level, code: Option<&str>) -> String {
        let mut title = level.primary_title(match self.line {
            0 => format!("{}: {}", self.file, self.message),
            _ => self.message.clone(),
        });
        if let Some(code) = code {
            title = title.id(code);
        }
        let mut report = if self.line == 0 {
            Group::with_title(title)
        } else if self.source_line.is_empty() && self.column + self.length > 2 {
            title.element(Origin::path(&*self.file).line(self.line).char_column(self.column))
        } else {
            let marked = byte_range(&self.source_line, self.column, self.length);
            let snippet = Snippet::source(&*self.source_line)
                .path(&*self.file)
                .line_start(self.line)
                .annotation(AnnotationKind::Primary.span(marked));
            title.element(snippet)
        };
        if let Some(hint) = &self.hint {
            report = report.element(Level::HELP.with_name("hint").message(hint));
        }
        Renderer::plain().render(&[report])
    }
}

fn span_in(text: &str, line: usize, column: usize, length: usize) -> Option<Span> {
    let mut lines = text.split_inclusive('\n').chain([""]);
    let start: usize = lines.by_ref().take(line.checked_sub(1)?).map(str::len).sum();
    let marked = byte_range(lines.next()?.trim_end_matches(['\r', '\n']), column, length);
    Some(Span { start: start + marked.start, end: start + marked.end })
}

/// The bytes of the `length` characters of `line` that start at `column`.
fn byte_range(line: &str, column: usize, length: usize) -> Range<usize> {
    let byte = |column| line.char_indices().nth(column).map_or(line.len(), |(at, _)| at);
    let first = column.saturating_sub(1);
    byte(first)..byte(first + length)
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let code = (self.code != DiagnosticCode::Other).then(|| self.code.as_str());
        f.write_str(&self.render(level, code))
    }
}

impl std::error::Error for Diagnostic {}

/// The independent errors and warnings that one run found.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// Whether any diagnostic is an error, and not a warning.
    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// Whether any diagnostic has this code.
    pub fn has_code(&self, code: DiagnosticCode) -> bool {
        self.0.iter().any(|diagnostic| diagnostic.code == code)
    }

    /// Separates the errors, which come first in the result, from the warnings.
    pub fn split(self) -> (Self, Self) {
        let (errors, warnings) = self.0.into_iter().partition(Diagnostic::is_error);
        (Self(errors), Self(warnings))
    }

    /// Joins `parts` in order. Where several tiers or effects report at the same position, only the
    /// first report is kept.
    pub fn merged(parts: impl IntoIterator<Item = Self>) -> Self {
        let key = |it: &Diagnostic| {
            let message = (it.line == 0).then(|| it.message.clone());
            (it.severity, it.file.clone(), it.line, it.column, message)
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let all = parts.into_iter().flat_map(|part| part.0);
        Self(all.filter(|it| seen.insert(key(it))).collect())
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

// `?` in `main` and `unwrap` print the `Debug` form, so it must be readable too.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostics {}
