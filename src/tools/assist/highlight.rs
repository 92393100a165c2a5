//! Syntax highlighting.

use super::{Assist, glossary::is_block, stream::Token};
use crate::{compile::Builtin, diagnostic::Span, syntax::TokenKind};

/// A class of text that has a colour of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Highlight {
    /// A comment, which may span lines.
    Comment,
    /// A keyword, or the name of a block.
    Keyword,
    /// The name of a function.
    Function,
    /// A setting, attribute or built-in value of the language.
    Builtin,
    /// The name after `emitter` or `grid`, or the kind after `draw`.
    Title,
    /// A number, a colour, `true` or `false`.
    Literal,
    /// A string in quotes.
    Text,
    /// An operator.
    Operator,
}

impl Assist<'_> {
    /// The parts of the text that have a colour, in order. In a RON file, that includes the code
    /// inside its strings.
    pub fn highlights(&self) -> Vec<(Span, Highlight)> {
        let stream = &self.stream;
        let classify = |(index, token): (usize, &Token)| {
            let before = stream.text_before(index, 1);
            let after = stream.text_at(index + 1);
            let highlight = match token.kind {
                _ if !stream.is_written(token) => return None,
                TokenKind::Keyword => Highlight::Keyword,
                TokenKind::Function => Highlight::Function,
                TokenKind::Number | TokenKind::Bool | TokenKind::Color => Highlight::Literal,
                TokenKind::Text => Highlight::Text,
                TokenKind::Operator => Highlight::Operator,
                TokenKind::Name if matches!(before, "emitter" | "grid" | "draw") => {
                    Highlight::Title
                }
                TokenKind::Name if after == "{" && is_block(token.text) => Highlight::Keyword,
                TokenKind::Name => Builtin::find(token.text).map(|_| Highlight::Builtin)?,
                _ => return None,
            };
            Some((token.span, highlight))
        };
        let comments = stream.comments.iter().map(|&span| (span, Highlight::Comment));
        let mut all: Vec<_> =
            stream.tokens.iter().enumerate().filter_map(classify).chain(comments).collect();
        all.sort_by_key(|(span, _)| span.start);
        all
    }
}
