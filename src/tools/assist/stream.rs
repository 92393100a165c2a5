//! A file in either form, as a list of the text form's tokens.

use super::ron;
use crate::{
    diagnostic::Span,
    syntax::{self, Form, TokenKind},
};

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// In a RON file, this is what the text form would have in place of `span`.
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Token<'a> {
    pub fn is_word(&self) -> bool {
        use TokenKind::*;
        matches!(self.kind, Name | Function | Keyword | Bool)
    }

    pub fn is_name(&self) -> bool {
        matches!(self.kind, TokenKind::Name | TokenKind::Function)
    }

    pub fn ends_value(&self) -> bool {
        self.kind.ends_value(self.text)
    }

    /// The text without its quotes. Inside a RON string, the closing quote has a backslash before
    /// it.
    pub fn unquoted(&self) -> &'a str {
        self.text.trim_matches('"').trim_end_matches('\\')
    }
}

/// The tokens of `text[within]`, with spans into all of `text`.
pub fn lex(text: &str, within: Span) -> impl Iterator<Item = Token<'_>> {
    syntax::lazy_tokens(&text[within.range()]).map(move |(span, kind)| {
        let span = Span { start: within.start + span.start, end: within.start + span.end };
        Token { kind, text: &text[span.range()], span }
    })
}

pub struct TokenStream<'a> {
    pub text: &'a str,
    pub form: Form,
    /// The tokens in order, without comments and stray characters.
    pub tokens: Vec<Token<'a>>,
    pub comments: Vec<Span>,
}

impl<'a> TokenStream<'a> {
    pub fn new(text: &'a str, form: Form) -> Self {
        let mut tokens = match form {
            Form::Text => lex(text, Span { start: 0, end: text.len() }).collect(),
            Form::Ron => ron::translate(text),
        };
        let comments = tokens.extract_if(.., |token| token.kind == TokenKind::Comment);
        let comments = comments.map(|token| token.span).collect();
        tokens.retain(|token| token.kind != TokenKind::Unknown);
        Self { text, form, tokens, comments }
    }

    /// The text of the token at `index`, or an empty string past the end.
    pub fn text_at(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    /// The text of the token at `index - back`, or an empty string before the start.
    pub fn text_before(&self, index: usize, back: usize) -> &'a str {
        index.checked_sub(back).map_or("", |index| self.text_at(index))
    }

    /// How many tokens end at or before `offset`.
    pub fn count_before(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.span.end <= offset)
    }

    /// The index of the word or literal that contains `offset`, or starts or ends there.
    pub fn touching(&self, offset: usize) -> Option<usize> {
        let offset = self.text.floor_char_boundary(offset);
        let first = self.tokens.partition_point(|token| token.span.end < offset);
        (first..self.tokens.len()).take_while(|&i| self.tokens[i].span.start <= offset).find(|&i| {
            let token = &self.tokens[i];
            !matches!(token.kind, TokenKind::Operator | TokenKind::Punctuation)
                && self.is_written(token)
        })
    }

    /// Whether the token is in the text, as opposed to standing in for a piece of RON.
    pub fn is_written(&self, token: &Token) -> bool {
        self.text[token.span.range()].eq_ignore_ascii_case(token.text)
    }

    pub fn is_in_comment(&self, offset: usize) -> bool {
        let started = self.comments.partition_point(|comment| comment.start < offset);
        self.comments[..started].last().is_some_and(|comment| {
            let text = &self.text[comment.range()];
            offset < comment.end + usize::from(!(text.starts_with("/*") && text.ends_with("*/")))
        })
    }

    /// Whether a word at `offset`, after the first `count` tokens, would start a statement.
    pub fn starts_statement(&self, count: usize, offset: usize) -> bool {
        self.tokens[..count].last().is_none_or(|last| {
            let gap = self.text.get(last.span.end..offset).unwrap_or_default();
            matches!(last.text, "{" | "}" | ";") || last.ends_value() && gap.contains('\n')
        })
    }

    /// The last token of the statement that starts at `first`, up to any block of its own.
    pub fn end_of_statement(&self, first: usize) -> usize {
        // Without a limit, an unclosed brace would make every statement scan the rest of the file.
        const MAX_TOKENS: usize = 256;
        let (mut braces, mut brackets, mut has_if) = (0, 0, false);
        let end = self.tokens.len().min(first + MAX_TOKENS);
        let ends_before = |&index: &usize| {
            let token = self.tokens[index];
            let is_over = match token.text {
                _ if braces > 0 => false,
                "}" | ";" => true,
                "{" => !has_if,
                "else" => false,
                _ if brackets > 0 && !token.is_word() => false,
                _ => self.starts_statement(index, token.span.start),
            };
            match token.text {
                "if" => has_if = true,
                "{" => braces += 1,
                "}" => braces -= 1,
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets -= 1,
                _ => {}
            }
            is_over
        };
        (first + 1..end).find(ends_before).unwrap_or(end) - 1
    }

    /// The tokens from `first` to `last` as one line of text, with spaces where the file has gaps.
    pub fn join_tokens(&self, first: usize, last: usize) -> String {
        let mut line = String::from(self.text_at(first));
        for pair in self.tokens[first..=last].windows(2) {
            let is_tight = pair[0].text == "(" || matches!(pair[1].text, ")" | ",");
            let is_spaced = pair[0].span.end < pair[1].span.start
                || pair[0].kind == TokenKind::Keyword
                || pair[1].text == "=";
            if is_spaced && !is_tight && (self.form, pair[1].text) != (Form::Ron, "(") {
                line.push(' ');
            }
            line.push_str(pair[1].text);
        }
        line
    }

    /// The comment that ends the line of `span`, or else the comments on the lines just above it.
    pub fn comment_on(&self, span: Span) -> String {
        let words = |comment: &Span| self.text[comment.range()].trim_matches(['/', '*']).trim();
        let following = self.comments.partition_point(|comment| comment.start < span.end);
        if let Some(next) = self.comments.get(following)
            && self.text[span.end..next.start].chars().all(|c| " \t,;){\"".contains(c))
        {
            return words(next).into();
        }
        let mut start = span.start;
        let preceding = self.comments.partition_point(|comment| comment.start < start);
        let above = self.comments[..preceding].iter().rev().take_while(|comment| {
            let gap = self.text[comment.end..start].trim_matches([' ', '\t', '\r']);
            let before = self.text[..comment.start].trim_end_matches([' ', '\t', '\u{feff}']);
            start = comment.start;
            gap == "\n" && (before.is_empty() || before.ends_with('\n'))
        });
        let mut lines: Vec<_> = above.map(words).collect();
        lines.reverse();
        lines.join(" ")
    }
}
