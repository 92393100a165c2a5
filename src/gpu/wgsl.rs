//! Programs as WGSL statements, one `let` a node. No name from an effect's text reaches a shader.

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

/// One of a vector's components, and which vector, for a word's place in an array of them.
pub fn component(place: usize) -> (usize, char) {
    (place / 4, ['x', 'y', 'z', 'w'][place % 4])
}

/// A `u32` expression read as `ty`.
pub fn from_word(ty: Type, word: &str) -> String {
    match ty {
        Type::Number => format!("bitcast<f32>({word})"),
        Type::Whole => word.into(),
        Type::Bool => format!("({word} != 0u)"),
    }
}

/// The constants that hand-written shaders need to know of an emitter's storage.
pub fn storage_constants(emitter: &Emitter) -> String {
    let (column, rows) = emitter.trail.map_or((0, 1), |trail| (trail.first_column, trail.rows));
    format!(
        "const COLUMNS = {}u;\nconst EMITTED = {};\nconst TRAIL_COLUMN = {column}u;\nconst TRAIL_ROWS = {rows}u;\n{}",
        emitter.columns.len(),
        matches!(emitter.births, Births::Emitted { .. }),
        grid_constants(),
    )
}

pub fn grid_constants() -> String {
    format!("const GRID_PRECISION = {:?}f;\n", Grid::PRECISION)
}

/// A program, with where its data is.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub code: &'a Code,
    /// The place of its first tunable in the call, and of its first uniform in the record.
    pub first_tunable: usize,
    pub first_uniform: usize,
    /// Spells a value from the stage before.
    pub carried: &'a dyn Fn(usize, Type) -> String,
    /// Whether it runs for a pixel, where a texture can choose its own level.
    pub per_pixel: bool,
    /// Whether a column is left unread when a uniform that it is multiplied by is 0.
    pub skips_columns: bool,
}

impl<'a> Body<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self {
            code,
            first_tunable: 0,
            first_uniform: 0,
            carried: &|_, _| String::new(),
            per_pixel: false,
            skips_columns: false,
        }
    }

    /// For a program whose data follows that of `earlier`.
    pub fn after(self, earlier: &Code) -> Self {
        Self {
            first_tunable: earlier.tunables.len(),
            first_uniform: earlier.uniforms.len(),
            ..self
        }
    }

    pub fn output(&self, output: usize) -> Value {
        self.code.program.outputs[output]
    }

    /// An output as a `u32` that is fit to be stored.
    pub fn word(&self, output: usize) -> String {
        let value = self.output(output);
        match self.code.program.types[value.index()] {
            Type::Number => format!("finite({value})"),
            Type::Whole => value.to_string(),
            Type::Bool => format!("u32({value})"),
        }
    }

    /// Outputs as a number or a vector.
    pub fn numbers(&self, first: usize, width: usize) -> String {
        let parts: Vec<_> =
            (first..first + width).map(|output| self.output(output).to_string()).collect();
        if width == 1 { parts.concat() } else { format!("vec{width}f({})", parts.join(", ")) }
    }

    /// Writes every node. With `guarded`, it returns as soon as the first output is false.
    pub fn write(&self, text: &mut String, guarded: bool) {
        let program = &self.code.program;
        for (index, node) in program.nodes.iter().enumerate() {
            write!(text, "    let v{index} = ").ok();
            match *node {
                Node::Constant(ty, bits) | Node::Literal(ty, bits) => {
                    line!(text, "{};", constant(ty, f64::from_bits(bits)))
                }
                Node::Input(input) => line!(text, "{};", self.input(input)),
                Node::Apply(op, operands) => line!(text, "{};", self.operation(op, operands)),
            }
            if guarded && self.output(0).index() == index {
                line!(text, "    if !v{index} {{ return; }}");
            }
        }
    }

    fn input(&self, input: Input) -> String {
        match input {
            Input::Index => "spot.index".into(),
            Input::Generation => "origin.generation".into(),
            Input::Sibling => "origin.sibling".into(),
            Input::TrailPoint => "f32(spot.point)".into(),
            Input::Parent(place, ty) => from_word(ty, &format!("payload(origin, {place}u)")),
            Input::Column(column, ty) => from_word(ty, &format!("column(spot, {column}u)")),
            Input::Tunable(place, ty) => {
                let (row, part) = component(self.first_tunable + usize::from(place));
                from_word(ty, &format!("params.tunables[{row}].{part}"))
            }
            Input::Uniform(place, ty) => {
                let (row, part) = component(self.first_uniform + usize::from(place));
                from_word(ty, &format!("table[spot.record + {row}u].{part}"))
            }
            Input::Carried(place, ty) => (self.carried)(place.into(), ty),
            Input::View(ViewInput::Eye(axis)) => format!("view.eye[{axis}]"),
            Input::View(ViewInput::Forward(axis)) => format!("view.forward[{axis}]"),
            Input::View(ViewInput::PixelBase) => "view.pixel_base".into(),
            Input::View(ViewInput::PixelSlope) => "view.pixel_slope".into(),
            Input::Corner(axis) => format!("corner[{axis}]"),
            Input::Uv(axis) => format!("uv[{axis}]"),
            Input::Normal(axis) => format!("normal[{axis}]"),
            // Planning replaces the others.
            other => constant(other.ty(), 0.0),
        }
    }

    fn scaled(&self, value: Value, factor: Value) -> Option<String> {
        match [value, factor].map(|it| self.code.program.nodes[it.index()]) {
            [Node::Input(Input::Column(column, _)), Node::Input(Input::Uniform(..))]
                if self.skips_columns =>
            {
                Some(format!("scaled_column(spot, {column}u, {factor})"))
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
            Op::Sin => format!("sin(one_turn({a}))"),
            Op::Cos => format!("cos(one_turn({a}))"),
            Op::Add | Op::WholeAdd => format!("{a} + {b}"),
            Op::Subtract | Op::WholeSubtract => format!("{a} - {b}"),
            Op::Multiply | Op::WholeMultiply => format!("{a} * {b}"),
            Op::Divide => format!("divide({a}, {b})"),
            Op::Min => format!("min({a}, {b})"),
            Op::Max => format!("max({a}, {b})"),
            Op::Atan2 => format!("angle_of({a}, {b})"),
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
                format!("bitcast<f32>(column(spot, trail_column({a}, {axis}u)))")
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
