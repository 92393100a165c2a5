//! Translates a RON effect, even an unfinished one, into the tokens of the text form.

use super::stream::{Token, lex};
use crate::{diagnostic::Span, syntax::TokenKind};

/// What an open bracket holds.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Items,
    /// Names that each get this keyword: `Let(a: 1, b: 2)`.
    Bindings(&'static str),
    Use,
    /// An emitter or grid, before its name has been read.
    Head,
    Members,
    Function,
    Parameters,
    Statements,
    /// `[sprite(..), light(..)]`.
    Draws,
    /// `sprite(..)`.
    Draw,
    Value,
}

#[derive(Default)]
struct Translator<'a> {
    tokens: Vec<Token<'a>>,
    contexts: Vec<Context>,
    /// The latest field's name.
    key: &'a str,
}

pub fn translate(text: &str) -> Vec<Token<'_>> {
    let mut translator = Translator::default();
    let mut at = 0;
    let next = |at| lex(text, Span { start: at, end: text.len() }).next();
    let mut previous = "";
    while let Some(token) = next(at) {
        at = token.span.end;
        if let Some((inside, end)) = string_at(text, token.span.start) {
            translator.string(text, inside, end);
            at = end;
        } else if token.kind == TokenKind::Comment {
            translator.tokens.push(token);
        } else {
            translator.read(token, previous, next(at).map_or("", |token| token.text));
            previous = token.text;
        }
    }
    translator.tokens
}

/// The contents of the plain or raw string that starts at `start`, and where it ends.
fn string_at(text: &str, start: usize) -> Option<(Span, usize)> {
    let rest = &text[start..];
    let unraw = rest.strip_prefix('r').map_or(rest, |raw| raw.trim_start_matches('#'));
    let body = unraw.strip_prefix('"')?;
    let closer = format!("\"{}", rest[..rest.len() - unraw.len()].trim_start_matches('r'));
    let is_escaped = |at: usize| {
        let backslashes = at - body[..at].trim_end_matches('\\').len();
        !rest.starts_with('r') && backslashes % 2 == 1
    };
    let length = body.match_indices(&closer).map(|(at, _)| at).find(|&at| !is_escaped(at));
    let start = text.len() - body.len();
    let end = start + length.unwrap_or(body.len());
    Some((Span { start, end }, text.len().min(end + closer.len())))
}

impl<'a> Translator<'a> {
    fn synthesize(&mut self, text: &'static str, span: Span) {
        let is_word = text.starts_with(char::is_alphabetic);
        let kind = if is_word { TokenKind::Keyword } else { TokenKind::Punctuation };
        self.tokens.push(Token { kind, text, span });
    }

    fn string(&mut self, text: &'a str, inside: Span, end: usize) {
        if self.contexts.last() == Some(&Context::Use) {
            let span = Span { start: inside.start - 1, end: end.min(inside.end + 1) };
            return self.tokens.push(Token {
                kind: TokenKind::Text,
                text: &text[span.range()],
                span,
            });
        }
        self.tokens.extend(lex(text, inside));
    }

    fn read(&mut self, token: Token<'a>, previous: &str, next: &str) {
        use Context::*;
        let span = token.span;
        let context = self.contexts.last().copied();
        let is_key = token.is_word() && (next == ":" || matches!(previous, "(" | ","));
        if is_key && matches!(context, Some(Head | Members | Function | Bindings(_))) {
            self.key = token.text;
        }
        match (context, token.text) {
            (_, "(" | "[") => self.open(token, previous),
            (_, ")" | "]") => self.close(token),
            (Some(Items), "Param") => self.synthesize("param", span),
            (Some(Items), "Let") => self.synthesize("let", span),
            (Some(Items), "Use") => self.synthesize("use", span),
            (Some(Items), "Fn") => self.synthesize("fn", span),
            (Some(Items), "Grid") => self.synthesize("grid", span),
            (Some(Items), "Emitter") => self.synthesize("emitter", span),
            (Some(Head), ",") => {
                self.synthesize("{", span);
                self.contexts.pop();
                self.contexts.push(Members);
            }
            (Some(Bindings(_)), ",") if next == "in" => {}
            (Some(Bindings(keyword)), ",") => {
                self.synthesize(";", span);
                self.synthesize(keyword, Span { start: span.end, ..span });
            }
            (Some(Draws), ",") => self.synthesize("draw", span),
            (Some(Items | Members | Statements), ",") => self.synthesize(";", span),
            (Some(Members | Bindings(_)), ":") => {
                if !matches!(self.key, "in" | "let" | "attr" | "draw" | "born" | "update" | "died")
                {
                    self.synthesize("=", span);
                }
            }
            (Some(Members), "let" | "attr" | "draw") if is_key => {
                self.tokens.push(Token { kind: TokenKind::Keyword, ..token });
            }
            (Some(Head | Function), _) if is_key || matches!(token.text, ":" | ",") => {}
            // The lexer takes a word before a bracket for a function, but in RON it is not a call.
            _ if token.is_name() => self.tokens.push(Token { kind: TokenKind::Name, ..token }),
            _ => self.tokens.push(token),
        }
    }

    fn open(&mut self, token: Token<'a>, previous: &str) {
        use Context::*;
        let context = match (self.contexts.last(), token.text, self.key) {
            (None, "[", _) => Items,
            (Some(Items), ..) => match previous {
                "Param" => Bindings("param"),
                "Let" => Bindings("let"),
                "Use" => Use,
                "Fn" => Function,
                "Emitter" | "Grid" => Head,
                _ => Value,
            },
            (Some(Function), "[", "parameters") => Parameters,
            (Some(Members), "(", "let") => Bindings("let"),
            (Some(Members), "(", "attr") => Bindings("attr"),
            (Some(Members), "[", "draw") => Draws,
            (Some(Members), "(", "draw") | (Some(Draws), ..) => Draw,
            (Some(Members | Function | Draw), "[", _) => Statements,
            _ => Value,
        };
        match context {
            Parameters | Value => self.synthesize("(", token.span),
            Statements => self.synthesize("{", token.span),
            _ => {}
        }
        self.contexts.push(context);
    }

    fn close(&mut self, token: Token<'a>) {
        match self.contexts.pop() {
            Some(Context::Parameters | Context::Value) => self.synthesize(")", token.span),
            Some(Context::Statements | Context::Members) => self.synthesize("}", token.span),
            _ => {}
        }
    }
}
