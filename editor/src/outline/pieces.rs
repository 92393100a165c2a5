//! An expression as code with controls in it.

use mizzle::syntax::tree::{Argument, Expr, ExprKind, Operator, Statement};

use super::{Color, Curve, Key, Number, Piece, Switch, Tiered, estimate::Names, keyed::Arguments};

/// Writes one row's pieces.
pub(super) struct Writer<'a> {
    text: &'a str,
    names: &'a Names,
    /// Whether the row's value is a colour, whatever its keys look like.
    wants_color: bool,
    pub pieces: Vec<Piece>,
}

impl<'a> Writer<'a> {
    pub fn new(text: &'a str, names: &'a Names, wants_color: bool) -> Self {
        Self { text, names, wants_color, pieces: Vec::new() }
    }

    pub fn code(&mut self, code: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Code(before)) => before.push_str(code),
            _ => self.pieces.push(Piece::Code(code.into())),
        }
    }

    pub fn expression(&mut self, expr: &Expr) {
        if let Some(number) = number(self.text, expr) {
            return self.pieces.push(Piece::Number(number));
        }
        let span = expr.span.range();
        match &expr.kind {
            // `number` has handled every number literal above.
            ExprKind::Number(_) => {}
            &ExprKind::Bool(value) => self.pieces.push(Piece::Switch(Switch { span, value })),
            &ExprKind::Color(value) => {
                let is_upper_case = self.text[span.clone()].contains(|it: char| it.is_uppercase());
                self.pieces.push(Piece::Color(Color { span, value, is_upper_case }));
            }
            ExprKind::Text(text) => self.code(&format!("\"{text}\"")),
            ExprKind::Name(name) => self.code(name),
            ExprKind::Vector(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    self.code(if index == 0 { "(" } else { ", " });
                    self.expression(part);
                }
                self.code(")");
            }
            ExprKind::Field(base, field) if base.kind == ExprKind::Name("budget".into()) => {
                self.pieces.push(Piece::Budget(field.text.clone()));
            }
            ExprKind::Field(base, field) => {
                self.operand(base, u8::MAX);
                self.code(&format!(".{}", field.text));
            }
            ExprKind::Index(list, index) => {
                self.operand(list, u8::MAX);
                self.code("[");
                self.expression(index);
                self.code("]");
            }
            ExprKind::Negate(inner) | ExprKind::Not(inner) => {
                self.code(if matches!(expr.kind, ExprKind::Not(_)) { "!" } else { "-" });
                self.operand(inner, u8::MAX);
            }
            ExprKind::Chain(first, rest) => {
                self.operand(first, precedence(expr));
                for (operator, right) in rest {
                    self.code(&format!(" {} ", operator.symbol()));
                    self.operand(right, precedence(expr));
                }
            }
            ExprKind::Call(name, arguments) => {
                let keyed = match name.text.as_str() {
                    "curve" => self.curve(expr, arguments).map(Piece::Curve),
                    "tier" => self.tiered(expr, arguments).map(Piece::Tiered),
                    _ => None,
                };
                match keyed {
                    Some(piece) => self.pieces.push(piece),
                    None => self.call(&name.text, arguments),
                }
            }
            ExprKind::Method(base, name, arguments) => {
                self.operand(base, u8::MAX);
                self.call(&format!(".{}", name.text), arguments);
            }
            ExprKind::If(branches, otherwise) => {
                for (index, (condition, block)) in branches.iter().enumerate() {
                    self.code(if index == 0 { "if " } else { " else if " });
                    self.expression(condition);
                    self.block(&block.statements);
                }
                if let Some(block) = otherwise {
                    self.code(" else");
                    self.block(&block.statements);
                }
            }
        }
    }

    /// Writes a list of arguments. An argument without a label is shown with its name from `names`.
    pub fn arguments(&mut self, arguments: &[Argument], names: &[&str]) {
        for (index, Argument { label, value }) in arguments.iter().enumerate() {
            if index > 0 {
                self.code(", ");
            }
            if let Some(label) = label {
                self.expression(label);
                self.code(": ");
            } else if let Some(name) = names.get(index) {
                self.code(&format!("{name}: "));
            }
            self.expression(value);
        }
    }

    fn call(&mut self, name: &str, arguments: &[Argument]) {
        self.code(&format!("{name}("));
        self.arguments(arguments, &[]);
        self.code(")");
    }

    fn operand(&mut self, expr: &Expr, around: u8) {
        let is_bracketed = matches!(expr.kind, ExprKind::Chain(..)) && precedence(expr) <= around;
        if is_bracketed {
            self.code("(");
        }
        self.expression(expr);
        if is_bracketed {
            self.code(")");
        }
    }

    /// The block of an `if` that gives a value.
    fn block(&mut self, statements: &[Statement]) {
        for (index, statement) in statements.iter().enumerate() {
            self.code(if index == 0 { " { " } else { "; " });
            match statement {
                Statement::Expr(value) => self.expression(value),
                Statement::Let(binding) => {
                    self.code(&format!("let {} = ", binding.name.text));
                    self.expression(&binding.value);
                }
                _ => self.code("…"),
            }
        }
        self.code(if statements.is_empty() { " { }" } else { " }" });
    }

    fn pieces_of(&self, expr: &Expr, wants_color: bool) -> Vec<Piece> {
        let mut writer = Self::new(self.text, self.names, wants_color);
        writer.expression(expr);
        writer.pieces
    }

    fn curve(&self, call: &Expr, arguments: &[Argument]) -> Option<Curve> {
        let (input, written) = arguments.split_first().filter(|(_, keys)| !keys.is_empty())?;
        let key = |Argument { label, value }: &Argument| {
            Some(Key {
                at: number(self.text, label.as_ref()?)?,
                pieces: self.pieces_of(value, false),
                value: self.names.estimate(value).value,
                handle: self.handle(value),
            })
        };
        let keys: Vec<_> = written.iter().map(key).collect::<Option<_>>()?;
        let has_color = written.iter().any(|key| self.names.estimate(&key.value).is_color);
        let has_vector = keys.iter().any(|key| key.value.min_element() != key.value.max_element());
        let is_plain = keys.iter().all(|key| key.at.unit == keys[0].at.unit)
            && keys.is_sorted_by(|a, b| a.at.value <= b.at.value);
        if !is_plain {
            return None;
        }
        Some(Curve {
            input: self.pieces_of(&input.value, false),
            is_color: has_color || self.wants_color && has_vector,
            arguments: self.spans(call, arguments)?,
            keys,
        })
    }

    fn handle(&self, value: &Expr) -> Option<(Number, f64)> {
        let factors: Vec<_> = match &value.kind {
            ExprKind::Chain(first, rest) if rest.iter().all(|it| it.0 == Operator::Multiply) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, factor)| factor)).collect()
            }
            _ => vec![value],
        };
        let (index, number) =
            (0..).zip(&factors).find_map(|(index, it)| Some((index, number(self.text, it)?)))?;
        let others = (0..).zip(factors).filter(|(other, _)| *other != index);
        let unit = match number.unit {
            "deg" => 1f64.to_radians(),
            "ms" => 0.001,
            _ => 1.0,
        };
        let multiple =
            others.map(|(_, it)| self.names.estimate(it).value.x).product::<f64>() * unit;
        (multiple != 0.0).then_some((number, multiple))
    }

    fn tiered(&self, call: &Expr, arguments: &[Argument]) -> Option<Tiered> {
        let named = arguments.iter().map(|Argument { label, value }| match &label.as_ref()?.kind {
            ExprKind::Name(tier) => Some((tier.clone(), self.pieces_of(value, self.wants_color))),
            _ => None,
        });
        let named = named.collect::<Option<Vec<_>>>().filter(|named| !named.is_empty())?;
        Some(Tiered { named, arguments: self.spans(call, arguments)? })
    }

    /// The spans of a call's arguments, or `None` if an escape in a RON string could hide a comma
    /// or a bracket from the lexer.
    fn spans(&self, call: &Expr, arguments: &[Argument]) -> Option<Arguments> {
        let spans = Arguments::read(self.text, call.span.range());
        (spans.len() == arguments.len() && !self.text[call.span.range()].contains('\\'))
            .then_some(spans)
    }
}

/// `expr` as one control, if it is a number, with or without a minus right before it.
pub(super) fn number(text: &str, expr: &Expr) -> Option<Number> {
    let value = match &expr.kind {
        ExprKind::Number(value) => *value,
        ExprKind::Negate(inner) if inner.span.range() == (expr.span.start + 1..expr.span.end) => {
            let ExprKind::Number(value) = inner.kind else { return None };
            -value
        }
        _ => return None,
    };
    Some(Number::read(text, expr.span.range(), value))
}

/// How tightly a chain's operators bind.
fn precedence(expr: &Expr) -> u8 {
    use Operator::*;
    let ExprKind::Chain(_, rest) = &expr.kind else { return u8::MAX };
    match rest.first().map(|link| link.0) {
        Some(Or) => 0,
        Some(And) => 1,
        Some(Multiply | Divide | Remainder) => 4,
        Some(Add | Subtract) => 3,
        _ => 2,
    }
}
