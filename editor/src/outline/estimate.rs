//! A typical value of an expression, good enough to draw a curve or a gradient by.

use std::collections::HashMap;

use glam::DVec3;
use mizzle::{
    Value,
    syntax::tree::{Expr, ExprKind, Operator},
};

/// An estimated value. A number is repeated in all three components.
#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    pub value: DVec3,
    pub is_color: bool,
}

/// What cannot be known counts as 1, which leaves the shape of a product as it is.
const UNKNOWN: Estimate = Estimate { value: DVec3::ONE, is_color: false };

/// The parameters and `let` names seen so far.
#[derive(Default)]
pub(super) struct Names(HashMap<String, Estimate>);

impl Names {
    pub fn define(&mut self, name: &str, value: &Expr) {
        self.0.insert(name.into(), self.estimate(value));
    }

    pub fn estimate(&self, expr: &Expr) -> Estimate {
        let plain = |value| Estimate { value, is_color: false };
        match &expr.kind {
            ExprKind::Number(number) => plain(DVec3::splat(*number)),
            ExprKind::Color(color) => Estimate {
                value: DVec3::from_slice(Value::srgb(*color).components()),
                is_color: true,
            },
            ExprKind::Name(name) if name == "pi" => plain(DVec3::splat(std::f64::consts::PI)),
            ExprKind::Name(name) if name == "tau" => plain(DVec3::splat(std::f64::consts::TAU)),
            ExprKind::Name(name) => self.0.get(name).copied().unwrap_or(UNKNOWN),
            ExprKind::Vector(parts) => {
                let part = |index| parts.get(index).map_or(0.0, |part| self.estimate(part).value.x);
                plain(DVec3::new(part(0), part(1), part(2)))
            }
            ExprKind::Negate(inner) => plain(-self.estimate(inner).value),
            ExprKind::Chain(first, rest) => {
                rest.iter().fold(self.estimate(first), |left, (operator, right)| {
                    let right = self.estimate(right);
                    let value = match operator {
                        Operator::Add => left.value + right.value,
                        Operator::Subtract => left.value - right.value,
                        Operator::Multiply => left.value * right.value,
                        Operator::Divide => left.value / right.value,
                        _ => DVec3::ONE,
                    };
                    let value = if value.is_finite() { value } else { DVec3::ZERO };
                    Estimate { value, is_color: left.is_color || right.is_color }
                })
            }
            ExprKind::Call(name, arguments) => {
                let values: Vec<_> = arguments.iter().map(|it| self.estimate(&it.value)).collect();
                let blend = |a: &Estimate, b: &Estimate, t: f64| Estimate {
                    value: a.value.lerp(b.value, t),
                    is_color: a.is_color || b.is_color,
                };
                match (name.text.as_str(), &values[..]) {
                    ("rand", []) => plain(DVec3::splat(0.5)),
                    ("rand", [low, high]) => blend(low, high, 0.5),
                    ("mix", [from, to, t]) => blend(from, to, t.value.x),
                    ("tier" | "pick", [first, ..]) => *first,
                    _ => UNKNOWN,
                }
            }
            _ => UNKNOWN,
        }
    }
}
