//! Turns RON values into names, expressions and blocks.
//!
//! A method gives `None` once a fault has been recorded. A `depth` is the number of brackets that
//! the text form would have around a value, so that both forms meet the nesting limit together.

use super::{
    document::{Field, Node, NodeKind, number, string_offsets},
    explain::QUOTE_HINT,
};
use crate::{
    diagnostic::{Hint, Span},
    syntax::{
        MAX_NESTING,
        fault::{Fault, MAX_FAULTS, excerpt},
        text::{self, Fragment},
        token::{RESERVED, is_name},
        tree::*,
    },
};

pub(super) struct Reader<'a> {
    text: &'a str,
    pub faults: Vec<Fault>,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, faults: Vec::new() }
    }

    fn record<T>(&mut self, faults: impl IntoIterator<Item = Fault>) -> Option<T> {
        if self.faults.len() <= MAX_FAULTS {
            self.faults.extend(faults);
        }
        None
    }

    pub fn refuse<T>(&mut self, span: Span, message: &str, hint: impl Into<Hint>) -> Option<T> {
        self.record([Fault::new(span, message, hint)])
    }

    pub fn expected<T>(&mut self, what: &str, node: &Node, hint: &str) -> Option<T> {
        let found = excerpt(&self.text[node.span.range()]);
        self.refuse(node.span, &format!("expected {what}, but found `{found}`"), hint)
    }

    pub fn list<'n>(&mut self, node: &'n Node, what: &str, hint: &str) -> Option<&'n [Node]> {
        match &node.kind {
            NodeKind::List(nodes) => Some(nodes),
            _ => self.expected(what, node, hint),
        }
    }

    /// The name, if the text form would also accept it as a name.
    pub fn checked(&mut self, name: &Name) -> Option<Name> {
        let shown = excerpt(&name.text);
        if RESERVED.contains(&name.text.as_str()) {
            let message = format!("`{shown}` is a word of the language, not a name");
            self.refuse(name.span, &message, format!("choose another, such as `my_{shown}`"))
        } else if !is_name(&name.text) {
            let hint = "a name is letters, digits and `_`, and does not start with a digit";
            self.refuse(name.span, &format!("`{shown}` is not a name"), hint)
        } else {
            Some(name.clone())
        }
    }

    pub fn name(&mut self, node: &Node) -> Option<Name> {
        let (text, span) = match &node.kind {
            NodeKind::Word(word) => (word, node.span),
            NodeKind::Text(text) => {
                let offsets = string_offsets(self.text, node.span, text);
                (text, Span { start: *offsets.first()?, end: *offsets.last()? })
            }
            _ => return self.expected("a name", node, "write it as in `name: \"sparks\"`"),
        };
        self.checked(&Name { text: text.clone(), span })
    }

    pub fn binding(&mut self, field: &Field, depth: usize) -> Option<Binding> {
        let (name, value) = (self.checked(&field.key), self.expression(&field.value, depth));
        Some(Binding { name: name?, value: value? })
    }

    pub fn range(&mut self, node: &Node) -> Option<Box<[Expr; 2]>> {
        let (low, high) = match &node.kind {
            NodeKind::Range(ends) => (&ends[0], &ends[1]),
            NodeKind::Tuple(None, ends) if ends.len() == 2 => (&ends[0], &ends[1]),
            _ => return self.expected("a range", node, "write `(low, high)` or `0..45`"),
        };
        let (low, high) = (self.expression(low, 0), self.expression(high, 0));
        Some(Box::new([low?, high?]))
    }

    pub fn block(&mut self, node: &Node, depth: usize) -> Option<Block> {
        let hint = "write a list of strings, as in `[\"gravity(7)\", \"drag(1)\"]`";
        let lines = self.list(node, "a list of statements", hint)?.iter();
        let statements = lines.filter_map(|line| match &line.kind {
            NodeKind::Text(text) => self.fragment(line.span, text, depth + 1, text::statements),
            _ => self.expected("a statement in quotes", line, hint),
        });
        Some(Block { statements: statements.flatten().collect(), span: node.span })
    }

    pub fn parameters(&mut self, node: &Node) -> Option<Vec<(Name, Option<Expr>)>> {
        let hint = "write a list of strings, as in `[\"x\", \"width = 0.5\"]`";
        let nodes = self.list(node, "a list of parameters", hint)?.iter();
        let parameters = nodes.filter_map(|node| match &node.kind {
            NodeKind::Text(text) => self.fragment(node.span, text, 1, text::parameter),
            _ => self.expected("a parameter in quotes", node, hint),
        });
        Some(parameters.collect())
    }

    fn expression(&mut self, node: &Node, depth: usize) -> Option<Expr> {
        let span = node.span;
        let kind = match &node.kind {
            NodeKind::Text(text) => return self.fragment(span, text, depth, text::expression),
            NodeKind::Number(value) => self.number(*value, span, depth)?,
            NodeKind::Word(word) => match (word.parse(), number(word)) {
                (Ok(truth), _) => ExprKind::Bool(truth),
                (_, Some(value)) => self.number(value, span, depth)?,
                _ => ExprKind::Name(self.name(node)?.text),
            },
            NodeKind::Tuple(None, _) if depth == MAX_NESTING => {
                return self.record([Fault::too_deep(span)]);
            }
            NodeKind::Tuple(None, nodes) => {
                let values = nodes.iter().filter_map(|node| self.expression(node, depth + 1));
                let mut values: Vec<_> = values.collect();
                if nodes.len() == 1 {
                    return values.pop();
                }
                ExprKind::Vector(values)
            }
            NodeKind::Tuple(Some(_), _) | NodeKind::Struct(Some(_), _) => {
                return self.refuse(span, "a call must be a string", QUOTE_HINT);
            }
            NodeKind::List(_) => {
                return self.refuse(
                    span,
                    "a vector has round brackets",
                    "write it as in `(1, 2, 3)`",
                );
            }
            _ => {
                let hint = "write a number, a tuple, or an expression in double quotes";
                return self.expected("a value", node, hint);
            }
        };
        Some(Expr { kind, span })
    }

    /// As in the text form, a minus is an operator before a number.
    fn number(&mut self, value: f64, span: Span, depth: usize) -> Option<ExprKind> {
        if value.is_nan() {
            self.refuse(span, "`NaN` is not a number", "write a finite number")
        } else if !(value as f32).is_finite() {
            self.record([Fault::too_large(span)])
        } else if !self.text[span.range()].starts_with('-') {
            Some(ExprKind::Number(value))
        } else if depth == MAX_NESTING {
            self.record([Fault::too_deep(span)])
        } else {
            let span = Span { start: span.start + 1, ..span };
            Some(ExprKind::Negate(Box::new(Expr { kind: ExprKind::Number(value.abs()), span })))
        }
    }

    /// Parses the contents of the string at `span` with `read`, which is one of the text form's
    /// readers.
    fn fragment<T>(
        &mut self,
        span: Span,
        text: &str,
        depth: usize,
        read: fn(Fragment) -> Result<T, Vec<Fault>>,
    ) -> Option<T> {
        let offsets = string_offsets(self.text, span, text);
        let locate = |offset: usize| offsets.get(offset).copied().unwrap_or(span.end);
        match read(Fragment { text, depth, locate: &locate }) {
            Ok(read) => Some(read),
            Err(mut faults) => {
                for fault in &mut faults {
                    // A bare quote would end the string that the fragment stands in.
                    fault.hint.edit.take_if(|(_, new)| new.contains('"'));
                }
                self.record(faults)
            }
        }
    }
}
