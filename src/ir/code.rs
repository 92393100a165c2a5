//! Finished programs, cut out of the graph by how often their values change.

use super::{Graph, Input, InstanceInput, Node, Op, Type, Value, Varies, word};

/// Past this many in one program, numbers are built in: WebGL2's uniform blocks hold 4,096.
const MAX_TUNABLES: usize = 1024;

/// Nodes in the order that they are worked out in.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Program {
    pub nodes: Vec<Node>,
    pub types: Vec<Type>,
    pub outputs: Vec<Value>,
}

/// What is the same for all of an instance's particles, worked out on the CPU.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct UniformProgram {
    whole: Program,
    /// The part that changes from step to step by itself, and the output that each of its own is.
    ticking: Program,
    ticking_outputs: Vec<usize>,
}

/// What is worked out for each particle, vertex or pixel.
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

    /// The program for `outputs`, with each number that is known worked out.
    pub fn settled(graph: &Graph, outputs: &[Value]) -> Self {
        let number = |value| {
            Node::Constant(graph.ty(value), graph.known(value).unwrap_or_default().to_bits())
        };
        Self::extract(graph, outputs, |value| graph.known(value).is_some(), number)
    }

    fn evaluate<'a>(
        &'a self,
        input: impl Fn(Input) -> f64,
        data: &[f32],
        scratch: &'a mut Vec<f64>,
    ) -> impl Iterator<Item = f64> + 'a {
        scratch.clear();
        for node in &self.nodes {
            scratch.push(match *node {
                Node::Constant(_, bits) | Node::Literal(_, bits) => f64::from_bits(bits),
                Node::Input(which) => input(which),
                Node::Apply(Op::Fetch, [address, ..]) => {
                    data.get(scratch[address.index()] as usize).map_or(0.0, |&found| found.into())
                }
                Node::Apply(op, operands) => op.evaluate(operands.map(|at| scratch[at.index()])),
            });
        }
        self.outputs.iter().map(|output| scratch[output.index()])
    }

    pub fn operations(&self) -> usize {
        self.nodes.iter().filter(|node| matches!(node, Node::Apply(..))).count()
    }

    pub fn output_types(&self) -> impl ExactSizeIterator<Item = Type> {
        self.outputs.iter().map(|output| self.types[output.index()])
    }
}

impl UniformProgram {
    pub fn new(graph: &Graph, outputs: &[Value]) -> Self {
        let whole = Program::settled(graph, outputs);
        let mut ticks: Vec<bool> = Vec::with_capacity(whole.nodes.len());
        for node in &whole.nodes {
            ticks.push(match *node {
                Node::Input(Input::Now(fact)) => fact.ticks(),
                Node::Apply(Op::Fetch, _) => true,
                _ => node.operands().iter().any(|operand| ticks[operand.index()]),
            });
        }
        let ticking_outputs: Vec<_> =
            (0..outputs.len()).filter(|&it| ticks[whole.outputs[it].index()]).collect();
        let ticking: Vec<_> = ticking_outputs.iter().map(|&output| outputs[output]).collect();
        Self { ticking: Program::settled(graph, &ticking), whole, ticking_outputs }
    }

    pub fn program(&self) -> &Program {
        &self.whole
    }

    /// How many outputs it has.
    pub fn len(&self) -> usize {
        self.whole.outputs.len()
    }

    /// Whether only the seed and the parameters can change its outputs.
    pub fn is_steady(&self) -> bool {
        use InstanceInput::*;
        self.whole.nodes.iter().all(|node| match node {
            Node::Input(input) => {
                matches!(input, Input::Now(Seed | EmitterSeed | Param(_) | ParamIsSet(_)))
            }
            node => !matches!(node, Node::Apply(Op::Fetch, _)),
        })
    }

    /// The outputs for an instance at the origin that has just started, with nothing set.
    pub fn at_rest(&self) -> Vec<f64> {
        let input = |input| match input {
            Input::Now(
                InstanceInput::Frame(0 | 4 | 8)
                | InstanceInput::Inverse(0 | 4 | 8)
                | InstanceInput::Scale,
            ) => 1.0,
            _ => 0.0,
        };
        self.evaluate(input, &[], &mut Vec::new()).collect()
    }

    /// The outputs, given the inputs and the shared `data`. `scratch` only saves an allocation.
    pub fn evaluate<'a>(
        &'a self,
        input: impl Fn(Input) -> f64,
        data: &[f32],
        scratch: &'a mut Vec<f64>,
    ) -> impl Iterator<Item = f64> + 'a {
        self.whole.evaluate(input, data, scratch)
    }

    /// Appends the outputs to `record`, as a particle's code reads them.
    pub fn write(
        &self,
        input: impl Fn(Input) -> f64,
        data: &[f32],
        scratch: &mut Vec<f64>,
        record: &mut Vec<u32>,
    ) {
        let values = self.evaluate(input, data, scratch);
        record.extend(self.whole.output_types().zip(values).map(|(ty, value)| word(ty, value)));
    }

    /// Brings what [`write`](Self::write) gave up to date, where only facts that tick have changed.
    pub fn rewrite(
        &self,
        input: impl Fn(Input) -> f64,
        data: &[f32],
        scratch: &mut Vec<f64>,
        record: &mut [u32],
    ) {
        let values = self.ticking.output_types().zip(self.ticking.evaluate(input, data, scratch));
        self.ticking_outputs
            .iter()
            .zip(values)
            .for_each(|(&output, (ty, value))| record[output] = word(ty, value));
    }
}

impl Code {
    /// The code for `outputs`, with all that is uniform moved into its formula.
    pub fn new(graph: &Graph, outputs: &[Value]) -> Self {
        let mut hoisted = Vec::new();
        let mut code =
            Self::cut(graph, outputs, Varies::WITHIN_INSTANCE, Input::Uniform, &mut hoisted);
        code.uniforms = UniformProgram::new(graph, &hoisted);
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
                    let place = earlier[..given].iter().position(|&other| other == value);
                    let place = place.unwrap_or_else(|| {
                        earlier.push(value);
                        earlier.len() - 1
                    });
                    Node::Input(stand_in(place as u16, ty))
                }
            }
        });
        Self { program, tunables, uniforms: UniformProgram::default(), overflows }
    }

    pub fn operations(&self) -> usize {
        self.program.operations() + self.uniforms.whole.operations()
    }
}
