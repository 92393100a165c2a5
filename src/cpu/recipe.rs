//! A program as register code: operations fused, registers reused, results written in place.

use std::fmt;

use smallvec::SmallVec;

use super::instruction::{Action, Instruction, Place, Space};
use crate::ir::{Code, Input, Kernel, Node, Op, Program, Type, Value, word};

pub struct Recipe {
    pub instructions: Vec<Instruction>,
    /// Constants and tunables.
    pub words: Vec<u32>,
    /// The first registers, which the caller fills.
    pub supplied: Vec<Input>,
    pub registers: usize,
    pub outputs: Vec<Place>,
    pub output_types: Vec<Type>,
    /// The columns of numbers that it writes.
    pub written: Vec<u16>,
}

/// An instruction before its values have places.
struct Step {
    action: Action,
    operands: SmallVec<[usize; 4]>,
    result: usize,
}

impl Recipe {
    /// A recipe that leaves the particles as they are.
    pub fn reading(code: &Code) -> Self {
        let outputs = code.program.outputs.iter().map(|output| Some(output.index()));
        Self::new(code, outputs.collect(), Vec::new())
    }

    /// A recipe that also stores. The guard is left out: a dead lane costs no more than a test.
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
        let mut places = recipe.place_leaves(program, &uses);

        // What is only stored goes last, where it can overwrite its column.
        steps.sort_by_key(|step| {
            uses[step.result] == 1 && stores.iter().any(|it| it.1 == step.result)
        });
        let stored: Vec<_> = stores.iter().map(|it| Some(Place::column(it.0))).collect();
        for value in outputs.iter_mut().flatten().chain(stores.iter_mut().map(|it| &mut it.1)) {
            if stored.contains(&places[*value]) {
                steps.insert(
                    0,
                    Step {
                        action: Action::Copy,
                        operands: [*value][..].into(),
                        result: places.len(),
                    },
                );
                *value = places.len();
                places.push(None);
            }
        }
        for (column, value) in stores {
            let reads_old = |step: &Step| {
                step.operands.iter().any(|&it| places[it] == Some(Place::column(column)))
            };
            let made = steps
                .iter()
                .position(|step| step.result == value)
                .filter(|_| places[value].is_none());
            if made.is_some_and(|made| !steps[made + 1..].iter().any(reads_old)) {
                places[value] = Some(Place::column(column));
            } else {
                steps.push(Step {
                    action: Action::Copy,
                    operands: [value][..].into(),
                    result: places.len(),
                });
                places.push(Some(Place::column(column)));
            }
        }
        recipe.allocate(&steps, &outputs, places);
        recipe
    }

    fn place_leaves(&mut self, program: &Program, uses: &[u32]) -> Vec<Option<Place>> {
        let place = |(node, &uses): (&Node, &u32)| match *node {
            Node::Constant(ty, bits) | Node::Literal(ty, bits) => {
                self.words.push(word(ty, f64::from_bits(bits)));
                Some(Place::new(Space::Number, self.words.len() - 1))
            }
            Node::Input(Input::Tunable(place, _)) => Some(Place::new(Space::Number, place.into())),
            Node::Input(Input::Uniform(place, _)) => Some(Place::new(Space::Uniform, place.into())),
            Node::Input(Input::Column(column, _)) => Some(Place::column(column)),

            Node::Input(input) if uses > 0 => {
                self.supplied.push(input);
                Some(Place::new(Space::Register, self.supplied.len() - 1))
            }
            _ => None,
        };
        program.nodes.iter().zip(uses).map(place).collect()
    }

    fn allocate(
        &mut self,
        steps: &[Step],
        outputs: &[Option<usize>],
        mut places: Vec<Option<Place>>,
    ) {
        let mut last_use = vec![0; places.len()];
        for (position, step) in steps.iter().enumerate() {
            step.operands.iter().for_each(|&operand| last_use[operand] = position);
        }
        outputs.iter().flatten().for_each(|&output| last_use[output] = usize::MAX);
        let mut free = Vec::new();
        self.registers = self.supplied.len();
        for (position, step) in steps.iter().enumerate() {
            let operand = |i: usize| {
                places[*step.operands.get(i).unwrap_or(&step.operands[0])].unwrap_or(Place::NOWHERE)
            };
            let operands = std::array::from_fn(operand);
            for (&value, place) in step.operands.iter().zip(operands) {
                if last_use[value] == position
                    && place.space == Space::Register
                    && !free.contains(&place)
                {
                    free.push(place);
                }
            }
            let result = *places[step.result].get_or_insert_with(|| {
                free.pop().unwrap_or_else(|| {
                    self.registers += 1;
                    Place::new(Space::Register, self.registers - 1)
                })
            });
            self.instructions.push(Instruction {
                action: step.action,
                operands,
                arity: step.operands.len() as u8,
                result,
            });
        }
        self.outputs = outputs
            .iter()
            .map(|output| output.and_then(|it| places[it]).unwrap_or(Place::NOWHERE))
            .collect();
    }
}

/// The steps that `roots` need, and how often each value is used. An operation with one user is
/// folded into it where one instruction does both.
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
        let (action, operands): (_, &[Value]) = match op {
            Op::Add | Op::Subtract
                if let Some([x, y]) = inner(Op::Multiply, a)
                    && let Some([z, w]) = inner(Op::Multiply, b) =>
            {
                let action =
                    if op == Op::Add { Action::AddProducts } else { Action::SubtractProducts };
                (action, &[x, y, z, w])
            }
            Op::Multiply if let Some([x, y, z]) = multiply_add(a) => {
                (Action::MultiplyAddMultiply, &[x, y, z, b])
            }
            Op::Add if let Some([x, y]) = inner(Op::Multiply, a) => {
                (Action::MultiplyAdd, &[x, y, b])
            }
            Op::Add if let Some([x, y]) = inner(Op::Multiply, b) => {
                (Action::MultiplyAdd, &[x, y, a])
            }
            Op::Subtract if let Some([x, y]) = inner(Op::Multiply, a) => {
                (Action::MultiplySubtract, &[x, y, b])
            }
            Op::Subtract if let Some([x, y]) = inner(Op::Multiply, b) => {
                (Action::SubtractProduct, &[x, y, a])
            }
            Op::Select if let Some([x, y]) = inner(Op::Less, a) => {
                (Action::SelectIfLess, &[x, y, b, c])
            }
            Op::Min if let Some([x, low]) = inner(Op::Max, a) => (Action::Clamp, &[x, low, b]),
            Op::Multiply if let Some([x, y]) = inner(Op::Add, a) => {
                (Action::AddMultiply, &[x, y, b])
            }
            Op::Max if let Some([x, y]) = inner(Op::Multiply, b) => {
                (Action::MaxProduct, &[x, y, a])
            }
            Op::Less if let Some([x, y]) = inner(Op::Multiply, b) => {
                (Action::LessThanProduct, &[x, y, a])
            }
            Op::Sin if let Some([x, y, z]) = multiply_add(a) => (Action::Wave, &[x, y, z]),
            Op::Unit if let Some([x, y]) = inner(Op::Mix, a) => (Action::Random, &[x, y]),
            _ => (Action::Apply(op), node.operands()),
        };
        operands.iter().for_each(|operand| uses[operand.index()] += 1);
        steps.push(Step {
            action,
            operands: operands.iter().map(|it| it.index()).collect(),
            result,
        });
    }
    steps.reverse();
    (steps, uses)
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |places: &[Place]| places.iter().map(Place::to_string).collect::<Vec<_>>().join(", ");
        for (register, input) in self.supplied.iter().enumerate() {
            writeln!(f, "r{register} = {input:?}")?;
        }
        for Instruction { action, operands, arity, result } in &self.instructions {
            let action = match action {
                Action::Apply(op) => format!("{op:?}"),
                fused => format!("{fused:?}"),
            };
            writeln!(f, "{result} = {action}({})", list(&operands[..usize::from(*arity)]))?;
        }
        if self.outputs.iter().any(|&output| output != Place::NOWHERE) {
            writeln!(f, "give {}", list(&self.outputs))?;
        }
        Ok(())
    }
}
