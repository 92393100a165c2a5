//! The arena in which an effect's values are built. Equal values share one node.

use std::{
    cell::Cell,
    fmt,
    hash::{Hash, Hasher},
    mem,
};

use rustc_hash::FxHashMap;

use super::{Input, InstanceInput, Op, Type, Varies};

/// The index of a node in its [`Graph`] or program. Operands always come before their users.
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

/// A constant, an input, or an operation on earlier values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// A number from the compiler or the library, as the bits of an `f64`. The simplifier may rely
    /// on its value, as in `x * 1`.
    Constant(Type, u64),
    /// A number from the user's text, as the bits of an `f64`. The simplifier does not rely on its
    /// value, so editing the number leaves the program's structure unchanged.
    Literal(Type, u64),
    Input(Input),
    /// Operands past the operation's arity repeat the first.
    Apply(Op, [Value; 3]),
}

// Interning is the compiler's hottest path, and a derived hash takes twice as many rounds.
impl Hash for Node {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match *self {
            Node::Constant(_, bits) | Node::Literal(_, bits) => state.write_u64(bits),
            Node::Input(input) => input.hash(state),
            Node::Apply(op, [a, b, c]) => {
                mem::discriminant(&op).hash(state);
                state.write_u64(u64::from(a.0) << 32 | u64::from(b.0));
                state.write_u32(c.0);
            }
        }
    }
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
    /// Each value's index in the last cone that contained it. Stale entries are recognised and
    /// never cleared, so a walk costs only as much as the nodes that it visits.
    pub(super) cone_indices: Cell<Vec<u32>>,
}

impl Default for Graph {
    fn default() -> Self {
        // Nearly every effect needs this many, and growing the table costs as much as filling it.
        const USUAL_NODES: usize = 3500;
        Self {
            entries: Vec::with_capacity(USUAL_NODES),
            existing: FxHashMap::with_capacity_and_hasher(USUAL_NODES, Default::default()),
            cone_indices: Cell::default(),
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

    /// What the value varies with: the instance, the step, the particle and so on.
    pub fn varies(&self, value: Value) -> Varies {
        self.entries[value.index()].varies
    }

    /// The value, if it is the same wherever and whenever the effect runs on this tier.
    pub fn known(&self, value: Value) -> Option<f64> {
        self.entries[value.index()].known
    }

    /// Whether the value is the same for all of an instance's particles.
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

    /// A number from the user's text. Each call makes a new node, so that two numbers do not merge
    /// just because they are equal today.
    pub fn literal(&mut self, ty: Type, value: f64) -> Value {
        self.push(Node::Literal(ty, value.to_bits()))
    }

    pub fn input(&mut self, input: Input) -> Value {
        self.intern(Node::Input(input))
    }

    pub fn instance_input(&mut self, input: InstanceInput) -> Value {
        self.input(Input::Now(input))
    }

    /// The inputs that `axis` gives for X, Y and Z.
    pub fn inputs(&mut self, axis: impl Fn(u8) -> Input) -> [Value; 3] {
        [0, 1, 2].map(|i| self.input(axis(i)))
    }

    /// A copy of `value` with an identity of its own, so that a derivative can be taken with
    /// respect to it.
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
    pub fn lerp(&mut self, from: Value, to: Value, share: Value) -> Value {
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

    /// Transforms a direction by the 3x4 matrix whose entries `entry` names.
    pub fn transform_vector(
        &mut self,
        entry: fn(u8) -> InstanceInput,
        vector: [Value; 3],
    ) -> [Value; 3] {
        [0, 1, 2].map(|row| {
            (0..3).fold(self.number(0.0), |sum, column| {
                let weight = self.instance_input(entry(column * 3 + row));
                self.multiply_add(vector[column as usize], weight, sum)
            })
        })
    }

    /// Transforms a point by the 3x4 matrix whose entries `entry` names.
    pub fn transform_point(
        &mut self,
        entry: fn(u8) -> InstanceInput,
        point: [Value; 3],
    ) -> [Value; 3] {
        let turned = self.transform_vector(entry, point);
        let origin = self.inputs(|axis| Input::Now(entry(9 + axis)));
        self.componentwise(Op::Add, turned, origin)
    }

    /// Applies `op` to each pair of components.
    pub fn componentwise(&mut self, op: Op, a: [Value; 3], b: [Value; 3]) -> [Value; 3] {
        [0, 1, 2].map(|i| self.apply(op, &[a[i], b[i]]))
    }

    /// The point that world-space positions are stored relative to.
    pub fn anchor(&mut self) -> [Value; 3] {
        self.inputs(|axis| Input::Now(InstanceInput::Anchor(axis)))
    }

    /// Converts a point from the instance's frame to the world.
    pub fn in_world(&mut self, point: [Value; 3]) -> [Value; 3] {
        let (relative, anchor) = (self.transform_point(InstanceInput::Frame, point), self.anchor());
        self.componentwise(Op::Add, relative, anchor)
    }

    /// Converts a point from the world to the instance's frame.
    pub fn in_local(&mut self, point: [Value; 3]) -> [Value; 3] {
        let anchor = self.anchor();
        let relative = self.componentwise(Op::Subtract, point, anchor);
        self.transform_point(InstanceInput::Inverse, relative)
    }

    pub fn dot(&mut self, a: &[Value], b: &[Value]) -> Value {
        a.iter().zip(b).fold(self.number(0.0), |sum, (&a, &b)| self.multiply_add(a, b, sum))
    }

    pub(super) fn intern(&mut self, node: Node) -> Value {
        let next = Value(self.len() as u32);
        let value = *self.existing.entry(node).or_insert(next);
        if value == next { self.push(node) } else { value }
    }

    /// The value for `node`, which `make` builds the first time that it is asked for.
    pub(super) fn memoized(&mut self, node: Node, make: impl FnOnce(&mut Self) -> Value) -> Value {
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
