//! Reports the faults that would derail the grammar, and patches them in a copy of the text so
//! that the rest of the file is still checked. Patches keep every byte offset.

use std::{borrow::Cow, ops::Range};

use super::{brackets, nesting};
use crate::{
    diagnostic::{Hint, Span},
    syntax::{
        fault::{Fault, MAX_FAULTS},
        token::{Token, TokenKind, scan},
    },
};

/// Stands in for a removed character. No rule accepts it, so its statement is skipped.
pub(super) const PLACEHOLDER: char = '?';

pub(super) struct Repaired<'a> {
    pub text: Cow<'a, str>,
    pub faults: Vec<Fault>,
    /// The ranges in which further errors would only repeat one of `faults`.
    damaged: Vec<Range<usize>>,
}

impl<'a> Repaired<'a> {
    /// Fails only on the nesting limit.
    pub fn new(text: &'a str, depth: usize) -> Result<Self, Fault> {
        let mut repaired = Self { text: text.into(), faults: Vec::new(), damaged: Vec::new() };
        let tokens: Vec<_> = scan(text).collect();
        nesting::check(&tokens, depth)?;
        for token in &tokens {
            repaired.mend(token);
        }
        match repaired.text.clone() {
            Cow::Borrowed(_) => brackets::balance(&tokens, &mut repaired),
            Cow::Owned(text) => brackets::balance(&scan(&text).collect::<Vec<_>>(), &mut repaired),
        }
        if let Cow::Owned(text) = &repaired.text {
            nesting::check(&scan(text).collect::<Vec<_>>(), depth)?;
        }
        Ok(repaired)
    }

    pub fn is_damaged(&self, offset: usize) -> bool {
        self.damaged.iter().any(|range| range.contains(&offset))
    }

    /// Records `fault`, and silences others from the start of its line to the end of the line that
    /// holds `reach`.
    pub fn report(&mut self, fault: Fault, reach: usize) {
        if self.faults.len() > MAX_FAULTS || self.is_damaged(fault.span.start) {
            return;
        }
        let start = self.text[..fault.span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let end = self.text[reach..].find('\n').map_or(usize::MAX, |newline| reach + newline + 1);
        self.damaged.push(start..end);
        self.faults.push(fault);
    }

    /// Overwrites `span` with one ASCII character and as many spaces as keep its length.
    pub fn patch(&mut self, span: Span, with: char) {
        let padded = format!("{with}{}", " ".repeat(span.end - span.start - 1));
        self.text.to_mut().replace_range(span.range(), &padded);
    }

    fn mend(&mut self, &Token { kind, text, span, .. }: &Token) {
        let opener = |length| Span { start: span.start, end: span.start + length };
        match kind {
            TokenKind::Comment if text.strip_prefix("/*").is_some_and(|t| !t.ends_with("*/")) => {
                let fault =
                    Fault::new(opener(2), "this comment is never closed", "end it with `*/`");
                self.report(fault, span.end);
                self.patch(span, ' ');
            }
            TokenKind::Text if !text[1..].ends_with('"') => {
                let hint = "end it with a straight `\"` on the same line";
                self.report(Fault::new(span, "this text is never closed", hint), span.start);
                self.patch(opener(1), PLACEHOLDER);
            }
            TokenKind::Unknown if span.start == 0 && text == "\u{feff}" => self.patch(span, ' '),
            TokenKind::Unknown => {
                if let Some((plain, fault)) = look_alike(text, span) {
                    self.report(fault, span.start);
                    self.patch(span, plain);
                }
            }
            _ => {}
        }
    }

    /// Whether an unclosed comment hides the end of the file, and any brackets in it.
    pub fn is_cut_short(&self) -> bool {
        self.is_damaged(self.text.len())
    }
}

/// The ASCII character that a word processor or an input method has replaced with `text`, and the
/// fault to report.
pub fn look_alike(text: &str, span: Span) -> Option<(char, Fault)> {
    const FULL_WIDTH_OFFSET: u32 = '！' as u32 - '!' as u32;
    let found = text.chars().next()?;
    let (plain, what) = match found {
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' => ('"', "a curly quote"),
        '\'' => ('"', "a single quote"),
        '（' => ('(', "a full-width bracket"),
        '）' => (')', "a full-width bracket"),
        '［' | '【' => ('[', "a full-width bracket"),
        '］' | '】' => (']', "a full-width bracket"),
        '｛' => ('{', "a full-width bracket"),
        '｝' => ('}', "a full-width bracket"),
        '，' | '、' => (',', "a full-width comma"),
        '。' => ('.', "a full-width full stop"),
        '！'..='～' => {
            (char::from_u32(found as u32 - FULL_WIDTH_OFFSET)?, "a full-width character")
        }
        '−' | '‐'..='―' => ('-', "a typographic dash"),
        '×' | '·' | '∗' => ('*', "a typographic multiplication sign"),
        '÷' | '∕' => ('/', "a typographic division sign"),
        _ if found.is_whitespace() || matches!(found, '\u{200b}'..='\u{200f}' | '\u{feff}') => {
            let message = format!("there is an invisible character here (U+{:04X})", found as u32);
            return Some((
                ' ',
                Fault::new(span, message, Hint::replacing("delete it, or type a plain space", " ")),
            ));
        }
        _ => return None,
    };
    Some((
        plain,
        Fault::new(
            span,
            format!("`{found}` is {what}"),
            Hint::replacing(format!("type a plain `{plain}`"), plain),
        ),
    ))
}
