//! Writes a RON file that has been read without errors as text, for the formatter to lay out.

use super::output::Output;
use crate::syntax::{
    ron::document::{Document, Field, Node, NodeKind},
    token::{TokenKind, digits_length, scan},
};

pub(super) fn write(text: &str, document: &Document) -> String {
    let mut writer = Writer { text, output: Output::new(text, document.comments.iter().copied()) };
    for node in elements(&document.root) {
        writer.declaration(node);
    }
    writer.output.finish()
}

struct Writer<'a> {
    text: &'a str,
    output: Output<'a>,
}

impl Writer<'_> {
    fn declaration(&mut self, node: &Node) {
        self.output.advance_to(node.span.start);
        let NodeKind::Struct(Some(tag), fields) = &node.kind else {
            let path = elements(node).first().map_or("", contents);
            return self.output.line(&format!("use \"{path}\""));
        };
        let field = |key| fields.iter().find(|it| it.key.text == key).map(|it| &it.value);
        let others = |key| fields.iter().filter(move |it| it.key.text != key);
        let name = field("name").map_or("", contents);
        match tag.text.as_str() {
            "Let" => {
                for field in fields {
                    self.binding("let ", field, "");
                }
            }
            "Param" => {
                let ends = field("in").map(elements).unwrap_or_default();
                let range = match ends {
                    [low, high] => format!(" in {} .. {}", self.value(low), self.value(high)),
                    _ => String::new(),
                };
                for field in others("in") {
                    self.binding("param ", field, &range);
                }
            }
            "Fn" => {
                let parameters = field("parameters").map(elements).unwrap_or_default().iter();
                let parameters: Vec<_> = parameters.map(|it| continuable(contents(it))).collect();
                if let Some(body) = field("body") {
                    self.block(&format!("fn {name}({})", parameters.join(", ")), body);
                }
            }
            keyword => {
                self.output.open(&format!("{} {name} {{", keyword.to_lowercase()));
                for field in others("name") {
                    match keyword {
                        "Grid" => self.binding("", field, ""),
                        _ => self.member(field),
                    }
                }
                self.output.close(node.span.end, "}");
            }
        }
    }

    fn member(&mut self, field: &Field) {
        let Field { key, value } = field;
        self.output.advance_to(key.span.start);
        match (key.text.as_str(), &value.kind) {
            (keyword, NodeKind::Struct(_, fields)) => {
                for field in fields {
                    self.binding(&format!("{keyword} "), field, "");
                }
            }
            ("draw", NodeKind::List(draws)) => {
                for draw in draws {
                    self.draw(draw);
                }
            }
            ("draw", _) => self.draw(value),
            (name, NodeKind::List(_)) => self.block(name, value),
            _ => self.binding("", field, ""),
        }
    }

    fn draw(&mut self, node: &Node) {
        if let Some((kind, body)) = node.as_draw() {
            self.output.advance_to(node.span.start);
            self.block(&format!("draw {}", kind.text), body);
        }
    }

    fn block(&mut self, head: &str, body: &Node) {
        let lines = elements(body);
        let written = &self.text[body.span.range()];
        let needs_line = |line| contents(line).contains('\n') || contents(line).contains("//");
        if !written.contains('\n') && !lines.iter().any(needs_line) {
            let statements = lines.iter().map(contents).collect::<Vec<_>>().join("; ");
            return self.output.line(&format!("{head} {{{statements}}}"));
        }
        self.output.open(&format!("{head} {{"));
        for line in lines {
            self.output.advance_to(line.span.start);
            self.output.line(contents(line).trim());
        }
        self.output.close(body.span.end, "}");
    }

    fn binding(&mut self, keyword: &str, field: &Field, suffix: &str) {
        self.output.advance_to(field.key.span.start);
        self.output.line(&format!(
            "{keyword}{} = {}{suffix}",
            field.key.text,
            self.value(&field.value)
        ));
    }

    fn value(&self, node: &Node) -> String {
        match &node.kind {
            NodeKind::Number(value) => {
                let written = &self.text[node.span.range()];
                let digits = written.trim_start_matches(['-', '+']);
                let sign = if written.starts_with('-') { "-" } else { "" };
                // The text form has no `0x10` or `1f32`.
                match digits_length(digits) == digits.len() {
                    true => format!("{sign}{digits}"),
                    false => format!("{sign}{}", value.abs()),
                }
            }
            NodeKind::Tuple(_, nodes) => {
                let values: Vec<_> = nodes.iter().map(|node| self.value(node)).collect();
                format!("({})", values.join(", "))
            }
            _ => match continuable(contents(node)) {
                text if needs_brackets(&text) => format!("({text})"),
                text => text,
            },
        }
    }
}

fn elements(node: &Node) -> &[Node] {
    match &node.kind {
        NodeKind::List(nodes) | NodeKind::Tuple(_, nodes) => nodes,
        NodeKind::Range(ends) => &ends[..],
        _ => &[],
    }
}

fn contents(node: &Node) -> &str {
    match &node.kind {
        NodeKind::Text(text) | NodeKind::Word(text) => text,
        _ => "",
    }
}

/// `text` trimmed. If it ends in a `//` comment, a line end is added so that more can follow.
fn continuable(text: &str) -> String {
    let ends_in_comment = scan(text).last().is_some_and(|last| last.text.starts_with("//"));
    format!("{}{}", text.trim(), if ends_in_comment { "\n" } else { "" })
}

/// Whether a line ends after a value outside all brackets. In a string the expression goes on, but
/// in a text file it would stop there.
fn needs_brackets(expression: &str) -> bool {
    let (mut open, mut after_value) = (0, false);
    for token in scan(expression) {
        if token.newlines > 0 && open == 0 && after_value {
            return true;
        }
        open += i32::from(matches!(token.text, "(" | "[" | "{"));
        open -= i32::from(matches!(token.text, ")" | "]" | "}"));
        if token.kind != TokenKind::Comment {
            after_value = token.ends_value();
        }
    }
    expression.ends_with('\n')
}
