//! Programs for the values that all of an instance's particles share. They run on the CPU, in
//! double precision, for many instances at once.

use super::{Graph, Input, InstanceInput, Node, Op, Program, Type, Value};

/// Computes the values that are the same for all particles of one instance.
///
/// An output is *steady* if only the game can change it, as by a move or a parameter, so it can be
/// kept from step to step. The others are *ticking*: they follow the clock or the step's births.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct UniformProgram {
    whole: Program,
    /// Gives the outputs before the first ticking one.
    steady: Program,
    /// Gives the remaining outputs.
    ticking: Program,
}

impl UniformProgram {
    /// A program whose outputs stay in the order given.
    pub fn new(graph: &Graph, outputs: &[Value]) -> Self {
        let whole = Program::settled(graph, outputs);
        let ticks = ticking_nodes(&whole);
        Self::split(whole, &ticks)
    }

    /// A program with all steady outputs first. Also gives the new index of each of `outputs`.
    pub(super) fn sorted(graph: &Graph, outputs: &[Value]) -> (Self, Vec<u16>) {
        let mut whole = Program::settled(graph, outputs);
        let ticks = ticking_nodes(&whole);
        let mut order: Vec<_> = (0..outputs.len()).collect();
        order.sort_by_key(|&output| ticks[whole.outputs[output].index()]);
        let mut new_indices = vec![0; order.len()];
        for (new, &old) in order.iter().enumerate() {
            new_indices[old] = new as u16;
        }
        whole.outputs = order.iter().map(|&old| whole.outputs[old]).collect();
        (Self::split(whole, &ticks), new_indices)
    }

    fn split(whole: Program, ticks: &[bool]) -> Self {
        let count = whole.outputs.iter().take_while(|output| !ticks[output.index()]).count();
        let (steady, ticking) = whole.outputs.split_at(count);
        Self { steady: whole.with_outputs(steady), ticking: whole.with_outputs(ticking), whole }
    }

    /// The program for all outputs.
    pub fn program(&self) -> &Program {
        &self.whole
    }

    pub fn steady(&self) -> &Program {
        &self.steady
    }

    pub fn ticking(&self) -> &Program {
        &self.ticking
    }

    /// Whether only the seed and the parameters can change the outputs.
    pub fn reads_only_params(&self) -> bool {
        use InstanceInput::*;
        self.whole.nodes.iter().all(|node| match node {
            Node::Input(input) => {
                matches!(input, Input::Now(Seed | EmitterSeed | Param(_) | ParamIsSet(_)))
            }
            node => !matches!(node, Node::Apply(Op::Fetch, _)),
        })
    }

    /// The outputs for an instance at the origin that has just started, with no parameter set.
    pub fn at_rest(&self) -> Vec<f64> {
        use InstanceInput::{Frame, Inverse, Scale};
        let load = |input, values: &mut [f64]| {
            let is_one = matches!(input, Input::Now(Frame(0 | 4 | 8) | Inverse(0 | 4 | 8) | Scale));
            values.fill(is_one.into());
        };
        self.whole.evaluate(1, load, &[], &mut Vec::new()).of_instance(0).collect()
    }
}

fn ticking_nodes(program: &Program) -> Vec<bool> {
    let mut ticks: Vec<bool> = Vec::with_capacity(program.nodes.len());
    for node in &program.nodes {
        ticks.push(match *node {
            Node::Input(Input::Now(input)) => input.ticks(),
            Node::Apply(Op::Fetch, _) => true,
            _ => node.operands().iter().any(|operand| ticks[operand.index()]),
        });
    }
    ticks
}

/// The results of [`Program::evaluate`].
#[derive(Clone, Copy)]
pub struct Evaluated<'a> {
    program: &'a Program,
    /// For each node, one value for each instance.
    values: &'a [f64],
    count: usize,
}

impl<'a> Evaluated<'a> {
    /// Each output's type, and its value for every instance.
    pub fn outputs(self) -> impl Iterator<Item = (Type, &'a [f64])> {
        self.program.outputs.iter().map(move |output| {
            let values = &self.values[output.index() * self.count..][..self.count];
            (self.program.types[output.index()], values)
        })
    }

    /// Every output of one instance.
    pub fn of_instance(self, instance: usize) -> impl Iterator<Item = f64> {
        self.outputs().map(move |(_, values)| values[instance])
    }
}

impl Program {
    /// Runs a uniform program for `count` instances, node by node, so that decoding a node is paid
    /// for once. `load` writes an input's value for each instance, and `data` holds the lists and
    /// grids.
    pub fn evaluate<'a>(
        &'a self,
        count: usize,
        mut load: impl FnMut(Input, &mut [f64]),
        data: &[f32],
        scratch: &'a mut Vec<f64>,
    ) -> Evaluated<'a> {
        if scratch.len() < self.nodes.len() * count {
            scratch.resize(self.nodes.len() * count, 0.0);
        }
        // The literal lets the compiler remove the loops for a lone instance, as in a trigger.
        match count {
            1 => self.evaluate_nodes(1, &mut load, data, scratch),
            _ => self.evaluate_nodes(count, &mut load, data, scratch),
        }
        Evaluated { program: self, values: scratch, count }
    }

    #[inline(always)]
    fn evaluate_nodes(
        &self,
        count: usize,
        load: &mut impl FnMut(Input, &mut [f64]),
        data: &[f32],
        values: &mut [f64],
    ) {
        for (index, node) in self.nodes.iter().enumerate() {
            let (earlier, rest) = values.split_at_mut(index * count);
            let results = &mut rest[..count];
            let operand = |value: Value| &earlier[value.index() * count..][..count];
            match *node {
                Node::Constant(_, bits) | Node::Literal(_, bits) => {
                    results.fill(f64::from_bits(bits))
                }
                Node::Input(input) => load(input, results),
                Node::Apply(Op::Fetch, [addresses, ..]) => {
                    for (result, &address) in results.iter_mut().zip(operand(addresses)) {
                        *result = data.get(address as usize).map_or(0.0, |&found| found.into());
                    }
                }
                Node::Apply(op, [a, b, c]) => {
                    apply(op, [operand(a), operand(b), operand(c)], results)
                }
            }
        }
    }
}

/// Gives the cheap operations a loop each, which vectorises. The others share one.
#[inline(always)]
fn apply(op: Op, [a, b, c]: [&[f64]; 3], results: &mut [f64]) {
    macro_rules! each {
        ($op:expr) => {
            for (result, ((&a, &b), &c)) in results.iter_mut().zip(a.iter().zip(b).zip(c)) {
                *result = $op.evaluate([a, b, c]);
            }
        };
    }
    macro_rules! specialised {
        ($($name:ident)*) => {
            match op {
                $(Op::$name => each!(Op::$name),)*
                other => each!(other),
            }
        };
    }
    specialised!(Negate Add Subtract Multiply Divide Min Max Less LessOrEqual Not And Or Select)
}
