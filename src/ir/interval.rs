//! Running a program on intervals, to learn where its results must lie.

use super::{Input, Node, Op, Program, Type};

/// Larger than any `f32`.
const BEYOND_F32: f64 = 1e39;
/// The relative error that a device may make in one operation.
const ROUNDING: f64 = 2e-6;
/// The absolute error that WGSL allows in a sine, with a margin.
const SINE_ERROR: f64 = 1e-3;
/// Wholes below this mean the same signed and unsigned.
const SIGNED: f64 = (1u64 << 31) as f64;

/// The least and the greatest that a value can be. A bool is 0 or 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval(pub f64, pub f64);

impl Interval {
    pub fn exactly(value: f64) -> Self {
        Self(value, value)
    }

    /// Every value of a type.
    pub fn any(ty: Type) -> Self {
        match ty {
            Type::Number => Self(-BEYOND_F32, BEYOND_F32),
            Type::Whole => Self(0.0, u32::MAX.into()),
            Type::Bool => Self(0.0, 1.0),
        }
    }

    /// The interval that holds only the value that `word` encodes.
    pub fn of_word(ty: Type, word: u32) -> Self {
        Self::exactly(match ty {
            Type::Number => f32::from_bits(word).into(),
            Type::Whole => word.into(),
            Type::Bool => (word != 0).into(),
        })
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    /// The greatest distance from zero.
    pub fn magnitude(self) -> f64 {
        self.0.abs().max(self.1.abs())
    }

    fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self(rising(self.0), rising(self.1))
    }

    fn abs(self) -> Self {
        Self(self.0.max(-self.1).max(0.0), self.magnitude())
    }

    fn corners(self, other: Self, of: impl Fn(f64, f64) -> f64) -> Self {
        let row = |a| Self::exactly(of(a, other.0)).union(Self::exactly(of(a, other.1)));
        row(self.0).union(row(self.1))
    }

    /// Bounds a sine or cosine, whose slope is at most 1.
    fn wave(self, of: impl Fn(f64) -> f64) -> Self {
        let (middle, radius) = (of(self.0.midpoint(self.1)), (self.1 - self.0) / 2.0 + SINE_ERROR);
        Self(middle - radius, middle + radius)
            .map(|end| end.clamp(-1.0 - SINE_ERROR, 1.0 + SINE_ERROR))
    }

    fn truth(certain: bool, possible: bool) -> Self {
        Self(certain.into(), possible.into())
    }

    /// Widens the interval by the rounding error. If it can overflow it also gains 0, since an
    /// overflow is stored as 0.
    fn rounded(self) -> Self {
        let wider = Self(self.0 - self.0.abs() * ROUNDING, self.1 + self.1.abs() * ROUNDING);
        if wider.magnitude() <= f32::MAX.into() {
            return wider;
        }
        wider.map(|end| end.clamp(-BEYOND_F32, BEYOND_F32)).union(Self::default())
    }

    /// The interval, if no whole in it has wrapped around.
    fn unwrapped(self) -> Option<Self> {
        (self.0 >= 0.0 && self.1 <= u32::MAX.into()).then_some(self)
    }
}

impl Program {
    /// Leaves each node's interval in `values`. An input that is not `known` may be anything.
    pub fn bound(&self, known: impl Fn(Input) -> Option<Interval>, values: &mut Vec<Interval>) {
        values.clear();
        for (node, &ty) in self.nodes.iter().zip(&self.types) {
            let value = match *node {
                Node::Constant(_, bits) | Node::Literal(_, bits) => {
                    Some(Interval::exactly(f64::from_bits(bits)))
                }
                Node::Input(input) => known(input),
                // Operands are treated as independent, except in a square and in `x - floor(x)`.
                Node::Apply(Op::Multiply, [a, b, _]) if a == b => {
                    Some(values[a.index()].abs().map(|end| end * end).rounded())
                }
                Node::Apply(Op::Subtract, [a, b, _]) if matches!(self.nodes[b.index()], Node::Apply(Op::Floor, [of, ..]) if of == a) => {
                    Some(Interval(0.0, 1.0))
                }
                Node::Apply(op, operands) => apply(op, operands.map(|at| values[at.index()])),
            };
            values.push(value.unwrap_or(Interval::any(ty)));
        }
    }

    /// The intervals of the program's outputs, from the `values` that [`bound`](Self::bound) left.
    pub fn bounds<'a>(&'a self, values: &'a [Interval]) -> impl Iterator<Item = Interval> + 'a {
        self.outputs.iter().map(|output| values[output.index()])
    }
}

fn apply(op: Op, [a, b, c]: [Interval; 3]) -> Option<Interval> {
    let (sum, difference) = (Interval(a.0 + b.0, a.1 + b.1), Interval(a.0 - b.1, a.1 - b.0));
    let rising = |end| op.evaluate([end; 3]);
    Some(match op {
        Op::Negate => Interval(-a.1, -a.0),
        Op::Abs => a.abs(),
        Op::Floor | Op::Round => a.map(rising),
        Op::Sqrt | Op::Exp2 | Op::Log2 => a.map(rising).rounded().rounded(),
        Op::Sin => a.wave(f64::sin),
        Op::Cos => a.wave(f64::cos),
        Op::Add => sum.rounded(),
        Op::Subtract => difference.rounded(),
        Op::Multiply => a.corners(b, |a, b| a * b).rounded(),
        Op::Divide if b.magnitude() == 0.0 => b,
        Op::Divide if b.0 > 0.0 || b.1 < 0.0 => a.corners(b, |a, b| a / b).rounded(),
        Op::Min | Op::And => Interval(a.0.min(b.0), a.1.min(b.1)),
        Op::Max | Op::Or => Interval(a.0.max(b.0), a.1.max(b.1)),
        Op::Atan2 => Interval(-3.2, 3.2),
        Op::Less => Interval::truth(a.1 < b.0, a.0 < b.1),
        Op::LessOrEqual => Interval::truth(a.1 <= b.0, a.0 <= b.1),
        Op::Equal | Op::WholeEqual => {
            Interval::truth(a.0 == a.1 && a == b, a.0 <= b.1 && b.0 <= a.1)
        }
        Op::Not => Interval(1.0 - a.1, 1.0 - a.0),
        Op::Select if a.0 > 0.0 => b,
        Op::Select if a.1 == 0.0 => c,
        Op::Select => b.union(c),
        Op::Unit => Interval(0.0, 1.0),
        Op::ToNumber if a.1 < SIGNED => a.rounded(),
        Op::ToNumber => Interval(-SIGNED, SIGNED),
        Op::WholeAdd => sum.unwrapped()?,
        Op::WholeSubtract => difference.unwrapped()?,
        Op::Sample { .. } => Interval(0.0, 1.0),
        Op::Bind(_) | Op::Position(_) => a,
        _ => return None,
    })
}
