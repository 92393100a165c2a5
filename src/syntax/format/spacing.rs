//! Prints tokens, with the indentation of each line and the spaces inside it.

use super::INDENT;
use crate::syntax::token::{Token, TokenKind};

/// The inside of a bracket, or the whole file.
#[derive(Default)]
struct Level {
    /// The indentation of its lines.
    indent: usize,
    /// Inside `( )` or `[ ]` a line end separates nothing.
    is_round: bool,
    /// Whether its contents start on the line of its bracket, and so are already indented once.
    hangs: bool,
    /// The block of a `for`, a `draw` or the like, after which a `-` starts a new statement.
    has_no_value: bool,
    /// The indentation of each `if` whose block is still to come.
    conditions: Vec<usize>,
}

pub(super) struct Printer<'a> {
    out: String,
    line_ending: &'static str,
    level: Level,
    outer: Vec<Level>,
    /// The indentation of the current line.
    indent: usize,
    previous: Option<Token<'a>>,
    /// The last token that is not a comment.
    last_code: Option<Token<'a>>,
    /// Whether an operator here would have a left side.
    after_value: bool,
    after_sign: bool,
}

impl<'a> Printer<'a> {
    pub fn new(byte_order_mark: &str, line_ending: &'static str) -> Self {
        Self {
            out: byte_order_mark.into(),
            line_ending,
            level: Level::default(),
            outer: Vec::new(),
            indent: 0,
            previous: None,
            last_code: None,
            after_value: false,
            after_sign: false,
        }
    }

    pub fn length(&self) -> usize {
        self.out.len()
    }

    pub fn finish(mut self) -> String {
        if self.previous.is_some() {
            self.out += self.line_ending;
        }
        self.out
    }

    pub fn print(&mut self, token: Token<'a>) {
        match self.previous {
            Some(previous) if token.newlines > 0 => {
                self.level.hangs &= !matches!(previous.text, "(" | "[");
                self.after_value &= self.level.is_round || !self.level.conditions.is_empty();
                self.indent = self.indent_of(&token);
                self.out += &self.line_ending.repeat(token.newlines);
                self.out += &INDENT.repeat(self.indent);
            }
            Some(previous) if self.is_spaced(&previous, &token) => self.out.push(' '),
            _ => {}
        }
        self.out += token.text.trim_end();
        self.previous = Some(token);
        if token.kind != TokenKind::Comment {
            self.follow(&token);
            self.last_code = Some(token);
        }
    }

    fn indent_of(&self, token: &Token) -> usize {
        let Level { indent, is_round, hangs, ref conditions, .. } = self.level;
        let unfinished = self.last_code.is_some_and(|last| {
            matches!(last.kind, TokenKind::Operator | TokenKind::Keyword)
                || matches!(last.text, "." | ":")
        });
        let resumes = self.after_value && (token.kind == TokenKind::Operator || token.text == ".");
        match token.text {
            ")" | "]" | "}" => indent.saturating_sub(1),
            "{" => conditions.last().copied().unwrap_or(indent),
            _ => indent + usize::from((unfinished || resumes) && !(is_round && hangs)),
        }
    }

    fn is_spaced(&self, previous: &Token, token: &Token) -> bool {
        use TokenKind::{Comment, Function, Name, Number};
        match (previous.text, token.text) {
            _ if token.text.starts_with("//") => true,
            (_, ")" | "]" | "," | ";" | ":") | ("(" | "[", _) => false,
            _ if previous.kind == Comment || token.kind == Comment => true,
            ("{", "}") => previous.span.end < token.span.start,
            // Joined, `1.` and `..` would read as `1`, `..` and the point of the next number.
            (number, "." | "..") => previous.kind == Number && number.ends_with('.'),
            ("." | "..", _) | (_, "[") => false,
            (_, "(") if matches!(previous.kind, Function | Name) => false,
            _ => !self.after_sign,
        }
    }

    /// Notes what `token` opens or closes.
    fn follow(&mut self, token: &Token) {
        self.after_sign = matches!(token.text, "-" | "!") && !self.after_value;
        self.after_value = token.ends_value();
        match token.text {
            "if" if token.kind == TokenKind::Keyword => self.level.conditions.push(self.indent),
            "(" | "[" => {
                let indent = self.indent + 1;
                self.open(Level { indent, is_round: true, hangs: true, ..Level::default() });
            }
            "{" => {
                let is_else = |last: Token| last.text == "else" && last.kind == TokenKind::Keyword;
                let branch = match self.last_code.is_some_and(is_else) {
                    true => Some(self.indent),
                    false => self.level.conditions.pop(),
                };
                let indent = branch.unwrap_or(self.level.indent) + 1;
                self.open(Level { indent, has_no_value: branch.is_none(), ..Level::default() });
            }
            ")" | "]" | "}" => {
                self.after_value = !self.level.has_no_value;
                self.level = self.outer.pop().unwrap_or_default();
            }
            _ => {}
        }
    }

    fn open(&mut self, level: Level) {
        self.outer.push(std::mem::replace(&mut self.level, level));
    }
}
