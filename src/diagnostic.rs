//! One error type for the command, the editor and the library.

use std::{fmt, ops::Range, sync::Arc};

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use serde::Serialize;

use crate::Span;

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
    const MAX_LISTED: usize = 14;
    // These bound the time, which grows with the square of a name's length.
    const MAX_COMPARED: usize = 2000;
    const LONGEST_NAME: usize = 100;
    let known = known.into_iter().take(MAX_COMPARED);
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
        None if (1..=MAX_LISTED).contains(&known.len()) => {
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
        let place = |it: &Diagnostic| {
            (it.file.clone(), it.line, it.column, (it.line == 0).then(|| it.message.clone()))
        };
        let mut seen = rustc_hash::FxHashSet::default();
        let all = parts.into_iter().flat_map(|part| part.0);
        Self(all.filter(|it| seen.insert(place(it))).collect())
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
