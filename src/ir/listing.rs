//! An emitter's programs as text, for `mizzle explain --ir` and snapshots.

use std::fmt::Write;

use super::{
    Amounts, Code, Draw, DrawKind, Emitter, Event, Input, Kernel, Node, Program, ProgramKind, Type,
    print::{constant, snake_case},
};

impl Emitter {
    /// The name and the text of each of the emitter's programs. The emitter must be valid.
    pub fn listings(&self) -> Vec<(String, String)> {
        let mut amounts = Listing::new(self.amounts.program(), "");
        amounts.nodes(|_| None);
        let sites = (0..self.sites.len()).map(|site| format!("most children of emit {site}"));
        let names = Amounts::SETTINGS.into_iter().chain(["shortest life", "longest life"]);
        for (output, name) in names.map(String::from).chain(sites).enumerate() {
            amounts.outputs(&name, output..output + 1);
        }
        let programs = self.programs().into_iter();
        let programs = programs.map(|(kind, code)| (kind.to_string(), self.listing(kind, code)));
        [("amounts".into(), amounts.text)].into_iter().chain(programs).collect()
    }

    fn listing(&self, kind: ProgramKind, code: &Code) -> String {
        let mut listing = Listing::new(&code.program, "");
        let uniforms = code.uniforms.program();
        if !uniforms.outputs.is_empty() {
            let mut inner = Listing::new(uniforms, "    ");
            inner.nodes(|_| None);
            for index in 0..uniforms.outputs.len() {
                inner.outputs(&format!("uniform({index})"), index..index + 1);
            }
            listing.text = format!("for each instance {{\n{}}}\n", inner.text);
        }
        listing.nodes(|input| match input {
            Input::Column(column, _) => Some(self.columns[usize::from(column)].name.clone()),
            Input::Tunable(index, ty) => {
                let word = code.tunables[usize::from(index)];
                let number = f32::from_bits(word).into();
                Some(constant(ty, if ty == Type::Number { number } else { word.into() }))
            }
            _ => None,
        });
        match kind {
            ProgramKind::Born => listing.kernel(self, &self.born),
            ProgramKind::Update => {
                if let Some(update) = &self.update {
                    listing.kernel(self, update);
                }
            }
            ProgramKind::IsAlive => listing.in_order([("alive", 1)]),
            ProgramKind::Inspect => {
                let attributes = self.attributes.iter();
                let attributes = attributes.map(|(name, it)| (&**name, it.components().len()));
                listing.in_order([("alive", 1), ("index", 1)].into_iter().chain(attributes));
            }
            ProgramKind::Feed(draw) => listing.feed(&self.draws[draw]),
            ProgramKind::Vertex(draw) => listing.vertex(&self.draws[draw]),
            ProgramKind::Pixel(_) => listing.in_order([("color", 3), ("alpha", 1), ("glow", 3)]),
        }
        listing.text
    }
}

/// One program's text: a line for each node, then `out name = values` for each group of outputs.
struct Listing<'a> {
    program: &'a Program,
    indent: &'static str,
    text: String,
}

impl<'a> Listing<'a> {
    fn new(program: &'a Program, indent: &'static str) -> Self {
        Self { program, indent, text: String::new() }
    }

    /// `remark` may give a comment for an input.
    fn nodes(&mut self, remark: impl Fn(Input) -> Option<String>) {
        for (index, (node, ty)) in self.program.nodes.iter().zip(&self.program.types).enumerate() {
            write!(self.text, "{}v{index}: {ty} = {node}", self.indent).ok();
            if let Node::Input(input) = *node
                && let Some(remark) = remark(input)
            {
                write!(self.text, " // {remark}").ok();
            }
            self.text.push('\n');
        }
    }

    fn outputs(&mut self, name: &str, outputs: std::ops::Range<usize>) {
        let values: Vec<_> =
            self.program.outputs[outputs].iter().map(ToString::to_string).collect();
        writeln!(self.text, "{}out {name} = {}", self.indent, values.join(", ")).ok();
    }

    /// Names consecutive groups of outputs, from the first, by their names and widths.
    fn in_order<'n>(&mut self, groups: impl IntoIterator<Item = (&'n str, usize)>) {
        let mut start = 0;
        for (name, width) in groups {
            self.outputs(name, start..start + width);
            start += width;
        }
    }

    /// Names the outputs from `first` on as the next stage reads them, counting from `base`.
    fn carried(&mut self, first: usize, base: usize) {
        for output in first..self.program.outputs.len() {
            self.outputs(&format!("carried({})", output - base), output..output + 1);
        }
    }

    fn feed(&mut self, draw: &Draw) {
        let start = [("center", 3), ("shown", 1), ("strand", 1)];
        if draw.key.kind == DrawKind::Light {
            self.in_order(start.into_iter().chain([("size", 1), ("color", 3)]));
        } else {
            self.in_order(start);
            self.carried(start.iter().map(|(_, width)| width).sum(), 0);
        }
    }

    fn vertex(&mut self, draw: &Draw) {
        let fields: Vec<_> = draw.fields.iter().map(|it| (snake_case(it), it.width())).collect();
        self.in_order(fields.iter().map(|(name, width)| (&**name, *width)));
        self.carried(draw.field_words(), draw.field_words());
    }

    fn kernel(&mut self, emitter: &Emitter, kernel: &Kernel) {
        if kernel.guarded {
            self.outputs("guard", 0..1);
        }
        for &(column, output) in &kernel.stores {
            self.outputs(&emitter.columns[usize::from(column)].name, output..output + 1);
        }
        if let Some(outputs) = &kernel.trail {
            self.outputs("trail", outputs.clone());
        }
        for event in &kernel.events {
            match event {
                Event::Emit { site, outputs } => {
                    self.outputs(&format!("emit {site}"), outputs.clone())
                }
                Event::Signal { name, outputs } => {
                    self.outputs(&format!("signal {name:?}"), outputs.clone())
                }
            }
        }
        for deposit in &kernel.deposits {
            self.outputs(&format!("deposit in grid {}", deposit.grid), deposit.outputs.clone());
        }
        if let Some(output) = kernel.reborn {
            self.outputs("reborn", output..output + 1);
        }
    }
}
