//! The IR's operations, and their reference implementation.

/// The type of a value. Each is one 32-bit word in a particle's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Number,
    /// A wrapping `u32`, for identities, step counts and addresses. The language has no such type.
    Whole,
    Bool,
}

/// An operation. None gives NaN or infinity from finite operands, other than by overflow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Negate,
    Abs,
    Floor,
    /// Ties go to the even neighbour.
    Round,
    /// The square root; 0 below zero.
    Sqrt,
    /// 2 to a power, which is clamped to -126..=126.
    Exp2,
    /// The logarithm to base 2; -126 at zero and below.
    Log2,
    Sin,
    Cos,
    Add,
    Subtract,
    Multiply,
    /// Division; 0 for a zero divisor.
    Divide,
    Min,
    Max,
    /// The angle of a point, from Y and then X; 0 at the origin.
    Atan2,
    Less,
    LessOrEqual,
    Equal,
    Not,
    And,
    Or,
    /// Condition, value if true, value if false.
    Select,
    /// Hashes two wholes into one; see [`mix`].
    Mix,
    /// A whole's top 24 bits, as a number in [0, 1).
    Unit,
    /// A number's bits, with both zeros alike.
    Bits,
    /// Converts a whole to a number, reading it as an `i32`.
    ToNumber,
    /// Converts a number to a whole by truncation. The operand is within the range of an `i32`.
    ToWhole,
    WholeAdd,
    WholeSubtract,
    WholeMultiply,
    WholeEqual,
    /// Loads the number at an address in the effect's lists and grids.
    Fetch,
    /// Loads this axis of a position in the particle's trail. The operand is the row.
    LoadTrail(u8),
    /// A texture's channel at two coordinates in 0..1.
    Sample {
        texture: u8,
        channel: u8,
    },
    /// The operand unchanged, as a distinct node that a derivative can be taken with respect to.
    /// Planning removes it.
    Bind(u32),
    /// The operand unchanged, marked as this axis of a read of `position`, for `gradient`. Planning
    /// removes it.
    Position(u8),
}

/// 2^32 divided by the golden ratio: odd, so multiplying by it loses nothing.
pub const GOLDEN: u32 = 0x9e37_79b1;

/// [`Op::Mix`]. The shifts and multipliers are those of Chris Wellons's `lowbias32`.
pub fn mix(a: u32, b: u32) -> u32 {
    let mut x = a.wrapping_mul(GOLDEN).wrapping_add(b);
    x = (x ^ (x >> 16)).wrapping_mul(0x7feb_352d);
    x = (x ^ (x >> 15)).wrapping_mul(0x846c_a68b);
    x ^ (x >> 16)
}

/// Encodes a value as the 32-bit word that a particle's code reads. A number that an `f32` cannot
/// hold becomes 0.
pub fn word(ty: Type, value: f64) -> u32 {
    match ty {
        Type::Number if (value as f32).is_finite() => (value as f32).to_bits(),
        Type::Whole => value as u32,
        Type::Bool if value != 0.0 => u32::MAX,
        Type::Number | Type::Bool => 0,
    }
}

impl Op {
    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Negate | Abs | Floor | Round | Sqrt | Exp2 | Log2 | Sin | Cos | Not | Unit | Bits
            | ToNumber | ToWhole | Fetch | LoadTrail(_) | Bind(_) | Position(_) => 1,
            Select => 3,
            _ => 2,
        }
    }

    /// The result's type, given that of the last operand.
    pub fn result(self, last: Type) -> Type {
        use Op::*;
        match self {
            Less | LessOrEqual | Equal | Not | And | Or | WholeEqual => Type::Bool,
            Mix | Bits | ToWhole | WholeAdd | WholeSubtract | WholeMultiply => Type::Whole,
            Select | Bind(_) => last,
            _ => Type::Number,
        }
    }

    /// Whether the result depends on memory as well as on the operands.
    pub fn reads_memory(self) -> bool {
        matches!(self, Op::Fetch | Op::LoadTrail(_) | Op::Sample { .. })
    }

    /// The result in double precision, with wholes held exactly and bools as 0 and 1. Memory
    /// reads as 0.
    #[inline]
    pub fn evaluate(self, [a, b, c]: [f64; 3]) -> f64 {
        let wholes = |f: fn(u32, u32) -> u32| f64::from(f(a as u32, b as u32));
        match self {
            Op::Negate => -a,
            Op::Abs => a.abs(),
            Op::Floor => a.floor(),
            Op::Round => a.round_ties_even(),
            Op::Sqrt => a.max(0.0).sqrt(),
            Op::Exp2 => a.clamp(-126.0, 126.0).exp2(),
            Op::Log2 => a.max(f32::MIN_POSITIVE.into()).log2(),
            Op::Sin => a.sin(),
            Op::Cos => a.cos(),
            Op::Add => a + b,
            Op::Subtract => a - b,
            Op::Multiply => a * b,
            Op::Divide if b == 0.0 => 0.0,
            Op::Divide => a / b,
            Op::Min => a.min(b),
            Op::Max => a.max(b),
            // Adding zero turns -0 into 0, so the sign of a zero never picks the side.
            Op::Atan2 => (a + 0.0).atan2(b + 0.0),
            Op::Less => f64::from(a < b),
            Op::LessOrEqual => f64::from(a <= b),
            Op::Equal | Op::WholeEqual => f64::from(a == b),
            Op::Not => f64::from(a == 0.0),
            Op::And => f64::from(a != 0.0 && b != 0.0),
            Op::Or => f64::from(a != 0.0 || b != 0.0),
            Op::Select if a != 0.0 => b,
            Op::Select => c,
            Op::Mix => wholes(mix),
            Op::Unit => f64::from(a as u32 >> 8) / f64::from(1 << 24),
            Op::Bits => f64::from((a as f32 + 0.0).to_bits()),
            Op::ToNumber => f64::from(a as u32 as i32),
            Op::ToWhole => f64::from(a as i32 as u32),
            Op::WholeAdd => wholes(u32::wrapping_add),
            Op::WholeSubtract => wholes(u32::wrapping_sub),
            Op::WholeMultiply => wholes(u32::wrapping_mul),
            Op::Bind(_) | Op::Position(_) => a,
            Op::Fetch | Op::LoadTrail(_) | Op::Sample { .. } => 0.0,
        }
    }
}
