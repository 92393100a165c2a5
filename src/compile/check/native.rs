//! The functions that the library cannot write in the language.

use super::{
    Checked, Checker, Code, Reported,
    call::{ArgumentValue, label_text},
    library_hint,
    particle::{CUTS, DIES},
    term::{Numbers, Term, broadcast},
};
use crate::{
    compile::{ValueType, derivative::derivative, lowered::ActionKind},
    diagnostic::suggestion,
    ir::{Graph, Op, Value, mix},
    syntax::tree::{Argument, Expr, ExprKind, Name},
};

impl<'a> Checker<'a> {
    /// Checks a call whose arguments do not match a plain list of parameters. `None` for any other
    /// call.
    pub(super) fn special_form(
        &mut self,
        name: &Name,
        arguments: &'a [Argument],
    ) -> Option<Checked<Term>> {
        Some(match (&*name.text, arguments) {
            ("tier", _) => self.for_tier(name, arguments, Self::evaluate),
            ("curve", [Argument { label: Some(label), .. }, ..])
                if label_text(label) != Some("x") =>
            {
                Err(self.fail_with(
                    Code::Arguments,
                    label.span,
                    "`curve` needs what to follow before its keys",
                    "write `curve(t, 0: a, 1: b)`",
                ))
            }
            ("curve", [x, keys @ ..]) if !keys.is_empty() => self.curve(&x.value, keys),
            ("min" | "max", [_, _, _, ..]) | ("pick", [_, ..]) => self.over_list(name, arguments),
            ("curve" | "pick", _) => Err(self.report_misuse(name, "needs more arguments")),
            ("rand", [Argument { label: None, .. }]) => {
                Err(self.report_misuse(name, "takes both ends of its range, or neither"))
            }
            ("gradient", [_, by])
                if !matches!(by.value.kind, ExprKind::Name(_) | ExprKind::Field(..)) =>
            {
                let hint = "name it first: `let p = ...`, then `gradient(f(p), p)`";
                Err(self.fail_with(
                    Code::Arguments,
                    by.value.span,
                    "a derivative is taken by a name",
                    hint,
                ))
            }
            _ => return None,
        })
    }

    fn report_misuse(&mut self, name: &Name, fault: &str) -> Reported {
        self.report(
            Code::Arguments,
            name.span,
            format!("`{}` {fault}", name.text),
            library_hint(&name.text),
        )
    }

    /// Runs `check` on every argument of `tier(...)`, and returns the result for the current tier's
    /// argument.
    pub(super) fn for_tier<T>(
        &mut self,
        name: &Name,
        arguments: &'a [Argument],
        mut check: impl FnMut(&mut Self, &'a Expr) -> Checked<T>,
    ) -> Checked<T> {
        let tiers = self.request.tiers;
        let mut ranks = Vec::new();
        for Argument { label, .. } in arguments {
            let Some(label) = label else {
                return Err(self.report_misuse(name, "needs a tier's name before each value"));
            };
            let text = label_text(label).unwrap_or_default();
            ranks.push(match tiers.iter().position(|tier| tier.name == text) {
                Some(rank) if ranks.iter().any(|other| matches!(other, Ok(it) if *it == rank)) => {
                    Err(self.fail(
                        Code::Duplicate,
                        label.span,
                        format!("the tier `{text}` is named twice"),
                    ))
                }
                Some(rank) => Ok(rank),
                None => {
                    let hint = suggestion(text, tiers.iter().map(|tier| &*tier.name));
                    Err(self.report(
                        Code::UnknownName,
                        label.span,
                        format!("there is no tier `{text}`"),
                        hint,
                    ))
                }
            });
        }
        let ranks = ranks.into_iter().collect::<Checked<Vec<_>>>()?;
        let current = tiers.iter().position(|tier| tier.name == self.request.tier.name);
        let above = ranks.iter().filter(|&&rank| Some(rank) <= current).max();
        let chosen = above
            .or(ranks.iter().min())
            .ok_or_else(|| self.report_misuse(name, "needs a value"))?;
        let mut result = Err(Reported);
        for (rank, Argument { value, .. }) in ranks.iter().zip(arguments) {
            let applies = self.graph.bool(rank == chosen);
            let checked = self.only_if(applies, value.span, |checker| check(checker, value));
            if rank == chosen {
                result = checked;
            }
        }
        result
    }

    fn curve(&mut self, x: &'a Expr, keys: &'a [Argument]) -> Checked<Term> {
        let x = self.evaluate_as(x, ValueType::Numbers(1));
        let key = |Argument { label, value }: &'a Argument| {
            let Some(label) = label else {
                let hint = self.decimal_comma_before(value).or_else(|| {
                    let mut labels = keys.iter().take(64).filter_map(|key| key.label.as_ref());
                    labels.find_map(|label| self.decimal_comma_before(label))
                });
                let hint = hint.unwrap_or_else(|| "write `curve(t, 0: a, 1: b)`".into());
                return Err(self.fail_with(
                    Code::Arguments,
                    value.span,
                    "this value needs a key before it",
                    hint,
                ));
            };
            let (at, term) =
                (self.evaluate_as(label, ValueType::Numbers(1)), self.evaluate(value)?);
            Ok((at?[0], self.numbers(term, value.span)?, label.span.to(value.span)))
        };
        let keys: Vec<_> = keys.iter().map(key).collect();
        let (keys, x) = (keys.into_iter().collect::<Checked<Vec<_>>>()?, x?[0]);
        let mut result = keys[0].1.clone();
        for [(from, low, _), (to, high, span)] in keys.array_windows() {
            if let (Some(from), Some(to)) = (self.graph.known(*from), self.graph.known(*to))
                && to < from
            {
                let message = format!("the key {to} comes after {from}");
                return Err(self.fail_with(
                    Code::InvalidValue,
                    *span,
                    message,
                    "put the keys in rising order",
                ));
            }
            let share = ramp(&mut self.graph, x, *from, *to);
            let change = self.zip(high, low, *span, Graph::subtract)?;
            let add = |graph: &mut Graph, sum, change| graph.multiply_add(share, change, sum);
            result =
                self.within_limits(*span, |checker| checker.zip(&result, &change, *span, add))?;
        }
        Ok(Term::Numbers(result))
    }

    /// `min`, `max` and `pick`.
    fn over_list(&mut self, name: &Name, arguments: &'a [Argument]) -> Checked<Term> {
        let terms: Vec<_> = arguments.iter().map(|it| self.evaluate(&it.value)).collect();
        let mut terms = terms.into_iter().collect::<Checked<Vec<_>>>()?.into_iter();
        let first = terms.next().ok_or(Reported)?;
        if name.text != "pick" {
            let op = if name.text == "min" { Op::Min } else { Op::Max };
            return terms.try_fold(first, |a, b| self.arithmetic(op, a, b, name.span));
        }
        let salt = self.next_salt(name);
        let roll = self.random(salt);
        terms.zip(1..).try_fold(first, |earlier, (term, index)| {
            let start = self.graph.number(f64::from(index) / arguments.len() as f64);
            let before = self.graph.less(roll, start);
            self.choose(before, earlier, term, name.span)
        })
    }

    fn random(&mut self, salt: u32) -> Value {
        let bits = self.random_bits(salt);
        self.graph.unit(bits)
    }

    pub(super) fn native(
        &mut self,
        name: &Name,
        given: &[ArgumentValue],
        salt: u32,
    ) -> Checked<Term> {
        match (&*name.text, given) {
            ("die" | "cut_trail", _) => {
                self.needs_simulation(name)?;
                let yes = Term::Bool(self.graph.bool(true));
                self.scope.set(if name.text == "die" { DIES } else { CUTS }, Ok(yes));
                Ok(Term::Nothing)
            }
            ("emit", [(Term::Emitter(child), _), (count, span)]) => {
                self.needs_simulation(name)?;
                let count = self.number(count.clone(), *span)?;
                self.emit(name, *child, count, salt)
            }
            ("signal", [(Term::Text(_, text), _)]) => {
                self.needs_simulation(name)?;
                self.add_action(ActionKind::Signal((**text).into()), &[])
            }
            ("emit", _) => Err(self.report_misuse(name, "needs the name of an emitter first")),
            ("signal", _) => Err(self.report_misuse(name, "needs a name in quotes")),
            ("deposit", [grid, amount]) => self.deposit(name, grid, amount),
            ("sample" | "sample_alpha", [image, at, tile]) => self.sample(name, image, at, tile),
            ("points", [model, count]) => self.points(name, model, count),
            ("to_world" | "to_local", [(point, span)]) => {
                let point = self.vec3(point.clone(), *span)?;
                let convert =
                    if name.text == "to_world" { Graph::in_world } else { Graph::in_local };
                Ok(convert(&mut self.graph, point).into())
            }
            ("gradient", [(of, span), (by, by_span)]) => {
                let of = self.number(of.clone(), *span)?;
                let by = self.numbers(by.clone(), *by_span)?;
                if self.in_library()
                    && self.graph.known(of).is_some_and(|distance| distance < 1.0)
                    && self.call_into_library().is_some_and(|(_, call)| call.text == "collide")
                {
                    return Err(self.fail(
                        Code::InvalidValue,
                        *span,
                        "this solid does not depend on `position`; a floor is `ground(y)`",
                    ));
                }
                // The derivative's sweep may visit the whole graph, so it counts towards the limit
                // on work.
                self.steps += self.graph.needed(&[of], |_| false).len();
                Ok(Term::Numbers(derivative(&mut self.graph, of, &by).into()))
            }
            _ => {
                let numbers = given.iter().map(|(term, span)| self.numbers(term.clone(), *span));
                let numbers = numbers.collect::<Checked<Vec<_>>>()?;
                self.on_numbers(name, &numbers, salt)
            }
        }
    }

    fn on_numbers(&mut self, name: &Name, arguments: &[Numbers], salt: u32) -> Checked<Term> {
        if name.text == "hash" {
            let mut hash = self.graph.whole(0x6d69_7a7a);
            for &number in arguments.iter().flatten().rev() {
                let bits = self.graph.apply(Op::Bits, &[number]);
                hash = self.graph.mix(hash, bits);
            }
            return Ok(self.graph.unit(hash).into());
        }
        let mut widths = arguments.iter().map(Numbers::len);
        let width = widths.try_fold(1, |a, b| self.common_width(a, b, name.span))?;
        let component = |i| arguments.iter().map(move |argument| broadcast(argument, i));
        if name.text == "_width" {
            return Ok(self.graph.number(width as f64).into());
        }
        let mut results = Numbers::new();
        for i in 0..width {
            let operands: Vec<_> = component(i).collect();
            let roll = (name.text == "rand").then(|| self.random(mix(salt, i as u32)));
            results.push(match roll {
                Some(roll) => self.graph.lerp(operands[0], operands[1], roll),
                None => on_components(&mut self.graph, &name.text, &operands).ok_or(Reported)?,
            });
        }
        if name.text == "dot" {
            let sum = results.into_iter().reduce(|sum, product| self.graph.add(sum, product));
            return sum.map(Term::from).ok_or(Reported);
        }
        Ok(Term::Numbers(results))
    }
}

/// From 0 where `x` is at `from` to 1 at `to`. Equal keys make a jump.
fn ramp(graph: &mut Graph, x: Value, from: Value, to: Value) -> Value {
    let (width, one, zero) = (graph.subtract(to, from), graph.number(1.0), graph.number(0.0));
    let (past, slope) = (graph.subtract(x, from), graph.divide(one, width));
    let share = graph.multiply(past, slope);
    let gradual = graph.clamp(share, 0.0, 1.0);
    let before = graph.less(x, from);
    let sudden = graph.select(before, zero, one);
    let has_width = graph.less(zero, width);
    graph.select(has_width, gradual, sudden)
}

fn on_components(graph: &mut Graph, name: &str, operands: &[Value]) -> Option<Value> {
    let op = match (name, operands) {
        ("step", &[edge, x]) => {
            let (below, zero, one) = (graph.less(x, edge), graph.number(0.0), graph.number(1.0));
            return Some(graph.select(below, zero, one));
        }
        ("_choose", &[x, negative, at_zero, positive]) => {
            let zero = graph.number(0.0);
            let (below, above) = (graph.less(x, zero), graph.less(zero, x));
            let otherwise = graph.select(below, negative, at_zero);
            return Some(graph.select(above, positive, otherwise));
        }
        ("abs", _) => Op::Abs,
        ("min", _) => Op::Min,
        ("max", _) => Op::Max,
        ("floor", _) => Op::Floor,
        ("round", _) => Op::Round,
        ("sqrt", _) => Op::Sqrt,
        ("exp2", _) => Op::Exp2,
        ("log2", _) => Op::Log2,
        ("sin", _) => Op::Sin,
        ("cos", _) => Op::Cos,
        ("atan2", _) => Op::Atan2,
        ("dot", _) => Op::Multiply,
        _ => return None,
    };
    Some(graph.apply(op, operands))
}
