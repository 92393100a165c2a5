//! Turns the grammar's flat lists of operands and operators into expressions.

use std::iter::Peekable;

use pest::iterators::{Pair, Pairs};

use super::{
    Rule, literal,
    reader::{Reader, parts},
};
use crate::{
    diagnostic::Span,
    syntax::{fault::Fault, tree::*},
};

type Parts<'a> = Peekable<Pairs<'a, Rule>>;

/// An expression, and its extent with any brackets around it, which the span of whatever contains
/// it has to cover.
struct Operand {
    expr: Expr,
    extent: Span,
}

impl Operand {
    fn new(kind: ExprKind, span: Span) -> Self {
        Self { expr: Expr { kind, span }, extent: span }
    }
}

pub(super) fn operator(symbol: &str) -> Option<Operator> {
    use Operator::*;
    let arithmetic = [Multiply, Add, Subtract, Divide, Remainder];
    let logic = [Less, LessOrEqual, Greater, GreaterOrEqual, Equal, NotEqual, And, Or];
    arithmetic.into_iter().chain(logic).find(|operator| operator.symbol() == symbol)
}

fn precedence(operator: Operator) -> u8 {
    use Operator::*;
    match operator {
        Or => 0,
        And => 1,
        Equal | NotEqual => 2,
        Less | LessOrEqual | Greater | GreaterOrEqual => 3,
        Add | Subtract => 4,
        Multiply | Divide | Remainder => 5,
    }
}

/// Joins `left` with the following operands whose operators have at least the `lowest` precedence.
fn chain(
    mut left: Operand,
    rest: &mut Peekable<impl Iterator<Item = (Operator, Operand)>>,
    lowest: u8,
) -> Operand {
    while let Some(level) = rest.peek().map(|next| precedence(next.0)).filter(|&it| it >= lowest) {
        let mut links = Vec::new();
        let mut span = left.extent;
        while let Some((operator, right)) = rest.next_if(|next| precedence(next.0) == level) {
            let right = chain(right, rest, level + 1);
            span = span.to(right.extent);
            links.push((operator, right.expr));
        }
        left = Operand::new(ExprKind::Chain(Box::new(left.expr), links), span);
    }
    left
}

fn next_if<'a>(parts: &mut Parts<'a>, rule: Rule) -> Option<Pair<'a, Rule>> {
    parts.next_if(|part| part.as_rule() == rule)
}

impl Reader<'_> {
    pub fn expression(&mut self, pair: Pair<Rule>) -> Option<Expr> {
        let mut parts = pair.into_inner().peekable();
        let first = self.operand(&mut parts)?;
        let mut rest = Vec::new();
        while let Some(symbol) = parts.next() {
            rest.push((operator(symbol.as_str())?, self.operand(&mut parts)?));
        }
        Some(chain(first, &mut rest.into_iter().peekable(), 0).expr)
    }

    fn operand(&mut self, parts: &mut Parts) -> Option<Operand> {
        let signs: Vec<_> = std::iter::from_fn(|| next_if(parts, Rule::prefix)).collect();
        let mut operand = self.primary(parts)?;
        while let Some(suffix) = parts.next_if(|part| part.as_rule() != Rule::operator) {
            operand = self.suffixed(operand, suffix, parts)?;
        }
        Some(signs.iter().rfold(operand, |operand, sign| {
            let apply = if sign.as_str() == "-" { ExprKind::Negate } else { ExprKind::Not };
            Operand::new(apply(Box::new(operand.expr)), self.span(sign).to(operand.extent))
        }))
    }

    fn suffixed(&mut self, base: Operand, suffix: Pair<Rule>, rest: &mut Parts) -> Option<Operand> {
        let mut span = base.extent.to(self.span(&suffix));
        let base = Box::new(base.expr);
        let kind = if suffix.as_rule() == Rule::index {
            ExprKind::Index(base, Box::new(self.expression(parts(suffix).next()?)?))
        } else if let Some(arguments) = next_if(rest, Rule::arguments) {
            span = span.to(self.span(&arguments));
            ExprKind::Method(base, self.name(suffix), self.arguments(arguments))
        } else {
            ExprKind::Field(base, self.name(suffix))
        };
        Some(Operand::new(kind, span))
    }

    fn primary(&mut self, rest: &mut Parts) -> Option<Operand> {
        let pair = rest.next()?;
        let mut span = self.span(&pair);
        let kind = match pair.as_rule() {
            Rule::name => match next_if(rest, Rule::arguments) {
                Some(arguments) => {
                    span = span.to(self.span(&arguments));
                    ExprKind::Call(self.name(pair), self.arguments(arguments))
                }
                None => ExprKind::Name(pair.as_str().into()),
            },
            Rule::round => {
                let mut values: Vec<_> = parts(pair).filter_map(|it| self.expression(it)).collect();
                if values.len() == 1 {
                    return Some(Operand { expr: values.pop()?, extent: span });
                }
                ExprKind::Vector(values)
            }
            Rule::conditional => self.conditional(pair)?,
            Rule::number => ExprKind::Number(self.literal(&pair, literal::number)),
            Rule::color => ExprKind::Color(self.literal(&pair, literal::color)),
            Rule::boolean => ExprKind::Bool(pair.as_str() == "true"),
            _ => ExprKind::Text(self.name(pair).text),
        };
        Some(Operand::new(kind, span))
    }

    /// A faulty literal gets a stand-in value, so that the rest of its line is still checked.
    fn literal<T: Default>(
        &mut self,
        pair: &Pair<Rule>,
        read: fn(&str, Span) -> Result<T, Fault>,
    ) -> T {
        read(pair.as_str(), self.local_span(pair)).unwrap_or_else(|fault| {
            self.refuse(fault);
            T::default()
        })
    }

    fn arguments(&mut self, pair: Pair<Rule>) -> Vec<Argument> {
        let argument = |pair: Pair<Rule>| {
            let mut sides = pair.into_inner();
            let first = self.expression(sides.next()?)?;
            Some(match sides.next() {
                Some(value) => Argument { label: Some(first), value: self.expression(value)? },
                None => Argument { label: None, value: first },
            })
        };
        parts(pair).filter_map(argument).collect()
    }

    fn conditional(&mut self, pair: Pair<Rule>) -> Option<ExprKind> {
        let mut parts = pair.into_inner().peekable();
        let mut branches = Vec::new();
        while let Some(condition) = next_if(&mut parts, Rule::open_expression) {
            branches.push((self.expression(condition)?, self.block(parts.next()?)));
        }
        Some(ExprKind::If(branches, parts.next().map(|otherwise| self.block(otherwise))))
    }
}
