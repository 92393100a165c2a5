//! Says in plain words what the grammar expected where it stopped.

use pest::error::{Error, ErrorVariant, InputLocation};

use super::{Rule, mistakes};
use crate::{
    diagnostic::{Hint, Span},
    syntax::{
        fault::{Fault, excerpt},
        token::{RESERVED, Token, TokenKind, scan},
    },
};

/// The point at which the grammar failed, in a statement or declaration.
pub(super) struct ParseFailure<'a> {
    text: &'a str,
    /// What the grammar was reading.
    pub rule: Rule,
    expected: &'a [Rule],
    /// The tokens that the grammar accepted, without comments.
    pub before: Vec<Token<'a>>,
    /// The token that the grammar refused, which is empty at the end of the text.
    pub found: Token<'a>,
}

/// Explains the `error` that parsing `text[start..]` as `rule` gave.
pub(super) fn describe(text: &str, start: usize, rule: Rule, error: &Error<Rule>) -> Fault {
    let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
    let mut fault = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => {
            let failure = ParseFailure::new(&text[start..], at, rule, positives);
            mistakes::recognize(&failure).unwrap_or_else(|| failure.expectation())
        }
        // The parser guards its own stack, which a host's small thread can exhaust.
        ErrorVariant::CustomError { .. } => Fault::new(
            Span { start: at, end: at },
            "this is nested too deeply to be read",
            "give the inner part a name with `let` or `fn`",
        ),
    };
    fault.relocate(|offset| start + offset);
    fault
}

impl<'a> ParseFailure<'a> {
    fn new(text: &'a str, at: usize, rule: Rule, expected: &'a [Rule]) -> Self {
        let mut tokens = scan(text).filter(|token| token.kind != TokenKind::Comment).peekable();
        let before = std::iter::from_fn(|| tokens.next_if(|token| token.span.end <= at)).collect();
        let span = Span { start: text.len(), end: text.len() };
        let end = Token { kind: TokenKind::Punctuation, text: "", span, newlines: 1 };
        Self { text, rule, expected, before, found: tokens.next().unwrap_or(end) }
    }

    pub fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    pub fn expects_value(&self) -> bool {
        [Rule::expression, Rule::open_expression, Rule::argument, Rule::number]
            .iter()
            .any(|&rule| self.expects(rule))
    }

    /// The accepted text.
    pub fn accepted(&self) -> String {
        excerpt(&self.text[..self.before.last().map_or(0, |last| last.span.end)])
    }

    /// The text after the refused token.
    pub fn after(&self) -> &'a str {
        &self.text[self.found.span.end..]
    }

    /// The rest of the statement after the refused token.
    pub fn remainder(&self) -> String {
        let ends = |token: &Token| {
            token.newlines > 0
                || token.kind == TokenKind::Comment
                || matches!(token.text, ";" | "}")
        };
        let end = scan(self.after()).take_while(|token| !ends(token)).last();
        excerpt(self.after()[..end.map_or(0, |last| last.span.end)].trim().trim_end_matches(','))
    }

    pub fn fault(&self, message: impl Into<String>, hint: impl Into<Hint>) -> Fault {
        Fault::new(self.found.span, message, hint)
    }

    fn expectation(&self) -> Fault {
        let found = excerpt(self.found.text);
        let first = self.before.first().map_or("", |first| first.text);
        let declares = ["param", "let", "use", "fn", "emitter", "grid"].contains(&first);
        let last = if declares || self.rule != Rule::item { self.before.last() } else { None };
        let Some(last) = last else {
            let (what, hint) = self.beginning();
            return match found.as_str() {
                "" => self.fault(format!("expected {what}"), hint),
                _ => self.fault(format!("expected {what}, but found `{found}`"), hint),
            };
        };
        if RESERVED.contains(&self.found.text) && self.expects(Rule::name) && !self.expects_value()
        {
            let hint = format!("choose another, such as `my_{found}`");
            return self.fault(format!("`{found}` is a word of the language, not a name"), hint);
        }
        let (what, hint) = self.continuation(last);
        let message = format!("expected {what} after `{}`", excerpt(last.text));
        if self.found.newlines > 0 {
            Fault::new(last.span, message, hint)
        } else {
            self.fault(format!("{message}, but found `{found}`"), hint)
        }
    }

    /// What may start a line here.
    fn beginning(&self) -> (&'static str, &'static str) {
        match self.rule {
            Rule::item | Rule::file => (
                "a declaration",
                "a file holds `emitter`, `param`, `let`, `fn`, `use` and `grid` declarations",
            ),
            Rule::member => (
                "a setting or a block",
                "statements go inside `born { }`, `update { }`, `died { }` or `draw sprite { }`",
            ),
            Rule::grid_setting => ("a setting", "write it as in `cells = (32, 32, 32)`"),
            Rule::lone_parameter => ("a parameter", "write it as in `x` or `width = 0.5`"),
            Rule::lone_expression => ("a value", "write a number, a name or a call"),
            _ => (
                "a statement",
                "write an assignment such as `size = 1`, a call, `let`, `if` or `for`",
            ),
        }
    }

    /// What may follow `last`.
    fn continuation(&self, last: &Token) -> (&'static str, String) {
        let accepted = self.accepted();
        let lone_name = self.before.len() == 1 && last.kind != TokenKind::Keyword;
        if self.expects(Rule::field) {
            ("a name", "write a component or a field, as in `position.y`".into())
        } else if self.expects_value() {
            ("a value", "add a number, a name or a call".into())
        } else if self.expects(Rule::close_round) && last.ends_value() {
            ("`,` or `)`", "put a comma between values, or an operator such as `*`".into())
        } else if self.expects(Rule::close_square) {
            ("`]`", "an index is one number, as in `body[i]`".into())
        } else if self.expects(Rule::dots) {
            ("`..`", "a range is written `low..high`, as in `0..4`".into())
        } else if self.expects(Rule::line_end) || self.expects(Rule::EOI) {
            ("an operator or the end of the line", "remove it, or put an operator before it".into())
        } else if lone_name && self.rule == Rule::member {
            (
                "`=` or `{`",
                format!("write a setting, `{accepted} = 1`, or a block, `{accepted} {{ }}`"),
            )
        } else if self.expects(Rule::text) {
            ("a path in quotes", "write it as in `use \"common.fx\"`".into())
        } else if self.expects(Rule::name) || self.expects(Rule::parameter) {
            ("a name", "a name is letters, digits and `_`, and does not start with a digit".into())
        } else if self.expects(Rule::equals) {
            ("`=`", format!("give it a value, as in `{accepted} = 1`"))
        } else if self.expects(Rule::range) {
            ("`in`", format!("write `{accepted} in 0..4`"))
        } else if self.expects(Rule::parameters) {
            ("`(`", format!("list its parameters, if any, as in `{accepted}(a, b)`"))
        } else {
            ("`{`", format!("write `{accepted} {{ ... }}`"))
        }
    }
}
