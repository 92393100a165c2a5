//! Finished programs, cut out of the graph by how often their values change.

use super::{Graph, Input, Node, Type, UniformProgram, Value, Varies, word};

/// Further numbers of a program are compiled in as constants, since a uniform block of WebGL2 holds
/// only 4,096 words.
const MAX_TUNABLES: usize = 1024;

/// Scalar operations in the order of evaluation: every operand comes before its user.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    pub nodes: Vec<Node>,
    pub types: Vec<Type>,
    pub outputs: Vec<Value>,
}

/// A program that runs for each particle, vertex or pixel, with the data that it reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Code {
    pub program: Program,
    /// The words that [`Input::Tunable`] reads.
    pub tunables: Vec<u32>,
    /// Gives the words that [`Input::Uniform`] reads.
    pub uniforms: UniformProgram,
    /// Whether a tunable is 0 because its number was too large.
    pub overflows: bool,
}

impl Program {
    /// Copies `outputs` out of `graph`, down to the values for which `leaf` gives a stand-in.
    fn extract(
        graph: &Graph,
        outputs: &[Value],
        is_leaf: impl Fn(Value) -> bool,
        mut leaf: impl FnMut(Value) -> Node,
    ) -> Self {
        let cone = graph.cone(outputs, &is_leaf);
        let node = |(&value, operands)| match graph.node(value) {
            _ if is_leaf(value) => leaf(value),
            Node::Apply(op, _) => Node::Apply(op, operands),
            node => node,
        };
        Self {
            nodes: cone.values.iter().zip(cone.operands).map(node).collect(),
            types: cone.values.iter().map(|&value| graph.ty(value)).collect(),
            outputs: cone.roots,
        }
    }

    /// The program for `outputs`, with every value that the compiler knows folded to a constant.
    pub fn settled(graph: &Graph, outputs: &[Value]) -> Self {
        let number = |value| {
            Node::Constant(graph.ty(value), graph.known(value).unwrap_or_default().to_bits())
        };
        Self::extract(graph, outputs, |value| graph.known(value).is_some(), number)
    }

    /// The program for some of the outputs, without the nodes that only the others need.
    pub fn with_outputs(&self, outputs: &[Value]) -> Self {
        let mut is_needed = vec![false; self.nodes.len()];
        for output in outputs {
            is_needed[output.index()] = true;
        }
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[index] {
                for operand in node.operands() {
                    is_needed[operand.index()] = true;
                }
            }
        }
        let mut part = Self::default();
        let mut renumbered = vec![Value::default(); self.nodes.len()];
        for index in (0..self.nodes.len()).filter(|&index| is_needed[index]) {
            renumbered[index] = Value(part.nodes.len() as u32);
            part.types.push(self.types[index]);
            part.nodes.push(match self.nodes[index] {
                Node::Apply(op, operands) => {
                    Node::Apply(op, operands.map(|operand| renumbered[operand.index()]))
                }
                leaf => leaf,
            });
        }
        part.outputs = outputs.iter().map(|output| renumbered[output.index()]).collect();
        part
    }

    pub fn operations(&self) -> usize {
        self.nodes.iter().filter(|node| matches!(node, Node::Apply(..))).count()
    }

    pub fn output_types(&self) -> impl ExactSizeIterator<Item = Type> {
        self.outputs.iter().map(|output| self.types[output.index()])
    }
}

impl Code {
    /// The code for `outputs`. Values that all of an instance's particles share become uniforms.
    pub fn new(graph: &Graph, outputs: &[Value]) -> Self {
        let mut hoisted = Vec::new();
        let mut code =
            Self::cut(graph, outputs, Varies::WITHIN_INSTANCE, Input::Uniform, &mut hoisted);
        let (uniforms, new_indices) = UniformProgram::sorted(graph, &hoisted);
        for node in &mut code.program.nodes {
            if let Node::Input(Input::Uniform(index, _)) = node {
                *index = new_indices[usize::from(*index)];
            }
        }
        code.uniforms = uniforms;
        code
    }

    /// The part of `outputs` that varies with `stage`. What it needs from the stage before is
    /// added to `carried`.
    pub fn stage(
        graph: &Graph,
        outputs: &[Value],
        stage: Varies,
        carried: &mut Vec<Value>,
    ) -> Self {
        Self::cut(graph, outputs, stage, Input::Carried, carried)
    }

    fn cut(
        graph: &Graph,
        outputs: &[Value],
        stage: Varies,
        stand_in: fn(u16, Type) -> Input,
        earlier: &mut Vec<Value>,
    ) -> Self {
        let (mut tunables, mut overflows) = (Vec::new(), false);
        let given = earlier.len();
        let is_leaf = |value| !graph.varies(value).any(stage);
        let program = Program::extract(graph, outputs, is_leaf, |value| {
            let ty = graph.ty(value);
            match (graph.node(value), graph.known(value)) {
                (constant @ Node::Constant(..), _) => constant,
                (_, Some(number)) if tunables.len() == MAX_TUNABLES => {
                    Node::Constant(ty, number.to_bits())
                }
                (_, Some(number)) => {
                    overflows |= !(number as f32).is_finite();
                    tunables.push(word(ty, number));
                    Node::Input(Input::Tunable(tunables.len() as u16 - 1, ty))
                }
                (_, None) => {
                    let index = earlier[..given].iter().position(|&other| other == value);
                    let index = index.unwrap_or_else(|| {
                        earlier.push(value);
                        earlier.len() - 1
                    });
                    Node::Input(stand_in(index as u16, ty))
                }
            }
        });
        Self { program, tunables, uniforms: UniformProgram::default(), overflows }
    }

    pub fn operations(&self) -> usize {
        self.program.operations() + self.uniforms.program().operations()
    }
}
