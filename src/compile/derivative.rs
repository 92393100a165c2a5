//! Exact derivatives, by one backward sweep over the graph.

use std::{collections::BTreeMap, f64::consts::LN_2};

use crate::ir::{Graph, Node, Op, Type, Value};

/// The derivative of `of` with respect to each of `by`. One read of `position` in `by` stands for
/// every read of `position`.
pub fn derivative(graph: &mut Graph, of: Value, by: &[Value]) -> Vec<Value> {
    let axis = |graph: &Graph, value| match graph.node(value) {
        Node::Apply(Op::Position(axis), _) => Some(axis),
        _ => None,
    };
    let by_position = by.iter().any(|&value| axis(graph, value).is_some());
    let earliest = if by_position { None } else { by.iter().min().copied() };
    let mut totals = vec![graph.number(0.0); by.len()];
    let mut weights = BTreeMap::from([(of, graph.number(1.0))]);
    while let Some((value, weight)) = weights.pop_last() {
        let read = if by_position { axis(graph, value) } else { None };
        for (total, &target) in totals.iter_mut().zip(by) {
            if target == value || read.is_some() && read == axis(graph, target) {
                *total = graph.add(*total, weight);
            }
        }
        let Node::Apply(op, operands) = graph.node(value) else { continue };
        if read.is_some() || by.contains(&value) {
            continue;
        }
        for (operand_index, &operand) in operands[..op.arity()].iter().enumerate() {
            let leads_on = graph.ty(operand) == Type::Number
                && matches!(graph.node(operand), Node::Apply(..))
                && Some(operand) >= earliest;
            if leads_on
                && let Some(share) = chain_rule(graph, value, op, operands, operand_index, weight)
            {
                let sum = weights.get(&operand).map_or(share, |&sum| graph.add(sum, share));
                weights.insert(operand, sum);
            }
        }
    }
    totals
}

/// `weight` times the derivative of `result` with respect to one operand, or `None` if that is
/// zero.
fn chain_rule(
    graph: &mut Graph,
    result: Value,
    op: Op,
    [a, b, _]: [Value; 3],
    operand_index: usize,
    weight: Value,
) -> Option<Value> {
    let zero = graph.number(0.0);
    let only_if = |graph: &mut Graph, condition, holds: bool| {
        let (yes, no) = if holds { (weight, zero) } else { (zero, weight) };
        Some(graph.select(condition, yes, no))
    };
    let slope = match (op, operand_index) {
        (Op::Add | Op::Bind(_) | Op::Position(_), _) | (Op::Subtract, 0) => return Some(weight),
        (Op::Negate | Op::Subtract, _) => return Some(graph.negate(weight)),
        (Op::Select, _) => return only_if(graph, a, operand_index == 1),
        (Op::Min | Op::Max, _) => {
            let second_wins = if op == Op::Min { graph.less(b, a) } else { graph.less(a, b) };
            return only_if(graph, second_wins, operand_index == 1);
        }
        (Op::Divide, 0) => return Some(graph.divide(weight, b)),
        (Op::Divide, _) => {
            let ratio = graph.divide(result, b);
            graph.negate(ratio)
        }
        (Op::Multiply, _) => [b, a][operand_index],
        (Op::Abs, _) => {
            let (negative, down, up) = (graph.less(a, zero), graph.number(-1.0), graph.number(1.0));
            graph.select(negative, down, up)
        }
        (Op::Sqrt, _) => {
            let half = graph.number(0.5);
            graph.divide(half, result)
        }
        (Op::Exp2, _) => graph.scale(result, LN_2),
        (Op::Log2, _) => {
            let (factor, inside) = (graph.number(1.0 / LN_2), graph.max(a, zero));
            graph.divide(factor, inside)
        }
        (Op::Sin, _) => graph.apply(Op::Cos, &[a]),
        (Op::Cos, _) => {
            let sine = graph.apply(Op::Sin, &[a]);
            graph.negate(sine)
        }
        (Op::Atan2, _) => {
            let square = graph.multiply(a, a);
            let radius_squared = graph.multiply_add(b, b, square);
            let across = if operand_index == 0 { b } else { graph.negate(a) };
            graph.divide(across, radius_squared)
        }
        _ => return None,
    };
    Some(graph.multiply(weight, slope))
}
