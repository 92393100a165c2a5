//! Finds unclosed and stray brackets, and leaves the text balanced.

use super::repair::{PLACEHOLDER, Repaired};
use crate::{
    diagnostic::{Hint, Span},
    syntax::{
        fault::Fault,
        token::{Token, TokenKind},
    },
};

struct Opener {
    index: usize,
    /// The indentation of its line.
    indent: usize,
}

pub(super) fn balance(tokens: &[Token], repaired: &mut Repaired) {
    let mut open: Vec<Opener> = Vec::new();
    // Counting finds that a brace is missing or spare; only indentation tells which one.
    let (mut likely_unclosed, mut likely_stray) = (None, None);
    let mut unclosed = Vec::new();
    let mut indent = 0;
    for (index, token) in tokens.iter().enumerate() {
        if token.newlines > 0 {
            let before = repaired.text[..token.span.start].bytes().rev();
            indent = before.take_while(|&byte| byte != b'\n').count();
        }
        let is_round = |opener: &mut Opener| tokens[opener.index].text != "{";
        match token.text {
            "(" | "[" | "{" => open.push(Opener { index, indent }),
            ")" | "]" => match open.pop_if(is_round) {
                Some(opener) => check_pair(&tokens[opener.index], token, repaired),
                None => stray(token, token.span, token.span.start, repaired),
            },
            "}" => {
                unclosed.extend(std::iter::from_fn(|| open.pop_if(is_round)).map(|o| o.index));
                match open.pop() {
                    Some(opener) if token.newlines > 0 && indent < opener.indent => {
                        likely_unclosed.get_or_insert(opener.index);
                    }
                    Some(opener) if token.newlines > 0 && indent > opener.indent => {
                        likely_stray.get_or_insert(token.span);
                    }
                    Some(_) => {}
                    None => {
                        let blamed = likely_stray.take().unwrap_or(token.span);
                        stray(token, blamed, token.span.start, repaired);
                    }
                }
            }
            _ => {}
        }
    }

    let cut_short = repaired.is_cut_short();
    let (braces, rounds): (Vec<_>, Vec<_>) =
        open.iter().map(|opener| opener.index).partition(|&index| tokens[index].text == "{");
    unclosed.extend(rounds);
    unclosed.sort_unstable();
    for index in unclosed {
        if !repaired.is_damaged(tokens[index].span.start) {
            repaired.report(never_closed(&tokens[index]), continued_to(&tokens[index..]));
        }
        repaired.patch(tokens[index].span, PLACEHOLDER);
    }
    if let Some(&innermost) = braces.last() {
        if !cut_short {
            let blamed = &tokens[likely_unclosed.unwrap_or(innermost)];
            repaired.report(never_closed(blamed), repaired.text.len());
        }
        repaired.text.to_mut().push_str(&"\n}".repeat(braces.len()));
    }
}

fn closer_of(opener: &str) -> char {
    match opener {
        "(" => ')',
        "[" => ']',
        _ => '}',
    }
}

fn check_pair(opener: &Token, closer: &Token, repaired: &mut Repaired) {
    let wanted = closer_of(opener.text);
    if !closer.text.starts_with(wanted) {
        let message = format!("this `{}` is closed by a `{}`", opener.text, closer.text);
        let hint = Hint::replacing_at(format!("close it with `{wanted}`"), closer.span, wanted);
        let fault = Fault::new(opener.span, message, hint);
        repaired.report(fault, closer.span.start);
        repaired.patch(closer.span, wanted);
    }
}

fn stray(closer: &Token, blamed: Span, reach: usize, repaired: &mut Repaired) {
    let opener = match closer.text {
        ")" => '(',
        "]" => '[',
        _ => '{',
    };
    let message = format!("this `{}` closes nothing", closer.text);
    let hint = format!("remove it, or add the `{opener}` that it belongs to");
    repaired.report(Fault::new(blamed, message, hint), reach);
    repaired.patch(closer.span, PLACEHOLDER);
}

fn never_closed(opener: &Token) -> Fault {
    let message = format!("this `{}` is never closed", opener.text);
    Fault::new(opener.span, message, format!("add the matching `{}`", closer_of(opener.text)))
}

/// The start of the last token on the lines that continue the one where `tokens` begin.
fn continued_to(tokens: &[Token]) -> usize {
    let mut last: Option<&Token> = None;
    for token in tokens.iter().filter(|token| token.kind != TokenKind::Comment) {
        if token.newlines > 0 && last.is_some_and(Token::ends_value) {
            break;
        }
        last = Some(token);
    }
    last.map_or(0, |token| token.span.start)
}
