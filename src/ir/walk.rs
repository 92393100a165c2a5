//! Following values back to what they are made of.

use super::{Graph, Input, Node, Op, Value};

/// Some values and all that they need, operands first.
pub(super) struct Cone {
    pub values: Vec<Value>,
    /// Where the operands of each are among `values`, if they were followed.
    pub operands: Vec<[Value; 3]>,
    /// Where the values that were asked for are.
    pub roots: Vec<Value>,
}

impl Graph {
    /// The operands of a value that `stop` accepts are not followed.
    pub(super) fn cone(&self, roots: &[Value], stop: impl Fn(Value) -> bool) -> Cone {
        let mut places = self.places.take();
        places.resize(self.len(), 0);
        let (mut values, mut operands) = (Vec::with_capacity(64), Vec::with_capacity(64));
        let mut pending: Vec<_> = roots.iter().rev().copied().collect();
        while let Some(&value) = pending.last() {
            let is_done = |it: Value| values.get(places[it.index()] as usize) == Some(&it);
            if !is_done(value) {
                let mut own = [Value::default(); 3];
                if let (Node::Apply(_, all), false) = (self.node(value), stop(value)) {
                    if let Some(&operand) = all.iter().find(|&&operand| !is_done(operand)) {
                        pending.push(operand);
                        continue;
                    }
                    own = all.map(|operand| Value(places[operand.index()]));
                }
                places[value.index()] = values.len() as u32;
                values.push(value);
                operands.push(own);
            }
            pending.pop();
        }
        let roots = roots.iter().map(|root| Value(places[root.index()])).collect();
        self.places.set(places);
        Cone { values, operands, roots }
    }

    /// `roots` and all that they need, operands first, as far as `stop` allows.
    pub fn needed(&self, roots: &[Value], stop: impl Fn(Value) -> bool) -> Vec<Value> {
        self.cone(roots, stop).values
    }

    /// The inputs that `roots` read.
    pub fn reads(&self, roots: &[Value]) -> impl Iterator<Item = Input> {
        self.needed(roots, |_| false).into_iter().filter_map(|value| match self.node(value) {
            Node::Input(input) => Some(input),
            _ => None,
        })
    }

    /// Rebuilds `roots` with some inputs replaced. The marks that derivatives need are dropped,
    /// which lets the simplifier see through them.
    pub fn substitute<'a>(
        &mut self,
        roots: impl IntoIterator<Item = &'a mut Value>,
        mut replace: impl FnMut(&mut Graph, Input) -> Option<Value>,
    ) {
        let roots: Vec<_> = roots.into_iter().collect();
        let mut cone = self.cone(&roots.iter().map(|root| **root).collect::<Vec<_>>(), |_| false);
        for (place, operands) in cone.operands.into_iter().enumerate() {
            let (value, rebuilt) = (cone.values[place], operands.map(|it| cone.values[it.index()]));
            cone.values[place] = match self.node(value) {
                Node::Input(input) => replace(self, input).unwrap_or(value),
                Node::Apply(Op::Bind(_) | Op::Position(_), _) => rebuilt[0],
                Node::Apply(op, old) if old != rebuilt => self.apply(op, &rebuilt),
                _ => value,
            };
        }
        roots
            .into_iter()
            .zip(cone.roots)
            .for_each(|(root, place)| *root = cone.values[place.index()]);
    }
}
