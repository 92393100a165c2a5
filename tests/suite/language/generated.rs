//! Random programs, against a plain evaluator that shares nothing with the compiler.
//!
//! `MIZZLE_PROGRAMS=20000` runs more than the usual 240.

use mizzle::{Backend, Options, Spawn};

use crate::generator::{Dice, programs};
use crate::rig::{Rig, gpu, pack};

/// Programs that share one kernel.
const BATCH: usize = 24;
const PARTICLES: usize = 5;
const STEPS: usize = 3;

/// A value, and how far single precision may honestly be from it.
#[derive(Clone, Copy)]
struct Near(f64, f64);

/// `index`, `time`, the parameter `p`, and a program's two attributes.
type Inputs = [Near; 5];

enum Expr {
    Number(f64),
    Input(usize),
    Call(&'static Function, Vec<Expr>),
}

struct Function {
    /// With `$0` and so on for its operands.
    text: &'static str,
    value: fn(&[f64]) -> f64,
    /// What decides a jump: the result is in doubt where this may change sign.
    edge: fn(&[f64]) -> f64,
}

const fn smooth(text: &'static str, value: fn(&[f64]) -> f64) -> Function {
    Function { text, value, edge: |_| 1.0 }
}

fn whole_edge(x: f64) -> f64 {
    (x * std::f64::consts::PI).sin()
}

static FUNCTIONS: &[Function] = &[
    smooth("($0 + $1)", |x| x[0] + x[1]),
    smooth("($0 - $1)", |x| x[0] - x[1]),
    smooth("($0 * $1)", |x| x[0] * x[1]),
    smooth("($0 * $1 + $2)", |x| x[0] * x[1] + x[2]),
    smooth("($0 - $1 * $2)", |x| x[0] - x[1] * x[2]),
    smooth("(($0 + $1) * $2)", |x| (x[0] + x[1]) * x[2]),
    smooth("(-$0)", |x| -x[0]),
    smooth("abs($0)", |x| x[0].abs()),
    smooth("min($0, $1)", |x| x[0].min(x[1])),
    smooth("max($0, $1 * $2)", |x| x[0].max(x[1] * x[2])),
    smooth("clamp($0, $1, $2)", |x| x[0].max(x[1]).min(x[2])),
    smooth("mix($0, $1, $2)", |x| x[0] + (x[1] - x[0]) * x[2]),
    smooth("sqrt($0)", |x| x[0].max(0.0).sqrt()),
    smooth("exp(min($0, 2))", |x| x[0].min(2.0).exp()),
    smooth("log(abs($0) + 0.5)", |x| (x[0].abs() + 0.5).ln()),
    smooth("sin($0 * $1 + $2)", |x| (x[0] * x[1] + x[2]).sin()),
    smooth("cos($0)", |x| x[0].cos()),
    smooth("length(($0, $1))", |x| x[0].hypot(x[1])),
    smooth("dot(($0, $1, 1), ($2, 2, $3))", |x| x[0] * x[2] + x[1] * 2.0 + x[3]),
    smooth("cross(($0, $1, 1), ($2, 2, $3)).z", |x| x[0] * 2.0 - x[1] * x[2]),
    smooth("curve($0, -1: $1, 1: $2)", |x| {
        x[1] + (x[2] - x[1]) * (x[0].clamp(-1.0, 1.0) + 1.0) / 2.0
    }),
    smooth("thrice($0, $1)", |x| (0..3).fold(x[0], |sum, i| sum * 0.5 + x[1] * f64::from(i))),
    smooth("slope($0, $1)", |x| 2.0 * x[0] * x[1] + x[0].cos()),
    Function { text: "($0 / $1)", value: |x| x[0] / x[1], edge: |x| x[1] },
    Function { text: "atan2($0, $1)", value: |x| x[0].atan2(x[1]), edge: |x| x[0] },
    Function { text: "floor($0)", value: |x| x[0].floor(), edge: |x| whole_edge(x[0]) },
    Function { text: "round($0)", value: |x| x[0].round(), edge: |x| whole_edge(x[0] + 0.5) },
    Function { text: "($0 % 1.5)", value: |x| x[0] % 1.5, edge: |x| whole_edge(x[0] / 1.5) },
    Function { text: "sign($0)", value: |x| x[0].signum(), edge: |x| x[0] },
    Function { text: "step($0, $1)", value: |x| f64::from(x[1] > x[0]), edge: |x| x[0] - x[1] },
    Function {
        text: "(if $0 < $1 { $2 } else { $3 })",
        value: |x| if x[0] < x[1] { x[2] } else { x[3] },
        edge: |x| x[0] - x[1],
    },
    Function {
        text: "(if !(-$0 >= $1 * $2) { 1 } else { $3 })",
        value: |x| if -x[0] < x[1] * x[2] { 1.0 } else { x[3] },
        edge: |x| x[0] + x[1] * x[2],
    },
    Function {
        text: "(if $0 > 0 && $1 <= 1 || $2 > 0 { 2 } else { 3 })",
        value: |x| if x[0] > 0.0 && x[1] <= 1.0 || x[2] > 0.0 { 2.0 } else { 3.0 },
        edge: |x| x[0] * (x[1] - 1.0) * x[2],
    },
];

const TOP: &str = "param p = 0
    fn thrice(sum, by) { for i in 0..3 { sum = sum * 0.5 + by * i }; sum }
    fn slope(x, k) { gradient(x * x * k + sin(x), x) }\n";

impl Expr {
    fn random(dice: &mut Dice, depth: usize, inputs: usize) -> Self {
        match dice.below(if depth == 0 { 3 } else { 10 }) {
            0 => Self::Number([0.0, 1.0, -1.0, 0.37, 2.3, -1.71][dice.below(6)]),
            1 | 2 => Self::Input(dice.below(inputs)),
            _ => {
                let function = &FUNCTIONS[dice.below(FUNCTIONS.len())];
                Self::Call(
                    function,
                    function
                        .text
                        .matches('$')
                        .map(|_| Self::random(dice, depth - 1, inputs))
                        .collect(),
                )
            }
        }
    }

    fn text(&self, program: usize) -> String {
        match self {
            Self::Number(number) => format!("({number})"),
            Self::Input(0) => "(index * 0.73 - 1.3)".into(),
            Self::Input(input) => {
                ["time".into(), "p".into(), format!("a{program}"), format!("b{program}")][input - 1]
                    .clone()
            }
            Self::Call(function, operands) => (operands.iter().zip(0..)).fold(
                function.text.into(),
                |text: String, (operand, nth)| {
                    text.replace(&format!("${nth}"), &operand.text(program))
                },
            ),
        }
    }

    /// Tries each corner of the operands' doubts. The doubt is infinite near a jump.
    fn value(&self, inputs: &Inputs) -> Near {
        let (function, operands) = match self {
            Self::Number(number) => return Near(*number, 1e-6),
            Self::Input(input) => return inputs[*input],
            Self::Call(function, operands) => (function, operands),
        };
        let operands: Vec<_> = operands.iter().map(|operand| operand.value(inputs)).collect();
        let centre: Vec<_> = operands.iter().map(|near| near.0).collect();
        let (value, edge) = ((function.value)(&centre), (function.edge)(&centre));
        let mut doubt = 0f64;
        for corner in 0..1 << operands.len() {
            let moved = operands
                .iter()
                .zip(0..)
                .map(|(near, i)| near.0 + if corner >> i & 1 == 0 { near.1 } else { -near.1 });
            let moved: Vec<_> = moved.collect();
            let is_safe =
                (function.edge)(&moved) * edge > 1e-9 && operands.iter().all(|near| near.1 < 0.05);
            doubt = doubt.max(if is_safe {
                ((function.value)(&moved) - value).abs()
            } else {
                f64::INFINITY
            });
        }
        let size = centre.iter().fold(value.abs(), |size, x| size.max(x.abs()));
        Near(value, doubt + 2e-5 * (1.0 + size))
    }
}

/// Gives how many values were compared.
fn run_batch(seed: u64) -> usize {
    let mut dice = Dice(seed);
    let programs: Vec<_> =
        (0..BATCH).map(|_| [3, 3, 5, 5].map(|inputs| Expr::random(&mut dice, 3, inputs))).collect();
    let lines = |line: &dyn Fn(usize, [String; 4]) -> String| -> String {
        programs
            .iter()
            .enumerate()
            .map(|(n, program)| line(n, program.each_ref().map(|it| it.text(n))))
            .collect()
    };
    let text = format!(
        "{TOP} emitter e {{ burst = {PARTICLES}\n{} born {{\n{} }}\nupdate {{\n{} }} }}",
        lines(&|n, _| format!("attr a{n} = 0; attr b{n} = 0\n")),
        lines(&|n, [a, b, ..]| format!("a{n} = {a}; b{n} = {b}\n")),
        lines(&|n, [.., a, b]| format!("let next{n} = {a}; b{n} = {b}; a{n} = next{n}\n")),
    );
    let mut compared = 0;
    for (backend, vector_bits) in
        [(Backend::Gpu, 0), (Backend::Cpu, 128), (Backend::Cpu, 256), (Backend::Cpu, 512)]
    {
        let mut rig = Rig::on(
            gpu(),
            &pack(&text),
            Options { backend: Some(backend), vector_bits, ..Options::default() },
        );
        rig.start(Spawn::default().with("p", 0.61));
        for (particle, index) in rig.steps(STEPS as u32).particles("e").iter().zip(0..) {
            for (n, [born_a, born_b, a, b]) in programs.iter().enumerate() {
                let mut inputs =
                    [f64::from(index) * 0.73 - 1.3, 0.0, 0.61, 0.0, 0.0].map(|it| Near(it, 1e-6));
                (inputs[3], inputs[4]) = (born_a.value(&inputs), born_b.value(&inputs));
                for step in 0..STEPS {
                    inputs[1].0 = step as f64 / 60.0;
                    (inputs[3], inputs[4]) = (a.value(&inputs), b.value(&inputs));
                }
                for (Near(expected, doubt), (name, found)) in
                    inputs[3..].iter().zip(&particle.custom[n * 2..]).filter(|it| it.0.1 < 0.05)
                {
                    let found = found.components()[0];
                    let program = programs[n].each_ref().map(|it| it.text(n));
                    assert!(
                        (found - expected).abs() <= doubt * 2.0,
                        "seed {seed}, {backend} {vector_bits}, particle {index}: {name} is {found}, not {expected}, in {program:#?}"
                    );
                    compared += 1;
                }
            }
        }
    }
    compared
}

#[test]
fn generated_programs_give_what_a_plain_evaluator_does() {
    let programs = programs(240);
    let compared: usize = (0..programs / BATCH).map(|seed| run_batch(seed as u64)).sum();
    assert!(compared > programs * PARTICLES * 4, "only {compared} values were clear of a jump");
}
