//! Motion under constant forces and drag. It has a closed form, so it needs no step.

use super::amounts::is_kept;
use crate::{
    compile::lowered::{Emitter, POSITION, VELOCITY},
    ir::{DrawKind, Graph, Input, Node, Op, Value},
};

/// In seconds. Over a longer life, single precision would lose more than stepping does.
const MAX_LIFE: f64 = 60.0;
/// The closed form subtracts two distances of about `acceleration / drag²` metres.
const MAX_DISTANCE: f64 = 500.0;
/// The weakest drag, per second. A weaker one leaves too few digits in `1 - exp(-drag * age)`.
const MIN_DRAG: f64 = 0.04;

/// The motion along one axis, where each step sets the velocity to `velocity * kept + gained`.
#[derive(Clone, Copy)]
pub struct ClosedForm {
    kept: Value,
    gained: Value,
}

impl ClosedForm {
    /// The closed form of each axis, or else what prevents one.
    pub fn of(
        graph: &mut Graph,
        emitter: &Emitter,
        longest_life: f64,
        step: f64,
    ) -> Result<[Self; 3], &'static str> {
        if (POSITION..VELOCITY).any(|slot| !is_kept(graph, emitter, slot)) {
            return Err("`update` moves it, as `collide` and `wrap` do");
        }
        let [x, y, z] = [0, 1, 2].map(|axis| Self::along(graph, emitter, VELOCITY + axis));
        let closed_forms = x.zip(y).zip(z).map(|((x, y), z)| [x, y, z]);
        let closed_forms =
            closed_forms.ok_or("its forces are not all constant, or it sets its velocity")?;
        if (VELOCITY + 3..emitter.update.slots.len()).any(|slot| !is_kept(graph, emitter, slot)) {
            return Err("`update` changes other attributes, so it takes steps anyway");
        }
        if emitter.draws.iter().any(|draw| draw.key.kind == DrawKind::Trail) {
            return Err("its trail is made of its steps");
        }
        if longest_life > MAX_LIFE {
            return Err("it can live for over a minute");
        }
        let is_precise = |closed_form: &Self| {
            let [kept, gained] = [closed_form.kept, closed_form.gained]
                .map(|it| graph.known(it).unwrap_or_default());
            let drag = -kept.ln() / step;
            kept == 1.0 || drag >= MIN_DRAG && (gained / step).abs() <= MAX_DISTANCE * drag * drag
        };
        if closed_forms.iter().all(is_precise) {
            Ok(closed_forms)
        } else {
            Err("its drag is too weak for a precise closed form")
        }
    }

    fn along(graph: &mut Graph, emitter: &Emitter, slot: usize) -> Option<Self> {
        let (zero, one, root) = (graph.number(0.0), graph.number(1.0), emitter.update.slots[slot]);
        let mut found = rustc_hash::FxHashMap::<Value, Self>::default();
        for value in graph.needed(&[root], |value| graph.known(value).is_some()) {
            let [kept, gained] = match graph.node(value) {
                _ if graph.known(value).is_some() => [zero, value],
                Node::Input(input) if input == Input::Attribute(slot as u16) => [one, zero],
                Node::Apply(op @ (Op::Add | Op::Subtract | Op::Negate), [a, b, _]) => {
                    let (a, b) = (found[&a], found[&b]);
                    [[a.kept, b.kept], [a.gained, b.gained]]
                        .map(|both| graph.apply(op, &both[..op.arity()]))
                }
                Node::Apply(op @ (Op::Multiply | Op::Divide), [a, by, _])
                    if graph.known(by).is_some() =>
                {
                    [found[&a].kept, found[&a].gained].map(|part| graph.apply(op, &[part, by]))
                }
                _ => return None,
            };
            found.insert(value, Self { kept, gained });
        }
        Some(found[&root]).filter(|closed_form| {
            graph.known(closed_form.kept).is_some_and(|kept| kept > 0.0 && kept <= 1.0)
        })
    }

    /// The position and velocity after this many `steps` of `dt` seconds.
    pub fn after(
        self,
        graph: &mut Graph,
        [position, velocity]: [Value; 2],
        steps: Value,
        dt: f64,
    ) -> [Value; 2] {
        let (Self { kept, gained }, one) = (self, graph.number(1.0));
        // Each step moves by the velocity that it ends with, so the distance is a sum of those.
        let (sum, last) = if graph.known(kept) == Some(1.0) {
            let (next, half) = (graph.offset(steps, 1.0), graph.scale(gained, 0.5));
            let mean = graph.multiply_add(next, half, velocity);
            (graph.multiply(mean, steps), graph.multiply_add(steps, gained, velocity))
        } else {
            let (halvings, lost) = (graph.apply(Op::Log2, &[kept]), graph.subtract(one, kept));
            let (terminal, reach) = (graph.divide(gained, lost), graph.divide(kept, lost));
            let power = graph.multiply(steps, halvings);
            let left = graph.apply(Op::Exp2, &[power]);
            let (spent, excess) = (graph.subtract(one, left), graph.subtract(velocity, terminal));
            let (coasting, settled) =
                (graph.multiply(spent, reach), graph.multiply(spent, terminal));
            let coasted = graph.multiply(excess, coasting);
            (
                graph.multiply_add(steps, terminal, coasted),
                graph.multiply_add(velocity, left, settled),
            )
        };
        let moved = graph.scale(sum, dt);
        [graph.add(position, moved), last]
    }
}
