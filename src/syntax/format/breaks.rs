//! Decides which tokens are printed, and which of them start a line or follow a blank one.

use crate::syntax::token::{Token, TokenKind, scan};

/// The tokens of `text` without spare separators, and with `newlines` as they are to be printed.
pub(super) fn tidied(text: &str) -> Vec<Token<'_>> {
    let mut tokens = without_spare_separators(text);
    let mut after_dot = false;
    for token in tokens.iter_mut().filter(|token| token.kind != TokenKind::Comment) {
        if std::mem::replace(&mut after_dot, token.text == ".") {
            token.kind = TokenKind::Name;
        }
    }
    for index in 1..tokens.len() {
        let (previous, token) = (tokens[index - 1], &mut tokens[index]);
        let joins = token.text == "{" || token.text == "else" && token.kind == TokenKind::Keyword;
        let hugs =
            matches!(previous.text, "{" | "(" | "[") || matches!(token.text, "}" | ")" | "]");
        let most = match (joins && previous.kind != TokenKind::Comment, hugs) {
            (true, _) => 0,
            (false, true) => 1,
            (false, false) => 2,
        };
        token.newlines = token.newlines.min(most);
    }
    open_up_blocks(&mut tokens);
    tokens
}

/// Drops each `;` that is not between two statements on a line, and each `,` right before `)`.
fn without_spare_separators(text: &str) -> Vec<Token<'_>> {
    let mut tokens: Vec<Token> = Vec::new();
    // The last separator, while only comments on its line have followed it.
    let mut separator: Option<usize> = None;
    let mut carried_newlines = 0;
    let mut follows_statement = false;
    for mut token in scan(text) {
        token.newlines = token.newlines.max(std::mem::take(&mut carried_newlines));
        follows_statement &= token.newlines == 0;
        if token.text == ";" && !follows_statement {
            carried_newlines = token.newlines;
            continue;
        }
        if token.newlines > 0 || token.kind != TokenKind::Comment {
            let is_spare = |&index: &usize| match tokens[index].text {
                ";" => token.newlines > 0 || token.text == "}",
                _ => token.newlines == 0 && token.text == ")" && tokens[index].newlines == 0,
            };
            if let Some(index) = separator.take().filter(is_spare) {
                tokens.remove(index);
            }
        }
        if token.kind != TokenKind::Comment {
            follows_statement = !matches!(token.text, ";" | "{");
            separator = matches!(token.text, ";" | ",").then_some(tokens.len());
        }
        tokens.push(token);
    }
    if let Some(index) = separator {
        tokens.remove(index);
    }
    tokens
}

/// A block that takes several lines starts on the line after its `{`, and its `}` starts a line.
fn open_up_blocks(tokens: &mut [Token]) {
    let mut open = Vec::new();
    let mut line_start = 0;
    for index in 0..tokens.len() {
        if tokens[index].newlines > 0 {
            line_start = index;
        }
        if tokens[index].text == "{" {
            open.push(index);
        } else if tokens[index].text == "}"
            && let Some(opener) = open.pop().filter(|&opener| opener < line_start)
        {
            let mut inside = tokens[opener + 1..].iter_mut();
            if let Some(first) = inside.find(|it| it.kind != TokenKind::Comment || it.newlines > 0)
            {
                first.newlines = first.newlines.max(1);
            }
            tokens[index].newlines = 1;
        }
    }
}
