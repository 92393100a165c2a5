//! What a name means where it stands.

use super::{
    Checked, Checker, Code, LIBRARY_MODULE, Part, Reported, particle::FIRST_ATTRIBUTE, term::Term,
};
use crate::{
    compile::{
        Builtin, BuiltinKind,
        lowered::{VELOCITY, triple},
        modules::LIBRARY,
    },
    diagnostic::{Hint, Span, suggestion},
    ir::{DrawKind, Input, InstanceInput, Op, Type, Value, ViewInput},
    syntax::tree::Name,
};

pub fn is_attribute(name: &str) -> bool {
    Builtin::find(name).is_some_and(|builtin| {
        matches!(builtin.kind, BuiltinKind::Attribute | BuiltinKind::Identity)
    })
}

/// What to write in place of a name from another particle system.
fn usual_name(name: &str) -> Option<Hint> {
    let advice = match name {
        "lifetime" | "lifespan" => return Some(Hint::did_you_mean(name, "life")),
        "opacity" => return Some(Hint::did_you_mean(name, "alpha")),
        "pos" => return Some(Hint::did_you_mean(name, "position")),
        "vel" => return Some(Hint::did_you_mean(name, "velocity")),
        "speed" => "a particle has a `velocity`, and its speed is `length(velocity)`",
        "radius" | "width" => "a particle has a `size`, which is its full width",
        "intensity" | "brightness" => "multiply the `color`, which may exceed 1",
        "red" | "green" | "blue" | "white" | "black" | "yellow" | "orange" => {
            "a colour is written as in `#ff8033`"
        }
        "up" | "down" => "up is `(0, 1, 0)`, and down `(0, -1, 0)`",
        "texture" => "read one in `shade`: `color *= sample(\"a.png\", uv)`",
        _ => return None,
    };
    Some(advice.into())
}

impl<'a> Checker<'a> {
    /// The modules whose names are visible in the current frame, nearest first. The library is not
    /// among them.
    pub(super) fn visible_modules(&self) -> impl Iterator<Item = usize> + use<'a> {
        let own = self.frame().module;
        std::iter::once(own).chain(self.module(own).uses.iter().copied())
    }

    fn find_global(&self, name: &str) -> Option<(usize, usize)> {
        self.visible_modules().find_map(|module| Some((module, self.module(module).value(name)?)))
    }

    fn find_local(&self, name: &str) -> Option<usize> {
        self.scope.find(name, self.frame().first_cell)
    }

    /// The cell of an attribute or an emitter's `let`, and whether it is a `let`. No function sees
    /// the `let`s, and the library does not see custom attributes.
    fn find_own(&self, name: &str) -> Option<(usize, bool)> {
        let cell = *self.particle.cells.get(name)?;
        let is_fixed = self.particle.attributes[cell - FIRST_ATTRIBUTE].is_fixed;
        let hidden = if is_fixed { self.frames.len() > 1 } else { self.in_library() };
        (!hidden).then_some((cell, is_fixed))
    }

    pub(super) fn read(&mut self, name: &str, span: Span) -> Checked<Term> {
        if let Some(cell) = self.find_local(name) {
            return self.scope.get(cell);
        }
        if is_attribute(name) {
            return self.read_attribute(name, span);
        }
        if let Some((cell, is_fixed)) = self.find_own(name) {
            let term = self.scope.get(cell)?;
            if !is_fixed || !term.values().iter().all(|&value| self.graph.is_uniform(value)) {
                self.needs_particle(name, span)?;
            }
            return Ok(term);
        }
        if let Some((module, item)) = self.find_global(name) {
            return self.global(module, item, span);
        }
        if let Some(&cell) = self.particle.draw_cells.get(name) {
            return self.scope.get(cell);
        }
        if !self.in_library()
            && let Some(&emitter) = self.emitter_names.get(name)
            && LIBRARY.value(name).is_none()
            && Builtin::find(name).is_none_or(|builtin| builtin.kind != BuiltinKind::Input)
        {
            return Ok(Term::Emitter(emitter));
        }
        if let Some(item) = LIBRARY.value(name) {
            return self.global(LIBRARY_MODULE, item, span);
        }
        match Builtin::find(name) {
            Some(builtin) if builtin.kind == BuiltinKind::Input => {
                self.built_in(builtin.name, span)
            }
            None if name == "_velocity_before" && self.in_library() => {
                if self.part != Part::Update {
                    return self.read_attribute("velocity", span);
                }
                Ok(self
                    .graph
                    .inputs(|axis| Input::Attribute(VELOCITY as u16 + u16::from(axis)))
                    .into())
            }
            _ => Err(self.unknown(name, span)),
        }
    }

    /// The cell that an assignment to `target` changes.
    pub(super) fn writable(&mut self, target: &Name) -> Checked<usize> {
        let (name, span) = (&*target.text, target.span);
        if let Some(cell) = self.find_local(name).or(self.particle.draw_cells.get(name).copied()) {
            return Ok(cell);
        }
        let kind = Builtin::find(name).map(|builtin| builtin.kind);
        let copy = format!("copy it to change it: `let my_{name} = {name}`");
        let (message, hint) = match (self.find_own(name), kind) {
            (_, Some(BuiltinKind::Identity)) => (format!("`{name}` is read-only"), copy),
            _ if name == "angle" && self.particle.draw == Some(DrawKind::Mesh) => (
                "`angle` does not turn a mesh".into(),
                "write `rotation = (0, 1, 0) * angle`, with the axis that you want".into(),
            ),
            _ if name == "age" && self.part != Part::Born => {
                ("`age` can be set only in `born`".into(), "change `life`, or call `die()`".into())
            }
            (_, Some(BuiltinKind::Attribute)) | (Some((_, false)), _) => {
                self.needs_particle(name, span)?;
                return Ok(self.particle.cells[name]);
            }
            (Some(_), _) => (
                format!("`{name}` is fixed for each particle's life"),
                format!("declare it with `attr {name} = ...` to change it"),
            ),
            _ if self.find_global(name).is_some() || kind == Some(BuiltinKind::Input) => {
                (format!("`{name}` is shared, so a particle cannot change it"), copy)
            }
            _ => return Err(self.unknown(name, span)),
        };
        Err(self.fail_with(Code::Misplaced, span, message, hint))
    }

    /// Refuses a new name that would hide an attribute.
    pub(super) fn check_new_name(&mut self, name: &Name) -> Checked<()> {
        let text = &name.text;
        if !is_attribute(text) && !matches!(self.find_own(text), Some((_, false))) {
            return Ok(());
        }
        let assignable = self.part.has_particle() && self.particle.cells.contains_key(&**text);
        let hint = if assignable && self.part != Part::Declaration {
            format!("write `{text} = ...` to set it, or choose another name")
        } else {
            format!("choose another name, such as `my_{text}`")
        };
        Err(self.fail_with(
            Code::Duplicate,
            name.span,
            format!("`{text}` is already an attribute"),
            hint,
        ))
    }

    fn unknown(&mut self, name: &str, span: Span) -> Reported {
        if let Some(builtin) = Builtin::find(name) {
            let kinds = builtin.draws().collect::<Vec<_>>().join("`, `");
            let hint = match builtin.kind {
                BuiltinKind::Setting => "a setting stands directly inside the emitter, and cannot be read; to share its value, name that with `let`".into(),
                _ if !self.particle.draw.is_some_and(|kind| builtin.belongs_to(kind)) => match &*kinds
                {
                    "" => "it belongs in a `draw`".into(),
                    "mesh" => "it belongs in a `draw mesh`; every particle has a `size` and an `angle`".into(),
                    kinds => format!("it belongs in a `draw` of `{kinds}`"),
                },
                _ => format!("it is fixed for the draw: write `{name} = ...` directly inside it"),
            };
            return self.fail_with(
                Code::Misplaced,
                span,
                format!("`{name}` cannot be used here"),
                hint,
            );
        }
        if self.find_function(name).is_some() {
            let hint = format!("call it: `{name}(...)`");
            return self.fail_with(Code::Type, span, format!("`{name}` is a function"), hint);
        }
        let words = [BuiltinKind::Attribute, BuiltinKind::Identity, BuiltinKind::Input]
            .into_iter()
            .flat_map(Builtin::all);
        let of_draw =
            Builtin::all(BuiltinKind::DrawSetting).chain(Builtin::all(BuiltinKind::DrawAttribute));
        let of_draw = self.part.draws().then_some(of_draw).into_iter().flatten();
        let modules = self.visible_modules().chain([LIBRARY_MODULE]);
        let known = (words.chain(of_draw).map(|builtin| builtin.name))
            .chain(self.scope.names(self.frame().first_cell))
            .chain(self.particle.cells.keys().chain(self.emitter_names.keys()).copied())
            .chain(modules.flat_map(|module| self.module(module).value_names()));
        let hint = usual_name(name).or_else(|| suggestion(name, known)).unwrap_or_else(|| {
            let shared = if self.part.has_particle() {
                ", directly in the emitter if two blocks share it"
            } else {
                ""
            };
            format!("declare it first: `let {name} = ...`{shared}").into()
        });
        self.fail_with(Code::UnknownName, span, format!("unknown name `{name}`"), hint)
    }

    fn built_in(&mut self, name: &'static str, span: Span) -> Checked<Term> {
        let is_strip = self.particle.draw.is_some_and(DrawKind::is_strip);
        let has_view = self.part.draws() && self.particle.draw != Some(DrawKind::Light);
        let (allowed, allowed_in) = match name {
            "parent" => (
                matches!(self.part, Part::Born | Part::Declaration),
                "`born`, or keep it: `attr from = parent.index`",
            ),
            "camera" | "pixel" => (has_view, "a `draw` other than `light`"),
            "along" => (is_strip, "`draw trail` or `draw ribbon`"),
            "corner" => (self.part == Part::Place, "`place { }`, inside a draw"),
            "uv" | "normal" => (self.part == Part::Shade, "`shade { }`, inside a draw"),
            _ => (true, ""),
        };
        if !allowed {
            let message = format!("`{name}` is not known here");
            return Err(self.fail_with(
                Code::Misplaced,
                span,
                message,
                format!("read it in {allowed_in}"),
            ));
        }
        let graph = &mut self.graph;
        Ok(match name {
            "time" => graph.instance_input(InstanceInput::Time).into(),
            "dt" => graph.number(self.request.step).into(),
            "since_stop" => graph.instance_input(InstanceInput::SinceStop).into(),
            "along" => graph.input(Input::Along).into(),
            "corner" => [0, 1].map(|axis| graph.input(Input::Corner(axis))).into(),
            "uv" => [0, 1].map(|axis| graph.input(Input::Uv(axis))).into(),
            "normal" => graph.inputs(Input::Normal).into(),
            "pixel" => self.pixel_size()?.into(),
            group => Term::Group(group),
        })
    }

    fn pixel_size(&mut self) -> Checked<Value> {
        let mut position = triple(&self.attribute("position")?, 0);
        let graph = &mut self.graph;
        if self.particle.local {
            position = graph.in_world(position);
        }
        let eye = graph.inputs(|axis| Input::View(ViewInput::Eye(axis)));
        let forward = graph.inputs(|axis| Input::View(ViewInput::Forward(axis)));
        let offset = graph.componentwise(Op::Subtract, position, eye);
        let depth = graph.dot(&offset, &forward);
        let [slope, base] = [ViewInput::PixelSlope, ViewInput::PixelBase]
            .map(|input| graph.input(Input::View(input)));
        let metres = graph.multiply_add(depth, slope, base);
        // Sizes are later multiplied by the instance's scale, and `size = pixel` must still cover
        // one pixel.
        let scale = graph.instance_input(InstanceInput::Scale);
        Ok(graph.divide(metres, scale))
    }

    /// `group.field`.
    pub(super) fn read_field(&mut self, group: &str, field: &Name) -> Checked<Term> {
        let (graph, tier) = (&mut self.graph, self.request.tier);
        let known: Vec<&str> = match (group, &*field.text) {
            ("parent", _) => return self.read_parent(field),
            ("instance", "position") => {
                let origin = [graph.number(0.0); 3];
                return Ok(graph.in_world(origin).into());
            }
            ("instance", "velocity") => {
                return Ok(graph.inputs(|axis| Input::Now(InstanceInput::Velocity(axis))).into());
            }
            ("camera", "position") => {
                let eye = graph.inputs(|axis| Input::View(ViewInput::Eye(axis)));
                return Ok(if self.particle.local { graph.in_local(eye) } else { eye }.into());
            }
            ("camera", "forward") => {
                let mut forward = graph.inputs(|axis| Input::View(ViewInput::Forward(axis)));
                if self.particle.local {
                    let scale = [graph.instance_input(InstanceInput::Scale); 3];
                    let turned = graph.transform_vector(InstanceInput::Inverse, forward);
                    forward = graph.componentwise(Op::Multiply, turned, scale);
                }
                return Ok(forward.into());
            }
            ("budget", "burst_cap") => {
                return Ok(graph.literal(Type::Number, tier.burst_cap.into()).into());
            }
            ("budget", name) => match tier.budget.get(name) {
                Some(&amount) => return Ok(graph.literal(Type::Number, amount).into()),
                None => {
                    let known = tier.budget.keys().map(String::as_str).chain(["burst_cap"]);
                    let mut hint = suggestion(name, known).unwrap_or_else(|| "".into());
                    hint.text += " (budgets are listed in tiers.ron)";
                    let message = format!("the tier `{}` has no budget `{name}`", tier.name);
                    return Err(self.fail_with(Code::UnknownName, field.span, message, hint));
                }
            },
            ("instance", _) => vec!["position", "velocity"],
            _ => vec!["position", "forward"],
        };
        let message = format!("`{group}` has no `{}`", field.text);
        Err(self.report(Code::UnknownName, field.span, message, suggestion(&field.text, known)))
    }
}
