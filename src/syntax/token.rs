//! Cuts any text into tokens, valid or not. It must agree with the grammar on where comments and
//! texts end, because the nesting limit is checked on these tokens.

use crate::diagnostic::Span;

/// What a token is, for highlighting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TokenKind {
    /// `// ...` or `/* ... */`.
    Comment,
    /// `let`, `if` and the like; also `emitter`, `draw` and the like where they declare something.
    Keyword,
    /// A name before `(`.
    Function,
    /// Any other name.
    Name,
    /// A number with its unit.
    Number,
    /// `true` or `false`.
    Bool,
    /// `#ff3366`.
    Color,
    /// `"smoke.png"`, with its quotes.
    Text,
    /// `+`, `<=`, `=`, `..` and the like.
    Operator,
    /// A bracket, `,`, `;`, `:` or `.`.
    Punctuation,
    /// A character that the language does not use.
    Unknown,
}

impl TokenKind {
    /// Whether an operator after a token of this kind and text has a left side.
    pub(crate) fn ends_value(self, text: &str) -> bool {
        use TokenKind::*;
        matches!(self, Name | Function | Number | Bool | Color | Text)
            || matches!(text, ")" | "]" | "}")
    }
}

/// Classifies everything in `text` but white space, in order. It accepts any text.
///
/// ```
/// use mizzle::syntax::{TokenKind, tokens};
///
/// let kinds: Vec<_> = tokens("drag(1.5").into_iter().map(|(_, kind)| kind).collect();
/// assert_eq!(kinds, [TokenKind::Function, TokenKind::Punctuation, TokenKind::Number]);
/// ```
pub fn tokens(text: &str) -> Vec<(Span, TokenKind)> {
    lazy_tokens(text).collect()
}

pub(crate) fn lazy_tokens(text: &str) -> impl Iterator<Item = (Span, TokenKind)> {
    scan(text).map(|token| (token.span, token.kind))
}

/// Words that are never names.
pub(super) const RESERVED: [&str; 8] = ["if", "in", "else", "let", "for", "fn", "true", "false"];

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    /// Line ends between the previous token and this one.
    pub newlines: usize,
}

impl Token<'_> {
    pub fn ends_value(&self) -> bool {
        self.kind.ends_value(self.text)
    }
}

pub(super) fn scan(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let blank = run(text, position, |byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n'));
        let newlines = text[position..blank].bytes().filter(|&byte| byte == b'\n').count();
        let (kind, length) = first_token(&text[blank..])?;
        position = blank + length;
        let span = Span { start: blank, end: position };
        Some(Token { kind, text: &text[span.range()], span, newlines })
    })
}

fn first_token(rest: &str) -> Option<(TokenKind, usize)> {
    let line = || rest.lines().next().unwrap_or_default().trim_end_matches('\r').len();
    Some(match rest.as_bytes() {
        [b'/', b'/', ..] => (TokenKind::Comment, line()),
        [b'/', b'*', ..] => {
            (TokenKind::Comment, rest[2..].find("*/").map_or(rest.len(), |end| end + 4))
        }
        [b'"', ..] => {
            let end = run(rest, 1, |byte| byte != b'"' && byte != b'\n');
            (TokenKind::Text, if rest[end..].starts_with('"') { end + 1 } else { line() })
        }
        [b'#', ..] => (TokenKind::Color, run(rest, 1, is_word_part)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
            (TokenKind::Number, run(rest, digits_length(rest), is_word_part))
        }
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
            let (word, after) = rest.split_at(run(rest, 0, is_word_part));
            (word_kind(word, after.trim_start_matches([' ', '\t'])), word.len())
        }
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>' | b'=' | b'!', b'=', ..]
        | [b'&', b'&', ..]
        | [b'|', b'|', ..]
        | [b'.', b'.', ..] => (TokenKind::Operator, 2),
        [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>' | b'=' | b'!', ..] => {
            (TokenKind::Operator, 1)
        }
        [b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b';' | b':' | b'.', ..] => {
            (TokenKind::Punctuation, 1)
        }
        _ => (TokenKind::Unknown, rest.chars().next()?.len_utf8()),
    })
}

fn word_kind(word: &str, after: &str) -> TokenKind {
    let declares = || {
        let next = &after[..run(after, 0, is_word_part)];
        after.starts_with('"') || is_name(next)
    };
    match word {
        "true" | "false" => TokenKind::Bool,
        "param" | "use" | "emitter" | "grid" | "attr" | "draw" if declares() => TokenKind::Keyword,
        _ if RESERVED.contains(&word) => TokenKind::Keyword,
        _ if after.starts_with('(') => TokenKind::Function,
        _ => TokenKind::Name,
    }
}

/// The length of the number that `text` starts with, without its unit.
pub(super) fn digits_length(text: &str) -> usize {
    let digits = |from| run(text, from, |byte| byte.is_ascii_digit() || byte == b'_');
    let whole = digits(0);
    let mantissa = match text.as_bytes()[whole..] {
        [b'.', b'0'..=b'9', ..] => digits(whole + 1),
        [b'.', next, ..] if next == b'.' || is_word_part(next) => whole,
        [b'.', ..] => whole + 1,
        _ => whole,
    };
    match text.as_bytes()[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(mantissa + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(mantissa + 2),
        _ => mantissa,
    }
}

/// Whether the grammar would read all of `text` as a name.
pub(super) fn is_name(text: &str) -> bool {
    text.bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && text.bytes().all(is_word_part)
        && !RESERVED.contains(&text)
}

fn is_word_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Where the bytes that `belongs` accepts end, starting at `from`.
fn run(text: &str, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    from + text.as_bytes()[from..].iter().take_while(|&&byte| belongs(byte)).count()
}
