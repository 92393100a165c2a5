//! The rewrites that every new node passes through.
//!
//! Besides the usual identities, they gather the terms that are the same for all particles into one
//! uniform value, which the host then computes once, in double precision.

use std::f64::consts::TAU;

use super::{Graph, Node, Op, Type, Value};

impl Graph {
    pub(super) fn simplify(&mut self, op: Op, operands: [Value; 3]) -> Option<Value> {
        if let Some(folded) = self.fold(op, operands) {
            return Some(folded);
        }
        let [a, b, c] = operands;
        let commutes = matches!(
            op,
            Op::Add | Op::Multiply | Op::Min | Op::Max | Op::And | Op::Or | Op::WholeAdd
        );
        if commutes && self.steadiness(a) > self.steadiness(b) {
            return Some(self.apply(op, &[b, a]));
        }
        match op {
            Op::Negate => self.simplify_negation(a),
            Op::Add => self.simplify_sum(a, b),
            Op::Subtract => self.simplify_difference(a, b),
            Op::Multiply => self.simplify_product(a, b),
            Op::Divide if self.is(a, 0.0) || self.is(b, 1.0) => Some(a),
            Op::Min | Op::Max | Op::And | Op::Or if a == b => Some(a),
            Op::And => self.known(b).map(|b_holds| if b_holds != 0.0 { a } else { b }),
            Op::Or => self.known(b).map(|b_holds| if b_holds != 0.0 { b } else { a }),
            Op::Not => self.operands_of(Op::Not, a).map(|[inner, _]| inner),
            Op::Less | Op::LessOrEqual => self.simplify_comparison(op, a, b),
            Op::Select => self.simplify_choice(a, b, c),
            Op::WholeAdd | Op::WholeSubtract if self.is(b, 0.0) => Some(a),
            Op::Floor => self.exact_quotient(a),
            Op::Sin | Op::Cos => self.small_phase(op, a),
            _ => None,
        }
    }

    fn fold(&mut self, op: Op, operands: [Value; 3]) -> Option<Value> {
        let mut editable = false;
        let mut numbers = [0.0; 3];
        for (number, operand) in numbers.iter_mut().zip(operands) {
            let (Node::Constant(_, bits) | Node::Literal(_, bits)) = self.node(operand) else {
                return None;
            };
            editable |= matches!(self.node(operand), Node::Literal(..));
            *number = f64::from_bits(bits);
        }
        let by_zero = op == Op::Multiply && operands.iter().any(|&factor| self.is(factor, 0.0));
        let (ty, result) = (op.result(self.ty(operands[2])), op.evaluate(numbers));
        match op {
            _ if op.reads_memory() => None,
            Op::Position(_) => None,
            _ if editable && !by_zero => {
                Some(self.memoized(Node::Apply(op, operands), |graph| graph.literal(ty, result)))
            }
            _ => Some(self.constant(ty, result)),
        }
    }

    /// Ranks the operands of a commutative operation. The one that changes less often goes on the
    /// right, where the other rewrites look for it.
    fn steadiness(&self, value: Value) -> u8 {
        match self.node(value) {
            Node::Constant(..) => 3,
            _ if self.known(value).is_some() => 2,
            _ => self.is_uniform(value).into(),
        }
    }

    fn is(&self, value: Value, number: f64) -> bool {
        matches!(self.node(value), Node::Constant(_, bits) if f64::from_bits(bits) == number)
    }

    fn operands_of(&self, wanted: Op, value: Value) -> Option<[Value; 2]> {
        match self.node(value) {
            Node::Apply(op, [a, b, _]) if op == wanted => Some([a, b]),
            _ => None,
        }
    }

    /// The two sides of `varying op uniform`.
    fn split(&self, op: Op, value: Value) -> Option<[Value; 2]> {
        self.operands_of(op, value).filter(|&[a, b]| !self.is_uniform(a) && self.is_uniform(b))
    }

    fn simplify_negation(&mut self, a: Value) -> Option<Value> {
        if let Some([inner, _]) = self.operands_of(Op::Negate, a) {
            return Some(inner);
        }
        let [varying, factor] = self.split(Op::Multiply, a)?;
        let factor = self.negate(factor);
        Some(self.multiply(varying, factor))
    }

    fn simplify_sum(&mut self, a: Value, b: Value) -> Option<Value> {
        if self.is(b, 0.0) {
            return Some(a);
        }
        if !self.is_uniform(b) || self.is_uniform(a) {
            let [negated, _] = self.operands_of(Op::Negate, b)?;
            return Some(self.subtract(a, negated));
        }
        if let Some([varying, term]) = self.split(Op::Add, a) {
            let term = self.add(term, b);
            return Some(self.add(varying, term));
        }
        let [sum, factor] = self.split(Op::Multiply, a)?;
        let [varying, term] = self.split(Op::Add, sum)?;
        let term = self.multiply_add(term, factor, b);
        Some(self.multiply_add(varying, factor, term))
    }

    fn simplify_difference(&mut self, a: Value, b: Value) -> Option<Value> {
        if a == b {
            return Some(self.number(0.0));
        }
        if self.is(b, 0.0) {
            return Some(a);
        }
        if self.is(a, 0.0) {
            return Some(self.negate(b));
        }
        match self.operands_of(Op::Add, a) {
            Some([left, right]) if right == b => return Some(left),
            Some([left, right]) if left == b => return Some(right),
            _ => {}
        }
        let negated = self.operands_of(Op::Negate, b).is_some();
        (negated || self.is_uniform(b) && !self.is_uniform(a)).then(|| {
            let term = self.negate(b);
            self.add(a, term)
        })
    }

    fn simplify_product(&mut self, a: Value, b: Value) -> Option<Value> {
        if self.is(b, 0.0) {
            return Some(b);
        }
        if self.is(b, 1.0) {
            return Some(a);
        }
        if self.is(b, -1.0) {
            return Some(self.negate(a));
        }
        if !self.is_uniform(b) || self.is_uniform(a) {
            return None;
        }
        let (varying, factor) = match self.operands_of(Op::Negate, a) {
            Some([inner, _]) => (inner, self.negate(b)),
            None => {
                let [varying, factor] = self.split(Op::Multiply, a)?;
                (varying, self.multiply(factor, b))
            }
        };
        Some(self.multiply(varying, factor))
    }

    /// Moves a sign from the varying side to the uniform one.
    fn simplify_comparison(&mut self, op: Op, a: Value, b: Value) -> Option<Value> {
        let negated = |side| self.operands_of(Op::Negate, side).is_some() && !self.is_uniform(side);
        (negated(a) && self.is_uniform(b) || negated(b) && self.is_uniform(a)).then(|| {
            let swapped = [self.negate(b), self.negate(a)];
            self.apply(op, &swapped)
        })
    }

    fn simplify_choice(&mut self, condition: Value, yes: Value, no: Value) -> Option<Value> {
        if let Some(holds) = self.known(condition) {
            return Some(if holds != 0.0 { yes } else { no });
        }
        if yes == no {
            return Some(yes);
        }
        if let Some([opposite, _]) = self.operands_of(Op::Not, condition) {
            return Some(self.select(opposite, no, yes));
        }
        match (self.ty(yes), self.known(yes), self.known(no)) {
            (Type::Bool, Some(1.0), _) => Some(self.or(condition, no)),
            (Type::Bool, _, Some(0.0)) => Some(self.and(condition, yes)),
            _ => None,
        }
    }

    /// Rewrites the floor of a quotient so that it is exact on a GPU, where 49 / 49 may be just
    /// under 1.
    fn exact_quotient(&mut self, quotient: Value) -> Option<Value> {
        if self.is_uniform(quotient) {
            return None;
        }
        let [dividend, divisor] = self.operands_of(Op::Divide, quotient)?;
        let nearest = self.apply(Op::Round, &[quotient]);
        let product = self.multiply(nearest, divisor);
        let rest = self.subtract(dividend, product);
        let signed_rest = self.multiply(rest, divisor);
        let zero = self.number(0.0);
        let overshot = self.less(signed_rest, zero);
        let lower = self.offset(nearest, -1.0);
        Some(self.select(overshot, lower, nearest))
    }

    /// The `x` for which `value` is `floor(x)`, also in the form that `exact_quotient` gives.
    pub fn floored(&self, value: Value) -> Option<Value> {
        match self.node(value) {
            Node::Apply(Op::Floor, [of, ..]) => Some(of),
            Node::Apply(Op::Select, [_, lower, nearest]) => {
                let [from, offset] = self.operands_of(Op::Add, lower)?;
                let [of, _] = self.operands_of(Op::Round, nearest)?;
                (from == nearest && self.is(offset, -1.0)).then_some(of)
            }
            _ => None,
        }
    }

    /// Drops whole turns from the uniform part of an angle, so `sin(x + time)` stays smooth after
    /// days.
    fn small_phase(&mut self, op: Op, angle: Value) -> Option<Value> {
        let [varying, phase] = self.split(Op::Add, angle)?;
        let turn = self.number(TAU);
        let whole_turns = self.operands_of(Op::Subtract, phase).map(|[_, turns]| turns);
        let done = whole_turns.and_then(|turns| self.operands_of(Op::Multiply, turns));
        if self.known(phase).is_some() || done.is_some_and(|[_, period]| period == turn) {
            return None;
        }
        let phase = self.wrap(phase, turn);
        let angle = self.add(varying, phase);
        Some(self.intern(Node::Apply(op, [angle; 3])))
    }
}
