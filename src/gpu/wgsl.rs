//! Writes programs as WGSL, with one `let` for each node.
//!
//! No name from an effect's text reaches a shader.

use std::fmt::Write;

use crate::ir::{Births, Code, Emitter, Grid, Input, Node, Op, Type, Value, ViewInput, word};

/// Appends a line to a `String`.
macro_rules! line {
    ($text:expr, $($format:tt)*) => {{
        use std::fmt::Write as _;
        writeln!($text, $($format)*).ok();
    }};
}
pub(crate) use line;

/// The vector and the component that hold word `index` of an array of four-word vectors.
pub fn component(index: usize) -> (usize, char) {
    (index / 4, ['x', 'y', 'z', 'w'][index % 4])
}

/// A `u32` expression read as `ty`.
pub fn from_word(ty: Type, word: &str) -> String {
    match ty {
        Type::Number => format!("bitcast<f32>({word})"),
        Type::Whole => word.into(),
        Type::Bool => format!("({word} != 0u)"),
    }
}

/// The constants of `shaders/generated.wgsli`.
pub fn storage_constants(emitter: &Emitter) -> String {
    let (column, rows) = emitter.trail.map_or((0, 1), |trail| (trail.first_column, trail.rows));
    format!(
        "const COLUMNS = {}u;\nconst EMITTED = {};\nconst TRAIL_COLUMN = {column}u;\nconst TRAIL_ROWS = {rows}u;\n{}",
        emitter.columns.len(),
        matches!(emitter.births, Births::Emitted { .. }),
        grid_constants(),
    )
}

/// Those of the [`storage_constants`] that are the same for every emitter.
pub fn grid_constants() -> String {
    format!("const GRID_PRECISION = {:?}f;\n", Grid::PRECISION)
}

/// A program to be written as the body of a function.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub code: &'a Code,
    /// The index of the program's first tunable in `params.tunables`.
    pub first_tunable: usize,
    /// The index of its first steady uniform among the instance's, and of its first ticking one.
    pub first_steady: usize,
    pub first_ticking: usize,
    /// Gives the expression for an [`Input::Carried`]. Only a draw's programs have any.
    pub carried: &'a dyn Fn(usize, Type) -> Option<String>,
    /// Whether it runs in a fragment shader, where derivatives choose a texture's mip level.
    pub per_pixel: bool,
    /// Whether a column is left unread when a uniform that it is multiplied by is 0.
    pub skips_columns: bool,
}

impl<'a> Body<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self {
            code,
            first_tunable: 0,
            first_steady: 0,
            first_ticking: 0,
            carried: &|_, _| None,
            per_pixel: false,
            skips_columns: false,
        }
    }

    /// For a program whose tunables and uniforms are stored after those of `earlier`.
    pub fn after(self, earlier: &Code) -> Self {
        Self {
            first_tunable: earlier.tunables.len(),
            first_steady: earlier.uniforms.steady().outputs.len(),
            first_ticking: earlier.uniforms.ticking().outputs.len(),
            ..self
        }
    }

    pub fn output(&self, output: usize) -> Value {
        self.code.program.outputs[output]
    }

    /// An output as a `u32` to store. Infinity and NaN become 0.
    pub fn word(&self, output: usize) -> String {
        let value = self.output(output);
        match self.code.program.types[value.index()] {
            Type::Number => format!("finite({value})"),
            Type::Whole => value.to_string(),
            Type::Bool => format!("u32({value})"),
        }
    }

    /// `width` outputs from `first` on, as an `f32` or a vector.
    pub fn numbers(&self, first: usize, width: usize) -> String {
        let parts: Vec<_> =
            (first..first + width).map(|output| self.output(output).to_string()).collect();
        if width == 1 { parts.concat() } else { format!("vec{width}f({})", parts.join(", ")) }
    }

    /// Writes every node. With `guarded`, the function returns as soon as the first output is false.
    ///
    /// Fails on an input that planning should have replaced.
    pub fn write(&self, text: &mut String, guarded: bool) -> Result<(), String> {
        let program = &self.code.program;
        for (index, node) in program.nodes.iter().enumerate() {
            write!(text, "    let v{index} = ").ok();
            match *node {
                Node::Constant(ty, bits) | Node::Literal(ty, bits) => {
                    line!(text, "{};", constant(ty, f64::from_bits(bits)))
                }
                Node::Input(input) => line!(text, "{};", self.input(input)?),
                Node::Apply(op, operands) => line!(text, "{};", self.operation(op, operands)),
            }
            if guarded && self.output(0).index() == index {
                line!(text, "    if !v{index} {{ return; }}");
            }
        }
        Ok(())
    }

    fn input(&self, input: Input) -> Result<String, String> {
        let unsupported = || format!("internal error: a shader cannot read the input {input:?}");
        Ok(match input {
            Input::Index => "slot.index".into(),
            Input::Generation => "origin.generation".into(),
            Input::Sibling => "origin.sibling".into(),
            Input::TrailPoint => "f32(slot.point)".into(),
            Input::Parent(index, ty) => from_word(ty, &format!("payload(origin, {index}u)")),
            Input::Column(column, ty) => from_word(ty, &format!("column(slot, {column}u)")),
            Input::Tunable(index, ty) => {
                let (row, part) = component(self.first_tunable + usize::from(index));
                from_word(ty, &format!("params.tunables[{row}].{part}"))
            }
            Input::Uniform(index, ty) => {
                let (index, steady) =
                    (usize::from(index), self.code.uniforms.steady().outputs.len());
                if index < steady {
                    let (row, part) = component(self.first_steady + index);
                    from_word(ty, &format!("table[slot.steady + {row}u].{part}"))
                } else {
                    let (row, part) = component(self.first_ticking + index - steady);
                    from_word(ty, &format!("ticking(slot, {row}u).{part}"))
                }
            }
            Input::Carried(index, ty) => {
                (self.carried)(index.into(), ty).ok_or_else(unsupported)?
            }
            Input::View(ViewInput::Eye(axis)) => format!("view.eye[{axis}]"),
            Input::View(ViewInput::Forward(axis)) => format!("view.forward[{axis}]"),
            Input::View(ViewInput::PixelBase) => "view.pixel_base".into(),
            Input::View(ViewInput::PixelSlope) => "view.pixel_slope".into(),
            Input::Corner(axis) => format!("corner[{axis}]"),
            Input::Uv(axis) => format!("uv[{axis}]"),
            Input::Normal(axis) => format!("normal[{axis}]"),
            Input::Now(_)
            | Input::AtBirth(_)
            | Input::Attribute(_)
            | Input::Key
            | Input::BirthNumber
            | Input::Nth
            | Input::Along => return Err(unsupported()),
        })
    }

    /// The product as a call of `scaled_column`, if it is a column times a uniform.
    fn scaled(&self, value: Value, factor: Value) -> Option<String> {
        match [value, factor].map(|it| self.code.program.nodes[it.index()]) {
            [Node::Input(Input::Column(column, _)), Node::Input(Input::Uniform(..))]
                if self.skips_columns =>
            {
                Some(format!("scaled_column(slot, {column}u, {factor})"))
            }
            _ => None,
        }
    }

    fn operation(&self, op: Op, [a, b, c]: [Value; 3]) -> String {
        match op {
            Op::Multiply if let Some(product) = self.scaled(a, b).or(self.scaled(b, a)) => product,
            Op::Negate => format!("-{a}"),
            Op::Abs => format!("abs({a})"),
            Op::Floor => format!("floor({a})"),
            Op::Round => format!("round({a})"),
            Op::Sqrt => format!("sqrt(max({a}, 0.0))"),
            Op::Exp2 => format!("exp2(clamp({a}, -126.0, 126.0))"),
            Op::Log2 => format!("log2(max({a}, 1.17549435e-38))"),
            Op::Sin => format!("sin(wrap_angle({a}))"),
            Op::Cos => format!("cos(wrap_angle({a}))"),
            Op::Add | Op::WholeAdd => format!("{a} + {b}"),
            Op::Subtract | Op::WholeSubtract => format!("{a} - {b}"),
            Op::Multiply | Op::WholeMultiply => format!("{a} * {b}"),
            Op::Divide => format!("divide({a}, {b})"),
            Op::Min => format!("min({a}, {b})"),
            Op::Max => format!("max({a}, {b})"),
            Op::Atan2 => format!("safe_atan2({a}, {b})"),
            Op::Less => format!("{a} < {b}"),
            Op::LessOrEqual => format!("{a} <= {b}"),
            Op::Equal | Op::WholeEqual => format!("{a} == {b}"),
            Op::Not => format!("!{a}"),
            Op::And => format!("{a} & {b}"),
            Op::Or => format!("{a} | {b}"),
            Op::Select => format!("select({c}, {b}, {a})"),
            Op::Mix => format!("hash({a}, {b})"),
            Op::Unit => format!("unit({a})"),
            Op::Bits => format!("bits_of({a})"),
            Op::ToNumber => format!("f32(bitcast<i32>({a}))"),
            Op::ToWhole => format!("bitcast<u32>(i32({a}))"),
            Op::Fetch => format!("fetch({a})"),
            Op::LoadTrail(axis) => {
                format!("bitcast<f32>(column(slot, trail_column({a}, {axis}u)))")
            }
            Op::Sample { texture: it, channel } if self.per_pixel => {
                format!("textureSample(image{it}, sampler{it}, vec2f({a}, {b}))[{channel}]")
            }
            Op::Sample { texture: it, channel } => {
                format!(
                    "textureSampleLevel(image{it}, sampler{it}, vec2f({a}, {b}), 0.0)[{channel}]"
                )
            }
            Op::Bind(_) | Op::Position(_) => a.to_string(),
        }
    }
}

fn constant(ty: Type, value: f64) -> String {
    match ty {
        Type::Number => format!("{:?}f", f32::from_bits(word(ty, value))),
        Type::Whole => format!("{}u", word(ty, value)),
        Type::Bool => (value != 0.0).to_string(),
    }
}
