//! Expressions.

use super::{
    Checked, Checker, Code,
    term::{Numbers, Term},
};
use crate::{
    compile::ValueType,
    diagnostic::Span,
    ir::{Graph, Op, Type, Value},
    syntax::tree::{Expr, ExprKind, Name, Operator},
    value::srgb_to_linear,
};

impl<'a> Checker<'a> {
    pub(super) fn evaluate(&mut self, expr: &'a Expr) -> Checked<Term> {
        self.within_limits(expr.span, |checker| checker.evaluate_kind(expr))
    }

    pub(super) fn evaluate_as(&mut self, expr: &'a Expr, ty: ValueType) -> Checked<Numbers> {
        let term = self.evaluate(expr)?;
        self.expect(term, ty, expr.span)
    }

    pub(super) fn evaluate_constant(&mut self, expr: &'a Expr, what: &str) -> Checked<f64> {
        let number = self.evaluate_as(expr, ValueType::Numbers(1))?[0];
        self.constant(number, what, expr.span)
    }

    fn evaluate_kind(&mut self, expr: &'a Expr) -> Checked<Term> {
        match &expr.kind {
            ExprKind::Number(number) if (*number as f32).is_infinite() => Err(self.fail(
                Code::InvalidValue,
                expr.span,
                "this number is too large; the most is about 3e38",
            )),
            ExprKind::Number(number) => Ok(self.written(*number).into()),
            ExprKind::Bool(holds) => Ok(Term::Bool(self.graph.bool(*holds))),
            ExprKind::Color(srgb) => Ok(srgb.map(|part| self.written(srgb_to_linear(part))).into()),
            ExprKind::Text(text) => Ok(Term::Text(self.frame().module, text.as_str().into())),
            ExprKind::Name(name) => self.read(name, expr.span),
            ExprKind::Vector(parts) => self.vector(parts, expr.span),
            ExprKind::Field(whole, field) => self.field(whole, field),
            ExprKind::Index(list, index) => self.entry(list, index),
            ExprKind::Negate(operand) => {
                let term = self.evaluate(operand)?;
                let numbers = self.numbers(term, operand.span)?;
                Ok(Term::Numbers(numbers.iter().map(|&part| self.graph.negate(part)).collect()))
            }
            ExprKind::Not(operand) => {
                let holds = self.evaluate_as(operand, ValueType::Bool)?[0];
                Ok(Term::Bool(self.graph.not(holds)))
            }
            ExprKind::Chain(first, rest) => self.chain(first, rest),
            ExprKind::Call(name, arguments) => self.call(name, arguments),
            ExprKind::Method(grid, name, arguments) => self.read_grid(grid, name, arguments),
            ExprKind::If(arms, otherwise) => self.branch(arms, otherwise.as_ref(), expr.span, true),
        }
    }

    /// A number in the source. The library's numbers are constants in the code. A user's numbers
    /// are passed as data, so that editing one builds no shader.
    fn written(&mut self, number: f64) -> Value {
        if self.in_library() {
            self.graph.number(number)
        } else {
            self.graph.literal(Type::Number, number)
        }
    }

    fn vector(&mut self, parts: &'a [Expr], span: Span) -> Checked<Term> {
        let evaluate = |part: &'a Expr| {
            let term = self.evaluate(part)?;
            self.numbers(term, part.span)
        };
        let parts: Vec<_> = parts.iter().map(evaluate).collect();
        let numbers: Numbers =
            parts.into_iter().collect::<Checked<Vec<_>>>()?.into_iter().flatten().collect();
        match numbers.len() {
            1..=3 => Ok(Term::Numbers(numbers)),
            width => {
                let message = format!("a vector has 2 or 3 components, not {width}");
                let hint = "a colour has three, since opacity is the separate `alpha`; and 0.5 has no decimal comma";
                Err(self.fail_with(Code::Type, span, message, hint))
            }
        }
    }

    fn field(&mut self, whole: &'a Expr, field: &Name) -> Checked<Term> {
        match self.evaluate(whole)? {
            Term::Group(group) => self.read_field(group, field),
            Term::Numbers(numbers) => {
                let picked = self.components(field, numbers.len())?;
                Ok(Term::Numbers(picked.into_iter().map(|i| numbers[i]).collect()))
            }
            other => self.list_field(other, field),
        }
    }

    /// The components that a swizzle names, of a vector `width` wide.
    pub(super) fn components(&mut self, field: &Name, width: usize) -> Checked<Vec<usize>> {
        let component = |letter| "xyz".find(letter).or("rgb".find(letter)).filter(|&i| i < width);
        let picked: Option<Vec<_>> = field.text.chars().map(component).collect();
        picked.filter(|picked| width > 1 && picked.len() <= 3).ok_or_else(|| {
            let hint = match (width, &*field.text) {
                (1, _) => "only vectors have components",
                (_, "a" | "w") => "opacity is the separate attribute `alpha`",
                (_, "length") => "write `length(v)`",
                (2, _) => "its components are `x` and `y`",
                _ => "its components are `x`, `y` and `z`, or `r`, `g` and `b`",
            };
            let what = super::term::describe(ValueType::Numbers(width as u8));
            self.fail_with(
                Code::UnknownName,
                field.span,
                format!("{what} has no `{}`", field.text),
                hint,
            )
        })
    }

    fn chain(&mut self, first: &'a Expr, rest: &'a [(Operator, Expr)]) -> Checked<Term> {
        let mut result = self.evaluate(first);
        let mut span = first.span;
        for (operator, operand) in rest {
            result = if matches!(operator, Operator::And | Operator::Or) {
                let left = result.and_then(|left| self.expect(left, ValueType::Bool, span));
                self.short_circuit(*operator, left.map(|left| left[0]), operand)
            } else {
                let right = self.evaluate(operand);
                result.and_then(|left| self.operate(*operator, left, right?, span.to(operand.span)))
            };
            span = span.to(operand.span);
        }
        result
    }

    fn short_circuit(
        &mut self,
        operator: Operator,
        left: Checked<Value>,
        right: &'a Expr,
    ) -> Checked<Term> {
        let known = left.unwrap_or(self.condition);
        let (op, runs) = if operator == Operator::And {
            (Op::And, known)
        } else {
            (Op::Or, self.graph.not(known))
        };
        let right = self.only_if(runs, right.span, |it| it.evaluate_as(right, ValueType::Bool))?[0];
        Ok(Term::Bool(self.graph.apply(op, &[left?, right])))
    }

    /// An operator other than `&&` and `||`.
    pub(super) fn operate(
        &mut self,
        operator: Operator,
        a: Term,
        b: Term,
        span: Span,
    ) -> Checked<Term> {
        let (op, a, b) = match operator {
            Operator::Add => return self.arithmetic(Op::Add, a, b, span),
            Operator::Subtract => return self.arithmetic(Op::Subtract, a, b, span),
            Operator::Multiply => return self.arithmetic(Op::Multiply, a, b, span),
            Operator::Divide => return self.arithmetic(Op::Divide, a, b, span),
            Operator::Remainder => {
                let (a, b) = (self.numbers(a, span)?, self.numbers(b, span)?);
                return self.zip(&a, &b, span, remainder).map(Term::Numbers);
            }
            Operator::Less => (Op::Less, a, b),
            Operator::LessOrEqual => (Op::LessOrEqual, a, b),
            Operator::Greater => (Op::Less, b, a),
            Operator::GreaterOrEqual => (Op::LessOrEqual, b, a),
            _ => {
                let equal = self.equal(a, b, span)?;
                let holds = if operator == Operator::Equal { equal } else { self.graph.not(equal) };
                return Ok(Term::Bool(holds));
            }
        };
        match (a.values(), b.values(), a.ty(), b.ty()) {
            (&[a], &[b], Some(ValueType::Numbers(_)), Some(ValueType::Numbers(_))) => {
                Ok(Term::Bool(self.graph.apply(op, &[a, b])))
            }
            (.., left, right) => {
                let hint = if [left, right].contains(&Some(ValueType::Bool)) {
                    "join comparisons with `&&`: `a < b && b < c`"
                } else {
                    "compare one component, such as `v.y`, or `length(v)`"
                };
                let message = format!("`{}` compares two numbers", operator.symbol());
                Err(self.fail_with(Code::Type, span, message, hint))
            }
        }
    }

    fn equal(&mut self, a: Term, b: Term, span: Span) -> Checked<Value> {
        if a.ty().is_none() || a.ty() != b.ty() {
            let message = format!("{} cannot be compared with {}", a.describe(), b.describe());
            return Err(self.fail(Code::Type, span, message));
        }
        let graph = &mut self.graph;
        let pairs = a.stored(graph).into_iter().zip(b.stored(graph));
        Ok(pairs.fold(graph.bool(true), |all, (a, b)| {
            let same = graph.apply(Op::Equal, &[a, b]);
            graph.and(all, same)
        }))
    }
}

/// `a % b`, with the sign of `a`.
fn remainder(graph: &mut Graph, a: Value, b: Value) -> Value {
    let [size, period] = [a, b].map(|side| graph.apply(Op::Abs, &[side]));
    let rest = graph.wrap(size, period);
    let (zero, negated) = (graph.number(0.0), graph.negate(rest));
    let negative = graph.less(a, zero);
    graph.select(negative, negated, rest)
}
