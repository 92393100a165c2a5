//! What holds for every program: operands come first, and types agree.

use super::{Checked, ensure};
use crate::ir::{Node, Op, Program, Type};

/// `allow` says whether this kind of program may have a node, and why not.
pub fn check(program: &Program, allow: impl Fn(Node) -> Result<(), &'static str>) -> Checked {
    let Program { nodes, types, outputs } = program;
    ensure!(nodes.len() == types.len(), "{} nodes have {} types", nodes.len(), types.len());
    for (index, (&node, &ty)) in nodes.iter().zip(types).enumerate() {
        allow(node)
            .and_then(|()| check_node(node, ty, &types[..index]))
            .map_err(|cause| format!("`v{index} = {node}` {cause}"))?;
    }
    for (index, value) in outputs.iter().enumerate() {
        ensure!(value.index() < nodes.len(), "output {index} is {value}, which does not exist");
    }
    Ok(())
}

/// `earlier` holds the types of the nodes before this one.
fn check_node(node: Node, ty: Type, earlier: &[Type]) -> Result<(), &'static str> {
    let result = match node {
        Node::Constant(ty, _) | Node::Literal(ty, _) => ty,
        Node::Input(input) => input.ty(),
        Node::Apply(op, [a, b, c]) => {
            // Evaluators load all three operands, whatever the arity.
            let (Some(&a), Some(&b), Some(&c)) =
                (earlier.get(a.index()), earlier.get(b.index()), earlier.get(c.index()))
            else {
                return Err("has an operand that does not come before it");
            };
            let fits = match operand_type(op) {
                Some(wanted) => a == wanted && (b == wanted || op.arity() == 1),
                None => a == Type::Bool && b == c,
            };
            if !fits {
                return Err("has an operand of the wrong type");
            }
            op.result(c)
        }
    };
    if result == ty { Ok(()) } else { Err("is recorded with the wrong type") }
}

/// The type of all of an operation's operands. `Select`, whose operands differ, has none.
fn operand_type(op: Op) -> Option<Type> {
    use Op::*;
    match op {
        Negate
        | Abs
        | Floor
        | Round
        | Sqrt
        | Exp2
        | Log2
        | Sin
        | Cos
        | Add
        | Subtract
        | Multiply
        | Divide
        | Min
        | Max
        | Atan2
        | Less
        | LessOrEqual
        | Equal
        | Bits
        | ToWhole
        | Sample { .. }
        | Bind(_)
        | Position(_) => Some(Type::Number),
        Not | And | Or => Some(Type::Bool),
        Mix | Unit | ToNumber | WholeAdd | WholeSubtract | WholeMultiply | WholeEqual | Fetch
        | LoadTrail(_) => Some(Type::Whole),
        Select => None,
    }
}
