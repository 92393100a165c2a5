//! A RON file as values with positions, and its comments.

use ron::{Deserializer, Options, Value};
use serde::{Deserialize, de::IgnoredAny};

use super::explain;
use crate::{
    diagnostic::Span,
    syntax::{MAX_NESTING, fault::Fault, tree::Name},
};

pub struct Document {
    pub root: Node,
    #[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "the converter keeps them"))]
    pub comments: Vec<Span>,
}

pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

pub enum NodeKind {
    Number(f64),
    /// `0..45`.
    Range(Box<[Node; 2]>),
    /// `local` or `true`.
    Word(String),
    /// A string, decoded.
    Text(String),
    List(Vec<Node>),
    /// `(1, 2)`, with the word before its bracket.
    Tuple(Option<Name>, Vec<Node>),
    /// `(a: 1)` or `()`, with the word before its bracket.
    Struct(Option<Name>, Vec<Field>),
    /// A map, a character or bytes, which an effect has no use for.
    Other,
}

pub struct Field {
    pub key: Name,
    pub value: Node,
}

impl Document {
    pub(in crate::syntax) fn read(text: &str) -> Result<Self, Fault> {
        // `ron` does not know the byte-order mark.
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        let start = text.len() - body.len();
        let explain = |error| explain::describe(text, start, &error);
        options().from_str::<IgnoredAny>(body).map_err(explain)?;

        let mut cursor = Cursor { text, at: start, comments: Vec::new() };
        cursor.skip_blanks();
        let after_attributes = Deserializer::from_str(body).map_err(explain)?.remainder();
        cursor.at = text.len() - after_attributes.len();
        let root = cursor.node().ok_or_else(|| explain::unreadable(text, cursor.at))?;
        cursor.skip_blanks();
        Ok(Self { root, comments: cursor.comments })
    }
}

fn options() -> Options {
    // `ron` counts each bracket twice. The spare levels let our own limit be reached first, since
    // its error has a better span.
    Options::default().with_recursion_limit(2 * (MAX_NESTING + 8))
}

/// Walks text that `ron` has accepted, so its brackets match and their depth is bounded.
struct Cursor<'a> {
    text: &'a str,
    at: usize,
    comments: Vec<Span>,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn skip_blanks(&mut self) {
        loop {
            self.at = self.text.len() - self.rest().trim_start_matches(is_blank).len();
            let Some(length) = comment_length(self.rest()) else { return };
            self.comments.push(Span { start: self.at, end: self.at + length });
            self.at += length;
        }
    }

    fn eat(&mut self, sign: char) -> bool {
        self.skip_blanks();
        let found = self.rest().starts_with(sign);
        self.at += usize::from(found);
        found
    }

    fn node(&mut self) -> Option<Node> {
        self.skip_blanks();
        let start = self.at;
        let word = self.word();
        let kind = if self.eat('(') {
            self.round(word)?
        } else if let Some(Name { text, span }) = word {
            return Some(Node { kind: NodeKind::Word(text), span });
        } else if self.eat('[') {
            let mut nodes = Vec::new();
            while !self.eat(']') {
                nodes.push(self.node()?);
                self.eat(',');
            }
            NodeKind::List(nodes)
        } else {
            self.leaf()?
        };
        Some(Node { kind, span: Span { start, end: self.at } })
    }

    fn word(&mut self) -> Option<Name> {
        let rest = self.rest();
        let (word, after) =
            rest.split_at(rest.find(|c| is_blank(c) || ",:()[]{}/\"'".contains(c))?);
        let is_word =
            word.starts_with(|first: char| !first.is_ascii_digit() && !"+-.".contains(first));
        // Before a quote, a word is the prefix of a raw string.
        if !is_word || after.starts_with(['"', '\'']) {
            return None;
        }
        let text = word.strip_prefix("r#").unwrap_or(word);
        self.at += word.len();
        Some(Name { text: text.into(), span: Span { start: self.at - text.len(), end: self.at } })
    }

    fn round(&mut self, tag: Option<Name>) -> Option<NodeKind> {
        let (mut nodes, mut fields) = (Vec::new(), Vec::new());
        while !self.eat(')') {
            match self.node()? {
                Node { kind: NodeKind::Word(text), span } if self.eat(':') => {
                    fields.push(Field { key: Name { text, span }, value: self.node()? });
                }
                node => nodes.push(node),
            }
            self.eat(',');
        }
        Some(if nodes.is_empty() {
            NodeKind::Struct(tag, fields)
        } else {
            NodeKind::Tuple(tag, nodes)
        })
    }

    fn leaf(&mut self) -> Option<NodeKind> {
        let start = self.at;
        let mut reader = Deserializer::from_str_with_options(self.rest(), &options()).ok()?;
        let value = Value::deserialize(&mut reader).ok()?;
        self.at = self.text.len() - reader.remainder().len();
        Some(match value {
            Value::Number(number) => NodeKind::Number(number.into_f64()),
            Value::String(text) => NodeKind::Text(text),
            _ => self.range(start).unwrap_or(NodeKind::Other),
        })
    }

    fn range(&self, start: usize) -> Option<NodeKind> {
        let dots = start + self.text[start..self.at].find("..")?;
        let end = |start, end| {
            let kind = NodeKind::Number(number(&self.text[start..end])?);
            Some(Node { kind, span: Span { start, end } })
        };
        Some(NodeKind::Range(Box::new([end(start, dots)?, end(dots + 2, self.at)?])))
    }
}

/// The value of `text`, if RON reads all of it as a number.
pub fn number(text: &str) -> Option<f64> {
    match ron::from_str(text) {
        Ok(Value::Number(number)) => Some(number.into_f64()),
        _ => None,
    }
}

/// RON also skips the two marks of writing direction.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}')
}

/// The length of the comment that `text` starts with. RON's block comments nest.
fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("//") {
        return text.lines().next().map(str::len);
    }
    let (mut length, mut open) = (2, text.starts_with("/*").then_some(1)?);
    while open > 0 {
        match text.as_bytes()[length..] {
            [b'/', b'*', ..] => {
                length += 2;
                open += 1;
            }
            [b'*', b'/', ..] => {
                length += 2;
                open -= 1;
            }
            [_, ..] => length += 1,
            [] => return None,
        }
    }
    Some(length)
}

/// The file offset of each byte of the `decoded` string written at `span`, and of its end.
pub fn string_offsets(text: &str, span: Span, decoded: &str) -> Vec<usize> {
    let written = &text[span.range()];
    let is_raw = written.starts_with('r');
    let mut rest = written.split_once('"').map_or("", |(_, contents)| contents);
    let mut offsets = Vec::with_capacity(decoded.len() + 1);
    while offsets.len() < decoded.len() {
        let (read, produced) = match rest.as_bytes() {
            [b'\\', b'\r' | b'\n', ..] if !is_raw => {
                (rest.len() - rest[1..].trim_start_matches([' ', '\t', '\r', '\n']).len(), 0)
            }
            [b'\\', b'u', ..] if !is_raw => {
                let character = decoded.get(offsets.len()..).and_then(|it| it.chars().next());
                (rest.find('}').map_or(2, |brace| brace + 1), character.map_or(1, char::len_utf8))
            }
            [b'\\', b'x', ..] if !is_raw => (4, 1),
            [b'\\', ..] if !is_raw => (2, 1),
            _ => (rest.ceil_char_boundary(1), rest.ceil_char_boundary(1).max(1)),
        };
        offsets.extend(std::iter::repeat_n(span.end - rest.len(), produced));
        rest = rest.get(read..).unwrap_or_default();
    }
    offsets.push(span.end - rest.len());
    offsets
}
