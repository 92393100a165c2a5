//! Writes a formatted text file as RON.

use super::output::Output;
use crate::{
    diagnostic::Span,
    syntax::{
        format::INDENT,
        ron::document::number,
        token::{Token, TokenKind, scan},
        tree::*,
    },
};

pub(super) fn write(text: &str, file: &File) -> String {
    let (comments, code): (Vec<_>, _) = scan(text).partition(|it| it.kind == TokenKind::Comment);
    let output = Output::new(text, comments.iter().map(|comment| comment.span));
    let mut writer = Writer { text, code, output };
    writer.output.open("[");
    for item in &file.items {
        writer.item(item);
    }
    writer.output.close(text.len(), "]");
    writer.output.finish()
}

struct Writer<'a> {
    text: &'a str,
    /// Every token but the comments. They supply the keywords and brackets that the tree lacks.
    code: Vec<Token<'a>>,
    output: Output<'a>,
}

impl Writer<'_> {
    fn item(&mut self, item: &Item) {
        let (Item::Param(Binding { name, .. }, _)
        | Item::Let(Binding { name, .. })
        | Item::Function(Function { name, .. })
        | Item::Use(name)
        | Item::Emitter(Emitter { name, .. })
        | Item::Grid(name, _)) = item;
        self.output.advance_to(self.keyword_before(name));
        match item {
            Item::Param(binding, range) => {
                let mut fields = self.field(binding);
                if let Some([low, high]) = range.as_deref() {
                    fields += &format!(", in: ({}, {})", self.value(low), self.value(high));
                }
                self.output.line(&format!("Param({fields}),"));
            }
            Item::Let(binding) => {
                let field = self.field(binding);
                self.output.line(&format!("Let({field}),"));
            }
            Item::Use(path) => self.output.line(&format!("Use({}),", quoted(&path.text))),
            Item::Function(function) => self.function(function),
            Item::Emitter(Emitter { members, .. }) => {
                self.open_named("Emitter", name);
                for run in members.chunk_by(share_a_field) {
                    self.members(run);
                }
                self.output.close(self.closing_brace_after(name), "),");
            }
            Item::Grid(_, settings) => {
                self.open_named("Grid", name);
                for setting in settings {
                    self.field_line(setting, setting.name.span.start);
                }
                self.output.close(self.closing_brace_after(name), "),");
            }
        }
    }

    fn open_named(&mut self, tag: &str, name: &Name) {
        self.output.open(&format!("{tag}("));
        self.output.line(&format!("name: {},", quoted(&name.text)));
    }

    fn function(&mut self, Function { name, parameters, body }: &Function) {
        let mut head = format!("Fn(name: {}, ", quoted(&name.text));
        if !parameters.is_empty() {
            let parameter = |(name, default): &(Name, Option<Expr>)| {
                let end = default.as_ref().map_or(name.span, |value| self.extent(value));
                self.string(name.span.to(end))
            };
            let parameters: Vec<_> = parameters.iter().map(parameter).collect();
            head += &format!("parameters: [{}], ", parameters.join(", "));
        }
        self.block(&format!("{head}body: "), body, "),");
    }

    /// Writes a `run` of members as one field.
    fn members(&mut self, run: &[Member]) {
        let Some((first, last)) = run.first().zip(run.last()) else { return };
        self.output.advance_to(self.member_span(first).start);
        let (key, opener, closer) = match first {
            Member::Setting(binding) => return self.field_line(binding, binding.name.span.start),
            Member::Block(name, body) => return self.block(&format!("{}: ", name.text), body, ","),
            Member::Draw(kind, body) if run.len() == 1 => {
                return self.block(&format!("draw: {}(", kind.text), body, "),");
            }
            Member::Draw(..) => ("draw", '[', "],"),
            Member::Attribute(_) => ("attr", '(', "),"),
            Member::Let(_) => ("let", '(', "),"),
        };
        if let [Member::Attribute(binding) | Member::Let(binding)] = run {
            let field = self.field(binding);
            return self.output.line(&format!("{key}: ({field}),"));
        }
        self.output.open(&format!("{key}: {opener}"));
        for member in run {
            let start = self.member_span(member).start;
            match member {
                Member::Setting(it) | Member::Attribute(it) | Member::Let(it) => {
                    self.field_line(it, start);
                }
                Member::Block(kind, body) | Member::Draw(kind, body) => {
                    self.output.advance_to(start);
                    self.block(&format!("{}(", kind.text), body, "),");
                }
            }
        }
        // A comment at the end of the last member's line stays on it.
        let end = self.member_span(last).end;
        let trailing = scan(&self.text[end..]).next().filter(|next| next.newlines == 0);
        self.output.close(end + trailing.map_or(0, |next| next.span.end), closer);
    }

    fn block(&mut self, head: &str, body: &Block, tail: &str) {
        if !self.text[body.span.range()].contains('\n') {
            let strings = body.statements.iter().map(|it| self.string(self.statement_span(it)));
            let strings = strings.collect::<Vec<_>>().join(", ");
            return self.output.line(&format!("{head}[{strings}]{tail}"));
        }
        self.output.open(&format!("{head}["));
        for statement in &body.statements {
            let span = self.statement_span(statement);
            self.output.advance_to(span.start);
            let string = self.string(span);
            self.output.line(&format!("{string},"));
        }
        self.output.close(body.span.end, &format!("]{tail}"));
    }

    fn field_line(&mut self, binding: &Binding, start: usize) {
        self.output.advance_to(start);
        let field = self.field(binding);
        self.output.line(&format!("{field},"));
    }

    fn field(&mut self, binding: &Binding) -> String {
        format!("{}: {}", binding.name.text, self.value(&binding.value))
    }

    fn value(&mut self, value: &Expr) -> String {
        self.plain(value).unwrap_or_else(|| self.string(self.extent(value)))
    }

    /// `value` as a plain RON value, if it needs no string.
    fn plain(&self, value: &Expr) -> Option<String> {
        let written = &self.text[value.span.range()];
        match &value.kind {
            ExprKind::Number(_) => number(written).map(|_| written.into()),
            ExprKind::Negate(inner) if matches!(inner.kind, ExprKind::Number(_)) => {
                Some(format!("-{}", self.plain(inner)?))
            }
            ExprKind::Bool(_) => Some(written.into()),
            // RON has its own meaning for `inf`, `NaN`, `None` and `Some`.
            ExprKind::Name(name) if name.starts_with(char::is_lowercase) => {
                number(name).is_none().then(|| name.clone())
            }
            ExprKind::Vector(values) if !written.contains('\n') => {
                let values: Option<Vec<_>> = values.iter().map(|it| self.plain(it)).collect();
                Some(format!("({})", values?.join(", ")))
            }
            _ => None,
        }
    }

    /// The text at `span` as a string, with its later lines moved to the depth of the page.
    fn string(&mut self, span: Span) -> String {
        let written = self.output.take(span);
        if !written.contains('\n') {
            return quoted(written);
        }
        let line = self.text[..span.start].rsplit('\n').next().unwrap_or_default();
        let depth = (line.len() - line.trim_start().len()) / INDENT.len();
        let shift = INDENT.repeat(self.output.depth.saturating_sub(depth));
        let (mut moved, mut copied) = (String::new(), 0);
        for token in scan(written).filter(|token| token.newlines > 0) {
            moved.extend([&written[copied..token.span.start], &shift]);
            copied = token.span.start;
        }
        quoted(&(moved + &written[copied..]))
    }

    fn member_span(&self, member: &Member) -> Span {
        let (start, end) = match member {
            Member::Setting(it) => (it.name.span.start, self.extent(&it.value)),
            Member::Attribute(it) | Member::Let(it) => {
                (self.keyword_before(&it.name), self.extent(&it.value))
            }
            Member::Block(name, body) => (name.span.start, body.span),
            Member::Draw(kind, body) => (self.keyword_before(kind), body.span),
        };
        Span { start, ..end }
    }

    fn statement_span(&self, statement: &Statement) -> Span {
        match statement {
            Statement::Let(it) => {
                Span { start: self.keyword_before(&it.name), ..self.extent(&it.value) }
            }
            Statement::Assign(it) => it.target.span.to(self.extent(&it.value)),
            Statement::For(name, _, body) => Span { start: self.keyword_before(name), ..body.span },
            Statement::Block(name, body) => name.span.to(body.span),
            Statement::Expr(value) => self.extent(value),
        }
    }

    /// The tokens before `offset`, and those from it on.
    fn split(&self, offset: usize) -> (&[Token<'_>], &[Token<'_>]) {
        self.code.split_at(self.code.partition_point(|token| token.span.start < offset))
    }

    fn keyword_before(&self, name: &Name) -> usize {
        self.split(name.span.start).0.last().map_or(0, |keyword| keyword.span.start)
    }

    /// The span of a whole value with any brackets around it.
    fn extent(&self, value: &Expr) -> Span {
        let openers = self.split(value.span.start).0.iter().rev().take_while(|it| it.text == "(");
        let closers = self.split(value.span.end).1.iter().filter(|it| it.text == ")");
        openers
            .zip(closers)
            .last()
            .map_or(value.span, |(opener, closer)| opener.span.to(closer.span))
    }

    fn closing_brace_after(&self, name: &Name) -> usize {
        let mut open = 0;
        let closer = self.split(name.span.end).1.iter().find(|token| {
            open += i32::from(token.text == "{") - i32::from(token.text == "}");
            open == 0
        });
        closer.map_or(self.text.len(), |closer| closer.span.start)
    }
}

fn share_a_field(a: &Member, b: &Member) -> bool {
    use Member::{Attribute, Draw, Let};
    matches!((a, b), (Attribute(_), Attribute(_)) | (Let(_), Let(_)) | (Draw(..), Draw(..)))
}

/// `text` as a RON string. It is a raw string if escapes would be needed, since that is easier to
/// read and to edit.
fn quoted(text: &str) -> String {
    if !text.contains(['"', '\\']) {
        return format!("\"{text}\"");
    }
    let runs =
        text.split('"').skip(1).map(|after| after.len() - after.trim_start_matches('#').len());
    let fence = "#".repeat(runs.max().unwrap_or(0) + 1);
    format!("r{fence}\"{text}\"{fence}")
}
