//! Walking from values back to the values that they depend on.

use super::{Graph, Input, Node, Op, Value};

/// A dependency cone: some values and everything that they depend on, operands first.
pub(super) struct Cone {
    pub values: Vec<Value>,
    /// For each value, the indices of its operands in `values`; zeros where the walk stopped.
    pub operands: Vec<[Value; 3]>,
    /// The indices in `values` of the values that were asked for.
    pub roots: Vec<Value>,
}

impl Graph {
    /// The cone of `roots`. The walk does not go past a value for which `stop` is true.
    pub(super) fn cone(&self, roots: &[Value], stop: impl Fn(Value) -> bool) -> Cone {
        let mut indices = self.cone_indices.take();
        indices.resize(self.len(), 0);
        let (mut values, mut operands) = (Vec::with_capacity(64), Vec::with_capacity(64));
        let mut pending: Vec<_> = roots.iter().rev().copied().collect();
        while let Some(&value) = pending.last() {
            let is_done = |it: Value| values.get(indices[it.index()] as usize) == Some(&it);
            if !is_done(value) {
                let mut own = [Value::default(); 3];
                if let (Node::Apply(_, all), false) = (self.node(value), stop(value)) {
                    if let Some(&operand) = all.iter().find(|&&operand| !is_done(operand)) {
                        pending.push(operand);
                        continue;
                    }
                    own = all.map(|operand| Value(indices[operand.index()]));
                }
                indices[value.index()] = values.len() as u32;
                values.push(value);
                operands.push(own);
            }
            pending.pop();
        }
        let roots = roots.iter().map(|root| Value(indices[root.index()])).collect();
        self.cone_indices.set(indices);
        Cone { values, operands, roots }
    }

    /// `roots` and everything that they depend on, operands first. The walk does not go past a
    /// value for which `stop` is true.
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

    /// Rebuilds `roots` with some inputs replaced. [`Op::Bind`] and [`Op::Position`] are dropped,
    /// which lets the simplifier see through them.
    pub fn substitute<'a>(
        &mut self,
        roots: impl IntoIterator<Item = &'a mut Value>,
        mut replace: impl FnMut(&mut Graph, Input) -> Option<Value>,
    ) {
        let roots: Vec<_> = roots.into_iter().collect();
        let mut cone = self.cone(&roots.iter().map(|root| **root).collect::<Vec<_>>(), |_| false);
        for (index, operands) in cone.operands.into_iter().enumerate() {
            let (value, rebuilt) = (cone.values[index], operands.map(|it| cone.values[it.index()]));
            cone.values[index] = match self.node(value) {
                Node::Input(input) => replace(self, input).unwrap_or(value),
                Node::Apply(Op::Bind(_) | Op::Position(_), _) => rebuilt[0],
                Node::Apply(op, old) if old != rebuilt => self.apply(op, &rebuilt),
                _ => value,
            };
        }
        for (root, in_cone) in roots.into_iter().zip(cone.roots) {
            *root = cone.values[in_cone.index()];
        }
    }
}
