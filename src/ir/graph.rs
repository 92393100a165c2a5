//! The arena that an effect's values are built in. Equal values are one node.

use std::{cell::Cell, fmt};

use rustc_hash::FxHashMap;

use super::{Input, InstanceInput, Op, Type, Varies};

/// A node's place in its [`Graph`] or program. Operands always come before their users.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub(super) u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.0)
    }
}

/// How a value comes about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The bits of an `f64` that is part of the program's structure.
    Constant(Type, u64),
    /// The bits of an `f64` that an artist may edit, so nothing is simplified by its size.
    Literal(Type, u64),
    Input(Input),
    /// Operands past the operation's arity repeat the first.
    Apply(Op, [Value; 3]),
}

impl Node {
    pub fn operands(&self) -> &[Value] {
        match self {
            Node::Apply(op, operands) => &operands[..op.arity()],
            _ => &[],
        }
    }
}

#[derive(Clone, Copy)]
struct Entry {
    node: Node,
    ty: Type,
    varies: Varies,
    known: Option<f64>,
}

/// Every value of one effect.
pub struct Graph {
    entries: Vec<Entry>,
    existing: FxHashMap<Node, Value>,
    /// Where each value was in the last cone that had it. Nothing clears this, so a walk costs
    /// only what it visits.
    pub(super) places: Cell<Vec<u32>>,
}

impl Default for Graph {
    fn default() -> Self {
        // Few effects have fewer, and growing the table costs as much as filling it.
        const USUAL_NODES: usize = 3500;
        Self {
            entries: Vec::with_capacity(USUAL_NODES),
            existing: FxHashMap::with_capacity_and_hasher(USUAL_NODES, Default::default()),
            places: Cell::default(),
        }
    }
}

macro_rules! operations {
    ($($name:ident: $op:ident($($operand:ident),+),)*) => {$(
        pub fn $name(&mut self, $($operand: Value),+) -> Value {
            self.apply(Op::$op, &[$($operand),+])
        }
    )*};
}

impl Graph {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn node(&self, value: Value) -> Node {
        self.entries[value.index()].node
    }

    pub fn ty(&self, value: Value) -> Type {
        self.entries[value.index()].ty
    }

    pub fn varies(&self, value: Value) -> Varies {
        self.entries[value.index()].varies
    }

    /// The value, if it is the same wherever and whenever the effect runs on this tier.
    pub fn known(&self, value: Value) -> Option<f64> {
        self.entries[value.index()].known
    }

    /// Whether it is the same for all of an instance's particles.
    pub fn is_uniform(&self, value: Value) -> bool {
        !self.varies(value).any(Varies::WITHIN_INSTANCE)
    }

    pub fn constant(&mut self, ty: Type, value: f64) -> Value {
        self.intern(Node::Constant(ty, (value + 0.0).to_bits()))
    }

    pub fn number(&mut self, value: f64) -> Value {
        self.constant(Type::Number, value)
    }

    pub fn whole(&mut self, value: u32) -> Value {
        self.constant(Type::Whole, value.into())
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::Bool, value.into())
    }

    /// A new node every time, so that two numbers do not merge while they happen to be equal.
    pub fn literal(&mut self, ty: Type, value: f64) -> Value {
        self.push(Node::Literal(ty, value.to_bits()))
    }

    pub fn input(&mut self, input: Input) -> Value {
        self.intern(Node::Input(input))
    }

    pub fn fact(&mut self, fact: InstanceInput) -> Value {
        self.input(Input::Now(fact))
    }

    /// The three inputs that `axis` names.
    pub fn inputs(&mut self, axis: impl Fn(u8) -> Input) -> [Value; 3] {
        [0, 1, 2].map(|i| self.input(axis(i)))
    }

    /// See [`Op::Bind`].
    pub fn bind(&mut self, value: Value) -> Value {
        self.push(Node::Apply(Op::Bind(self.len() as u32), [value; 3]))
    }

    /// The simplest node that gives this operation's result.
    pub fn apply(&mut self, op: Op, operands: &[Value]) -> Value {
        let operands = std::array::from_fn(|i| *operands.get(i).unwrap_or(&operands[0]));
        self.simplify(op, operands).unwrap_or_else(|| self.intern(Node::Apply(op, operands)))
    }

    operations! {
        negate: Negate(a),
        floor: Floor(a),
        not: Not(a),
        unit: Unit(a),
        number_of: ToNumber(a),
        whole_of: ToWhole(a),
        add: Add(a, b),
        subtract: Subtract(a, b),
        multiply: Multiply(a, b),
        divide: Divide(a, b),
        min: Min(a, b),
        max: Max(a, b),
        less: Less(a, b),
        and: And(a, b),
        or: Or(a, b),
        mix: Mix(a, b),
        whole_add: WholeAdd(a, b),
        whole_subtract: WholeSubtract(a, b),
        select: Select(condition, yes, no),
    }

    /// `a * b + c`.
    pub fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        let product = self.multiply(a, b);
        self.add(product, c)
    }

    pub fn scale(&mut self, value: Value, factor: f64) -> Value {
        let factor = self.number(factor);
        self.multiply(value, factor)
    }

    pub fn offset(&mut self, value: Value, amount: f64) -> Value {
        let amount = self.number(amount);
        self.add(value, amount)
    }

    pub fn clamp(&mut self, value: Value, low: f64, high: f64) -> Value {
        let (low, high) = (self.number(low), self.number(high));
        let raised = self.max(value, low);
        self.min(raised, high)
    }

    /// `from + (to - from) * share`.
    pub fn blend(&mut self, from: Value, to: Value, share: Value) -> Value {
        let change = self.subtract(to, from);
        self.multiply_add(change, share, from)
    }

    /// `value` brought into `0..period`.
    pub fn wrap(&mut self, value: Value, period: Value) -> Value {
        let turns = self.divide(value, period);
        let turns = self.floor(turns);
        let whole_turns = self.multiply(turns, period);
        self.subtract(value, whole_turns)
    }

    /// A direction under the 3x4 matrix whose entries `entry` names.
    pub fn turn(&mut self, entry: fn(u8) -> InstanceInput, vector: [Value; 3]) -> [Value; 3] {
        [0, 1, 2].map(|row| {
            (0..3).fold(self.number(0.0), |sum, column| {
                let weight = self.fact(entry(column * 3 + row));
                self.multiply_add(vector[column as usize], weight, sum)
            })
        })
    }

    /// A point under that matrix.
    pub fn transform(&mut self, entry: fn(u8) -> InstanceInput, point: [Value; 3]) -> [Value; 3] {
        let turned = self.turn(entry, point);
        let origin = self.inputs(|axis| Input::Now(entry(9 + axis)));
        self.each(Op::Add, turned, origin)
    }

    /// An operation on each pair of components.
    pub fn each(&mut self, op: Op, a: [Value; 3], b: [Value; 3]) -> [Value; 3] {
        [0, 1, 2].map(|i| self.apply(op, &[a[i], b[i]]))
    }

    pub fn anchor(&mut self) -> [Value; 3] {
        self.inputs(|axis| Input::Now(InstanceInput::Anchor(axis)))
    }

    pub fn in_world(&mut self, point: [Value; 3]) -> [Value; 3] {
        let (relative, anchor) = (self.transform(InstanceInput::Frame, point), self.anchor());
        self.each(Op::Add, relative, anchor)
    }

    pub fn in_local(&mut self, point: [Value; 3]) -> [Value; 3] {
        let anchor = self.anchor();
        let relative = self.each(Op::Subtract, point, anchor);
        self.transform(InstanceInput::Inverse, relative)
    }

    pub fn dot(&mut self, a: &[Value], b: &[Value]) -> Value {
        a.iter().zip(b).fold(self.number(0.0), |sum, (&a, &b)| self.multiply_add(a, b, sum))
    }

    pub(super) fn intern(&mut self, node: Node) -> Value {
        let next = Value(self.len() as u32);
        let value = *self.existing.entry(node).or_insert(next);
        if value == next { self.push(node) } else { value }
    }

    /// What `make` gave the first time that `node` was asked for.
    pub(super) fn remembered(
        &mut self,
        node: Node,
        make: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        if let Some(&value) = self.existing.get(&node) {
            return value;
        }
        let value = make(self);
        self.existing.insert(node, value);
        value
    }

    fn push(&mut self, node: Node) -> Value {
        let (ty, varies, known) = match node {
            Node::Constant(ty, bits) | Node::Literal(ty, bits) => {
                (ty, Varies::NEVER, Some(f64::from_bits(bits)))
            }
            Node::Input(input) => (input.ty(), input.varies(), None),
            Node::Apply(op, operands) => {
                let [a, b, c] = operands.map(|operand| &self.entries[operand.index()]);
                let own = match op {
                    Op::Fetch => Varies::STEP,
                    Op::LoadTrail(_) => Varies::PARTICLE,
                    Op::Sample { .. } => Varies::VIEW,
                    _ => Varies::NEVER,
                };
                let known = match (a.known, b.known, c.known) {
                    (Some(a), Some(b), Some(c)) if !op.reads_memory() => {
                        Some(op.evaluate([a, b, c]))
                    }
                    _ => None,
                };
                (op.result(c.ty), own | a.varies | b.varies | c.varies, known)
            }
        };
        self.entries.push(Entry { node, ty, varies, known });
        Value(self.len() as u32 - 1)
    }
}
