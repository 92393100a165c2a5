//! Saying in plain words what `ron` found wrong.

use ron::error::{Error, SpannedError};

use crate::{
    Diagnostic, Source,
    diagnostic::{DiagnosticCode as Code, Hint, Span, suggestion},
    source::offset_of,
};

pub(super) fn explain(source: &Source, error: &SpannedError) -> Diagnostic {
    let text = &*source.text;
    // `ron` marks the last token that it read. If that token made no sense, it is the culprit. If
    // `ron` expected something more, the culprit is the next token.
    let [start, end] = [error.span.start, error.span.end].map(|it| offset_of(text, it));
    let last = with_opening_quote(text, Span { start, end });
    let rest = &text[last.end..];
    let word =
        rest.find(|c: char| !c.is_alphanumeric() && !"_.-".contains(c)).unwrap_or(rest.len());
    let length = word.max(rest.chars().next().map_or(0, char::len_utf8));
    let next = Span { start: last.end, end: last.end + length };
    let report =
        |code, span, message: String, hint: Hint| source.report(code, span, message, Some(hint));
    let expected = |what: &str, hint: &str| {
        if text.trim().is_empty() {
            report(
                Code::Syntax,
                Span::default(),
                "the file is empty".into(),
                "fill it in, or delete it".into(),
            )
        } else if rest.trim().is_empty() {
            let end = text.trim_end().len();
            let hint = "close every bracket and quote that it opens";
            report(
                Code::Syntax,
                Span { start: end, end },
                "the file ends too soon".into(),
                hint.into(),
            )
        } else {
            let hint = lookalike(text, next.start).unwrap_or_else(|| hint.into());
            report(Code::Syntax, next, format!("expected {what} here"), hint)
        }
    };
    match &error.code {
        Error::NoSuchStructField { expected, found, .. } => {
            let hint = suggestion(found, expected.iter().copied());
            source.report(
                Code::UnknownName,
                last,
                format!("there is no field named `{found}`"),
                hint,
            )
        }
        Error::MissingStructField { field, .. } => {
            let hint = format!("add `{field}: ...` before this bracket");
            report(Code::Syntax, next, format!("`{field}` is missing"), hint.into())
        }
        Error::DuplicateStructField { field, .. } => {
            report(Code::Duplicate, last, format!("`{field}` is given twice"), "remove one".into())
        }
        Error::ExpectedDifferentLength { found, .. } => {
            let message = format!("more numbers are needed than these {found}");
            report(
                Code::Type,
                next,
                message,
                "a position or a direction has three: `(1, 0, 0)`".into(),
            )
        }
        Error::IntegerOutOfBounds => {
            let hint = format!("write a whole number from 0 to {}", u32::MAX);
            report(Code::InvalidValue, last, "this number is out of range".into(), hint.into())
        }
        Error::ExpectedDifferentStructName { found, .. } => {
            report(Code::Syntax, last, format!("`{found}` has no meaning here"), BRACKETS.into())
        }
        Error::InvalidValueForType { expected, found } => {
            let hint = format!("write {expected}");
            report(Code::Type, last, format!("{found} does not fit here"), hint.into())
        }
        Error::SuggestRawIdentifier(found) => {
            let hint =
                text[last.start..].find(found).and_then(|at| lookalike(text, last.start + at));
            let hint = hint.unwrap_or_else(|| "write `name: value`".into());
            report(Code::Syntax, last, format!("expected a field's name, not `{found}`"), hint)
        }
        Error::Message(message) => source.error(last, message).code(Code::InvalidValue),
        Error::ExpectedComma => expected(
            "a comma",
            "put a comma after each item; a count such as `burst_cap` is a whole number",
        ),
        Error::ExpectedArray => {
            expected("a list", "write it in square brackets, even for one item")
        }
        Error::ExpectedMap => {
            expected("a table", "write it in braces, with quoted names: `{\"name\": value}`")
        }
        Error::ExpectedStructLike | Error::ExpectedNamedStructLike(_) => expected("`(`", BRACKETS),
        Error::ExpectedStructLikeEnd | Error::ExpectedOptionEnd => {
            expected("`)`", "close the bracket; a vector has three numbers, with decimal points")
        }
        Error::ExpectedArrayEnd => expected("`]`", "close the list, or add a comma"),
        Error::ExpectedMapEnd => expected("`}`", "close the table, or add a comma"),
        Error::ExpectedMapColon => expected("`:`", "write `name: value`"),
        Error::ExpectedIdentifier => {
            expected("a field's name", "write `name: value`, with no quotes around the name")
        }
        Error::ExpectedString => expected("text", "put it in double quotes"),
        Error::ExpectedStringEnd => expected("a closing quote after the text", "add a `\"`"),
        Error::ExpectedBoolean => expected("a switch", "write `true` or `false`"),
        Error::ExpectedFloat => expected("a number", "write one such as `1.5`, without quotes"),
        Error::ExpectedInteger | Error::InvalidIntegerDigit { .. } => {
            expected("a whole number", "write one such as `600`, without quotes")
        }
        Error::TrailingCharacters => {
            expected("the end of the file", "remove this, or the bracket that closes too early")
        }
        Error::UnclosedBlockComment => expected("`*/`", "close the comment"),
        Error::Eof | Error::UnexpectedChar(_) => expected(
            "a value",
            "text and colours go in double quotes, and comments start with `//`",
        ),
        other => source.error(last, other.to_string()).code(Code::Syntax),
    }
}

const BRACKETS: &str = "fields and vectors go in round brackets: `(name: value)`, `(1, 0, 0)`";

/// A hint for a character that a word processor or an input method put in place of a plain one.
fn lookalike(text: &str, start: usize) -> Option<Hint> {
    let found = text[start..].chars().next()?;
    let span = Span { start, end: start + found.len_utf8() };
    match found {
        '“' | '”' | '‘' | '’' => {
            let hint = format!("`{found}` is a curly quote; type a straight `\"`");
            Some(Hint::replacing_at(hint, span, '"'))
        }
        '！'..='～' => {
            let plain = char::from_u32(u32::from(found) - u32::from('！') + u32::from('!'))?;
            let hint = format!("`{found}` is a full-width character; type `{plain}`");
            Some(Hint::replacing_at(hint, span, plain))
        }
        '0'..='9' => Some("if a decimal comma comes before this, write a point: `0.5`".into()),
        _ => None,
    }
}

/// `ron` marks a string from just after its opening quote.
fn with_opening_quote(text: &str, span: Span) -> Span {
    let is_string = text[..span.start].ends_with('"') && text[..span.end].ends_with('"');
    Span { start: span.start - usize::from(is_string), ..span }
}
