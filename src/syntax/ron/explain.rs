//! Says in plain words why a file is not RON.

use ron::error::{Error, SpannedError};

use crate::{
    diagnostic::{Hint, Span},
    source::offset_of,
    syntax::{
        fault::{Fault, excerpt},
        text::look_alike,
        token::scan,
    },
};

pub(super) const FILE_HINT: &str = "write a list, as in `[Emitter(name: \"sparks\", burst: 10)]`";
pub(super) const QUOTE_HINT: &str =
    "put it in quotes, as in `\"rand(1, 2) * 3\"`, `\"40deg\"` or `\"#f36\"`";
const RAW_HINT: &str = "write a string that holds `\"` or `\\` as `r#\"...\"#`";

/// Explains the `error` that reading `text[start..]` gave.
pub(super) fn describe(text: &str, start: usize, error: &SpannedError) -> Fault {
    let at = start + offset_of(&text[start..], error.span.end);
    let last = |sign: &str| {
        let start = text[..at].rfind(sign).unwrap_or(at);
        Span { start, end: start + sign.len() }
    };
    match error.code {
        Error::ExceededRecursionLimit => Fault::too_deep(Span { start: at, end: at }),
        Error::UnclosedBlockComment => {
            let hint = "end it with `*/`; in RON, each `/*` inside a comment needs one too";
            Fault::new(last("/*"), "this comment is never closed", hint)
        }
        Error::ExpectedStringEnd => unclosed_string(last("\"")),
        Error::InvalidEscape(_) | Error::Utf8Error(_) => {
            Fault::new(last("\\"), "this `\\` starts no escape that RON knows", RAW_HINT)
        }
        Error::TrailingCharacters => {
            let hint = "move it between the `[` and `]` that hold the whole file";
            Fault::new(token_at(text, at), "there is more after the end of the effect", hint)
        }
        Error::UnexpectedChar(sign) if !text[at..].starts_with(sign) => {
            Fault::new(last("/"), "an expression must be a string", QUOTE_HINT)
        }
        _ => mistake(text, at, &error.code).unwrap_or_else(|| unreadable(text, at)),
    }
}

pub(super) fn unreadable(text: &str, at: usize) -> Fault {
    let span = token_at(text, at);
    let message = format!("`{}` is out of place", excerpt(&text[span.range()]));
    let hint = "a field is `name: value`, and a value is a number, a string, `( )` or `[ ]`";
    Fault::new(span, message, hint)
}

fn token_at(text: &str, at: usize) -> Span {
    let length = scan(&text[at..]).next().map_or(0, |token| token.span.end);
    Span { start: at, end: at + length }
}

fn unclosed_string(quote: Span) -> Fault {
    Fault::new(quote, "this string is never closed", "end it with a straight `\"`")
}

/// Recognises a common mistake from the text on either side of `at`.
fn mistake(text: &str, at: usize, code: &Error) -> Option<Fault> {
    let (before, after) = text.split_at(at);
    let Some(next) = after.chars().next() else {
        let end = text.trim_end().len();
        let span = Span { start: end, end };
        return Some(match text.contains(['[', '(']) {
            true => Fault::new(span, "the file ends inside a bracket", "add the last `)` or `]`"),
            false => Fault::new(span, "the file holds no effect", FILE_HINT),
        });
    };
    let span = token_at(text, at);
    let found = excerpt(&text[span.range()]);
    let fault = |message: &str, hint: &str| Some(Fault::new(span, message, hint));
    let follows_digit = |text: &str| text.ends_with(|last: char| last.is_ascii_digit());
    let wants_comma = matches!(code, Error::ExpectedComma);
    if !next.is_ascii()
        && let Some((_, fault)) = look_alike(&found, span)
    {
        return Some(fault);
    }
    if !")];".contains(next)
        && let Some(string) = before.strip_suffix('"')
    {
        // A string that lacks its closing quote runs on to the opening quote of the next.
        let (start, contents) = string.rsplit_once('"')?;
        return match contents.split_once('\n') {
            Some((line, _)) if line.trim_end().ends_with(',') => {
                Some(unclosed_string(Span { start: start.len(), end: start.len() + 1 }))
            }
            _ => Some(Fault::new(
                Span { start: at - 1, end: at },
                "this `\"` ends the string",
                RAW_HINT,
            )),
        };
    }
    match next {
        '=' => {
            let spaced = Span { start: before.trim_end_matches(' ').len(), ..span };
            let hint = Hint::replacing_at(
                "write `name: value`, or put a statement in quotes",
                spaced,
                ":",
            );
            Some(Fault::new(span, "a field is set with `:`, not `=`", hint))
        }
        ';' => Some(Fault::new(span, "values are separated by commas", Hint::write(","))),
        ')' | ']' | '}' if wants_comma => fault(
            &format!("this `{next}` does not match the bracket that is open"),
            "close each `(` with `)` and each `[` with `]`",
        ),
        '0'..='9' if before.strip_suffix(',').is_some_and(follows_digit) => {
            let comma = Span { start: at - 1, end: at };
            let hint = Hint::replacing_at("write it with a point, as in `0.5`", comma, ".");
            Some(Fault::new(span, "a number cannot have a decimal comma", hint))
        }
        'a'..='z' if follows_digit(before) => {
            let start = before.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').len();
            let span = Span { start, end: span.end };
            let hint = format!("write `\"{}\"`", excerpt(&text[span.range()]));
            // The sign belongs inside the quotes too.
            let signed = Span { start: start - usize::from(text[..start].ends_with('-')), ..span };
            let hint = Hint::replacing_at(hint, signed, format!("\"{}\"", &text[signed.range()]));
            Some(Fault::new(span, "a number with a unit must be a string", hint))
        }
        '#' | '+' | '-' | '*' | '%' | '<' | '>' | '!' | '&' | '|' | '.' => {
            fault("an expression must be a string", QUOTE_HINT)
        }
        ':' if wants_comma => fault(
            "this `:` follows no field name",
            "fields stand in `( )` and their names have no quotes, as in `(heat: 0)`",
        ),
        _ if matches!(code, Error::ExpectedMapColon) => {
            fault(&format!("expected `:` before `{found}`"), "write `name: value`")
        }
        _ if wants_comma => {
            fault(&format!("expected `,` before `{found}`"), "put a comma after each value")
        }
        _ => None,
    }
}
