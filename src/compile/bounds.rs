//! Symbolic interval arithmetic. The bounds are values of the graph, so that the runtime can ask
//! how long a life can be under an instance's current parameters.

use std::f64::consts::PI;

use rustc_hash::FxHashMap;

use crate::ir::{ENDLESS, FOREVER, Graph, Input, InstanceInput, Node, Op, Type, Value};

/// The least and the greatest that a value can be; ±[`FOREVER`] where it has no bound.
pub type Bounds = [Value; 2];

/// Bounds on `value` over all of an instance's particles. The bounds are uniform values. `inputs`
/// may give bounds for an input.
pub fn over_particles(
    graph: &mut Graph,
    value: Value,
    inputs: &dyn Fn(Input) -> Option<Bounds>,
) -> Bounds {
    bounds(graph, value, Graph::is_uniform, inputs)
}

/// The greatest that a value can be, whatever the game does.
pub fn greatest(graph: &mut Graph, value: Value) -> f64 {
    let [_, high] = bounds(graph, value, |graph, value| graph.known(value).is_some(), &|_| None);
    graph.known(high).unwrap_or(FOREVER)
}

pub fn union(graph: &mut Graph, a: Bounds, b: Bounds) -> Bounds {
    [graph.min(a[0], b[0]), graph.max(a[1], b[1])]
}

fn bounds(
    graph: &mut Graph,
    root: Value,
    is_exact: fn(&Graph, Value) -> bool,
    inputs: &dyn Fn(Input) -> Option<Bounds>,
) -> Bounds {
    let mut found = FxHashMap::<Value, Bounds>::default();
    let ends = |value| is_exact(graph, value) || graph.ty(value) != Type::Number;
    for value in graph.needed(&[root], ends) {
        let bounds = match graph.node(value) {
            _ if is_exact(graph, value) => [value; 2],
            _ if graph.ty(value) != Type::Number => between(graph, -FOREVER, FOREVER),
            Node::Apply(Op::Select, [condition, yes, no]) if is_exact(graph, condition) => {
                [0, 1].map(|end| graph.select(condition, found[&yes][end], found[&no][end]))
            }
            Node::Apply(Op::Subtract, [a, b, _]) if graph.floored(b) == Some(a) => {
                between(graph, 0.0, 1.0)
            }
            Node::Apply(Op::Subtract, [a, b, _]) if let Some(period) = period(graph, a, b) => {
                let zero = graph.number(0.0);
                let wrapped = union(graph, [zero; 2], found[&period]);
                let plain = of_operation(graph, Op::Subtract, [a, b, b].map(|it| found[&it]));
                unless_near_zero(graph, found[&period], wrapped, plain)
            }
            Node::Apply(op, operands) => {
                let bounds = of_operation(graph, op, operands.map(|operand| found[&operand]));
                match op {
                    Op::Multiply if operands[0] == operands[1] => {
                        [graph.clamp(bounds[0], 0.0, FOREVER), bounds[1]]
                    }
                    _ => bounds,
                }
            }
            Node::Input(input) => inputs(input).unwrap_or_else(|| match input {
                Input::BirthNumber | Input::Nth | Input::Now(InstanceInput::SinceStop) => {
                    between(graph, 0.0, FOREVER)
                }
                _ => between(graph, -FOREVER, FOREVER),
            }),
            Node::Constant(..) | Node::Literal(..) => [value; 2],
        };
        found.insert(value, bounds);
    }
    found[&root]
}

pub fn between(graph: &mut Graph, low: f64, high: f64) -> Bounds {
    [graph.number(low), graph.number(high)]
}

/// Bounds on the result of `op`, from bounds on its operands.
fn of_operation(graph: &mut Graph, op: Op, [a, b, c]: [Bounds; 3]) -> Bounds {
    match op {
        Op::Bind(_) | Op::Position(_) => a,
        Op::Floor | Op::Round => a.map(|end| graph.apply(op, &[end])),
        // These functions would turn `FOREVER` into a modest number, which would pass for a bound.
        Op::Sqrt | Op::Exp2 | Op::Log2 => {
            let [low, high] = a.map(|end| graph.apply(op, &[end]));
            let [limit, forever] = between(graph, ENDLESS, FOREVER);
            let bounded = graph.less(a[1], limit);
            [low, graph.select(bounded, high, forever)]
        }
        Op::Add | Op::Min | Op::Max => [0, 1].map(|end| graph.apply(op, &[a[end], b[end]])),
        Op::Subtract => [graph.subtract(a[0], b[1]), graph.subtract(a[1], b[0])],
        Op::Negate => [graph.negate(a[1]), graph.negate(a[0])],
        Op::Abs => {
            let [down, up] = of_operation(graph, Op::Negate, [a; 3]);
            let least = graph.max(a[0], down);
            [graph.clamp(least, 0.0, FOREVER), graph.max(a[1], up)]
        }
        Op::Multiply => corners(graph, op, a, b),
        Op::Divide if b[0] == b[1] => corners(graph, op, a, b),
        Op::Divide => {
            let (apart, endless) = (corners(graph, op, a, b), between(graph, -FOREVER, FOREVER));
            unless_near_zero(graph, b, apart, endless)
        }
        Op::Select => union(graph, b, c),
        Op::Sin | Op::Cos => between(graph, -1.0, 1.0),
        Op::Atan2 => between(graph, -PI, PI),
        Op::Unit => between(graph, 0.0, 1.0),
        _ => between(graph, -FOREVER, FOREVER),
    }
}

fn corners(graph: &mut Graph, op: Op, a: Bounds, b: Bounds) -> Bounds {
    let [first, rest @ ..] =
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(i, j)| graph.apply(op, &[a[i], b[j]]));
    let all = rest.into_iter().fold([first; 2], |all, corner| union(graph, all, [corner; 2]));
    all.map(|end| graph.clamp(end, -FOREVER, FOREVER))
}

/// `usual` if `divisor` cannot be 0, else `other`.
fn unless_near_zero(graph: &mut Graph, divisor: Bounds, usual: Bounds, other: Bounds) -> Bounds {
    let (signs, zero) = (graph.multiply(divisor[0], divisor[1]), graph.number(0.0));
    let clear_of_zero = graph.less(zero, signs);
    [0, 1].map(|end| graph.select(clear_of_zero, usual[end], other[end]))
}

/// The `period` for which `value - turns` is `value` modulo `period`, if there is one.
fn period(graph: &Graph, value: Value, turns: Value) -> Option<Value> {
    let Node::Apply(Op::Multiply, [a, b, _]) = graph.node(turns) else { return None };
    [(a, b), (b, a)].into_iter().find_map(|(count, period)| {
        let quotient = graph.node(graph.floored(count)?);
        matches!(quotient, Node::Apply(Op::Divide, [a, b, _]) if [a, b] == [value, period])
            .then_some(period)
    })
}
