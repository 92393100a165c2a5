//! A program as register code: operations fused, registers reused, results written in place.

use std::{collections::BTreeSet, fmt};

use smallvec::SmallVec;

use super::instruction::{Instruction, Location, Opcode, Space};
use crate::ir::{Code, Input, Kernel, Node, Op, Program, Trail, Type, Value, word};

#[derive(Clone)]
pub struct Recipe {
    pub instructions: Vec<Instruction>,
    /// Constants and tunables.
    pub words: Vec<u32>,
    /// The inputs that the caller writes to the first registers.
    pub supplied: Vec<Input>,
    pub registers: usize,
    pub outputs: Vec<Location>,
    pub output_types: Vec<Type>,
    /// The columns of floating-point numbers that the recipe writes.
    pub written: Vec<u16>,
}

/// An instruction before its values have locations.
struct Step {
    opcode: Opcode,
    operands: SmallVec<[usize; 4]>,
    result: usize,
}

impl Recipe {
    /// A recipe that leaves the particles as they are.
    pub fn reading(code: &Code) -> Self {
        let outputs = code.program.outputs.iter().map(|output| Some(output.index()));
        Self::new(code, outputs.collect(), Vec::new())
    }

    /// A recipe that stores to the particles' columns. It leaves out the kernel's test for a dead
    /// particle, since skipping one lane of a vector saves nothing.
    pub fn changing(kernel: &Kernel) -> Self {
        let mut outputs: Vec<_> =
            kernel.code.program.outputs.iter().map(|it| Some(it.index())).collect();
        let stores = kernel
            .stores
            .iter()
            .filter_map(|&(column, output)| Some((column, outputs[output].take()?)));
        let stores = stores.collect();
        outputs.iter_mut().take(kernel.guarded.into()).for_each(|guard| *guard = None);
        Self::new(&kernel.code, outputs, stores)
    }

    fn new(code: &Code, mut outputs: Vec<Option<usize>>, mut stores: Vec<(u16, usize)>) -> Self {
        let program = &code.program;
        let roots: Vec<_> =
            outputs.iter().flatten().copied().chain(stores.iter().map(|it| it.1)).collect();
        let (mut steps, uses) = fuse(program, &roots);
        let mut recipe = Self {
            instructions: Vec::new(),
            words: code.tunables.clone(),
            supplied: Vec::new(),
            registers: 0,
            outputs: Vec::new(),
            output_types: program.output_types().collect(),
            written: stores
                .iter()
                .filter(|it| program.types[it.1] == Type::Number)
                .map(|it| it.0)
                .collect(),
        };
        let mut locations = recipe.locate_leaves(program, &uses);

        // A value that is only stored is computed last, so that it can go straight into its column.
        steps.sort_by_key(|step| {
            uses[step.result] == 1 && stores.iter().any(|it| it.1 == step.result)
        });
        let stored: Vec<_> = stores.iter().map(|it| Some(Location::column(it.0))).collect();
        for value in outputs.iter_mut().flatten().chain(stores.iter_mut().map(|it| &mut it.1)) {
            if stored.contains(&locations[*value]) {
                steps.insert(
                    0,
                    Step {
                        opcode: Opcode::Copy,
                        operands: [*value][..].into(),
                        result: locations.len(),
                    },
                );
                *value = locations.len();
                locations.push(None);
            }
        }
        for (column, value) in stores {
            let reads_old = |step: &Step| {
                step.operands.iter().any(|&it| locations[it] == Some(Location::column(column)))
            };
            let made = steps
                .iter()
                .position(|step| step.result == value)
                .filter(|_| locations[value].is_none());
            if made.is_some_and(|made| !steps[made + 1..].iter().any(reads_old)) {
                locations[value] = Some(Location::column(column));
            } else {
                steps.push(Step {
                    opcode: Opcode::Copy,
                    operands: [value][..].into(),
                    result: locations.len(),
                });
                locations.push(Some(Location::column(column)));
            }
        }
        recipe.allocate(&steps, &outputs, locations);
        recipe
    }

    fn locate_leaves(&mut self, program: &Program, uses: &[u32]) -> Vec<Option<Location>> {
        let location = |(node, &uses): (&Node, &u32)| match *node {
            Node::Constant(ty, bits) | Node::Literal(ty, bits) => {
                self.words.push(word(ty, f64::from_bits(bits)));
                Some(Location::new(Space::Number, self.words.len() - 1))
            }
            Node::Input(Input::Tunable(index, _)) => {
                Some(Location::new(Space::Number, index.into()))
            }
            Node::Input(Input::Uniform(index, _)) => {
                Some(Location::new(Space::Uniform, index.into()))
            }
            Node::Input(Input::Column(column, _)) => Some(Location::column(column)),

            Node::Input(input) if uses > 0 => {
                self.supplied.push(input);
                Some(Location::new(Space::Register, self.supplied.len() - 1))
            }
            _ => None,
        };
        program.nodes.iter().zip(uses).map(location).collect()
    }

    fn allocate(
        &mut self,
        steps: &[Step],
        outputs: &[Option<usize>],
        mut locations: Vec<Option<Location>>,
    ) {
        let mut last_use = vec![0; locations.len()];
        for (position, step) in steps.iter().enumerate() {
            step.operands.iter().for_each(|&operand| last_use[operand] = position);
        }
        outputs.iter().flatten().for_each(|&output| last_use[output] = usize::MAX);
        let mut free = Vec::new();
        self.registers = self.supplied.len();
        for (position, step) in steps.iter().enumerate() {
            let operand = |i: usize| {
                locations[*step.operands.get(i).unwrap_or(&step.operands[0])]
                    .unwrap_or(Location::NOWHERE)
            };
            let operands = std::array::from_fn(operand);
            for (&value, location) in step.operands.iter().zip(operands) {
                if last_use[value] == position
                    && location.space == Space::Register
                    && !free.contains(&location)
                {
                    free.push(location);
                }
            }
            let result = *locations[step.result].get_or_insert_with(|| {
                free.pop().unwrap_or_else(|| {
                    self.registers += 1;
                    Location::new(Space::Register, self.registers - 1)
                })
            });
            self.instructions.push(Instruction {
                opcode: step.opcode,
                operands,
                arity: step.operands.len() as u8,
                result,
            });
        }
        self.outputs = outputs
            .iter()
            .map(|output| output.and_then(|it| locations[it]).unwrap_or(Location::NOWHERE))
            .collect();
    }
}

/// A recipe in both of the forms that a pool runs it in.
pub struct Variants {
    /// For particles of one instance, which share their uniforms.
    pub shared: Recipe,
    /// For particles of several instances in one block. Each uniform is a further column.
    pub per_lane: Recipe,
    /// The columns that must be copied into a packed block, and back out of it.
    pub reads: Vec<u16>,
    pub writes: Vec<u16>,
}

impl Variants {
    /// `first_uniform` is the column that the first uniform becomes in [`per_lane`](Self::per_lane).
    pub fn new(shared: Recipe, first_uniform: usize, trail: Option<Trail>) -> Self {
        let columns = |locations: &mut dyn Iterator<Item = Location>| {
            let columns = locations.filter(|location| location.space == Space::Column);
            BTreeSet::from_iter(columns.map(|location| location.index as u16))
        };
        let instructions = shared.instructions.iter();
        let operands = instructions.clone().flat_map(|instruction| instruction.operands);
        let mut reads = columns(&mut operands.chain(shared.outputs.iter().copied()));
        let writes = columns(&mut instructions.clone().map(|instruction| instruction.result));
        if instructions.clone().any(|it| matches!(it.opcode, Opcode::Apply(Op::LoadTrail(_)))) {
            reads.extend(trail.iter().flat_map(Trail::columns));
        }

        let mut per_lane = shared.clone();
        let operands = per_lane.instructions.iter_mut().flat_map(|it| &mut it.operands);
        for location in operands.chain(&mut per_lane.outputs) {
            if location.space == Space::Uniform {
                *location = Location::new(Space::Column, first_uniform + location.index as usize);
            }
        }
        Self { shared, per_lane, reads: Vec::from_iter(reads), writes: Vec::from_iter(writes) }
    }
}

/// The steps that `roots` need, and how often each value is used. An operation with a single user
/// is fused into that user where an [`Opcode`] does both.
fn fuse(program: &Program, roots: &[usize]) -> (Vec<Step>, Vec<u32>) {
    let mut direct_uses = vec![0; program.nodes.len()];
    roots.iter().for_each(|&root| direct_uses[root] += 1);
    let mut uses = direct_uses.clone();
    for (value, node) in program.nodes.iter().enumerate().rev() {
        if direct_uses[value] > 0 {
            node.operands().iter().for_each(|operand| direct_uses[operand.index()] += 1);
        }
    }
    let inner = |wanted, value: Value| match program.nodes[value.index()] {
        Node::Apply(op, [a, b, _]) if op == wanted && direct_uses[value.index()] == 1 => {
            Some([a, b])
        }
        _ => None,
    };
    let multiply_add = |value| {
        let [left, right] = inner(Op::Add, value)?;
        let with = |product, term| inner(Op::Multiply, product).map(|[x, y]| [x, y, term]);
        with(left, right).or_else(|| with(right, left))
    };
    let mut steps = Vec::new();
    for (result, node) in program.nodes.iter().enumerate().rev() {
        let (&Node::Apply(op, [a, b, c]), 1..) = (node, uses[result]) else { continue };
        let (opcode, operands): (_, &[Value]) = match op {
            Op::Add | Op::Subtract
                if let Some([x, y]) = inner(Op::Multiply, a)
                    && let Some([z, w]) = inner(Op::Multiply, b) =>
            {
                let opcode =
                    if op == Op::Add { Opcode::AddProducts } else { Opcode::SubtractProducts };
                (opcode, &[x, y, z, w])
            }
            Op::Multiply if let Some([x, y, z]) = multiply_add(a) => {
                (Opcode::MultiplyAddMultiply, &[x, y, z, b])
            }
            Op::Add if let Some([x, y]) = inner(Op::Multiply, a) => {
                (Opcode::MultiplyAdd, &[x, y, b])
            }
            Op::Add if let Some([x, y]) = inner(Op::Multiply, b) => {
                (Opcode::MultiplyAdd, &[x, y, a])
            }
            Op::Subtract if let Some([x, y]) = inner(Op::Multiply, a) => {
                (Opcode::MultiplySubtract, &[x, y, b])
            }
            Op::Subtract if let Some([x, y]) = inner(Op::Multiply, b) => {
                (Opcode::SubtractProduct, &[x, y, a])
            }
            Op::Select if let Some([x, y]) = inner(Op::Less, a) => {
                (Opcode::SelectIfLess, &[x, y, b, c])
            }
            Op::Min if let Some([x, low]) = inner(Op::Max, a) => (Opcode::Clamp, &[x, low, b]),
            Op::Multiply if let Some([x, y]) = inner(Op::Add, a) => {
                (Opcode::AddMultiply, &[x, y, b])
            }
            Op::Max if let Some([x, y]) = inner(Op::Multiply, b) => {
                (Opcode::MaxProduct, &[x, y, a])
            }
            Op::Less if let Some([x, y]) = inner(Op::Multiply, b) => {
                (Opcode::LessThanProduct, &[x, y, a])
            }
            Op::Sin if let Some([x, y, z]) = multiply_add(a) => (Opcode::Wave, &[x, y, z]),
            Op::Unit if let Some([x, y]) = inner(Op::Mix, a) => (Opcode::Random, &[x, y]),
            _ => (Opcode::Apply(op), node.operands()),
        };
        operands.iter().for_each(|operand| uses[operand.index()] += 1);
        steps.push(Step {
            opcode,
            operands: operands.iter().map(|it| it.index()).collect(),
            result,
        });
    }
    steps.reverse();
    (steps, uses)
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |locations: &[Location]| {
            locations.iter().map(Location::to_string).collect::<Vec<_>>().join(", ")
        };
        for (register, input) in self.supplied.iter().enumerate() {
            writeln!(f, "r{register} = {input:?}")?;
        }
        for Instruction { opcode, operands, arity, result } in &self.instructions {
            let opcode = match opcode {
                Opcode::Apply(op) => format!("{op:?}"),
                fused => format!("{fused:?}"),
            };
            writeln!(f, "{result} = {opcode}({})", list(&operands[..usize::from(*arity)]))?;
        }
        if self.outputs.iter().any(|&output| output != Location::NOWHERE) {
            writeln!(f, "give {}", list(&self.outputs))?;
        }
        Ok(())
    }
}
